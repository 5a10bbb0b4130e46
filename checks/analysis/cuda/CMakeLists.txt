add_library(xfer-cuda STATIC
  Buffers.cpp
  Cuts.cpp
  Devices.cpp
  Guards.cpp
  Lifetime.cpp
  Model.cpp
  Origins.cpp
  Provenance.cpp
  Registrations.cpp
  Repetition.cpp
  Staging.cpp
  StreamOrder.cpp)
target_link_libraries(xfer-cuda PUBLIC xfer-engine)
