add_library(xfer-cuda STATIC
  Buffers.cpp
  Captures.cpp
  Cuts.cpp
  Devices.cpp
  DeviceWaits.cpp
  GivenStreams.cpp
  Guards.cpp
  Facts.cpp
  Kernels.cpp
  Launches.cpp
  Lifetime.cpp
  Model.cpp
  Origins.cpp
  Overlaps.cpp
  Pieces.cpp
  Pipelines.cpp
  Provenance.cpp
  Redundancies.cpp
  Registrations.cpp
  Repetition.cpp
  Sizes.cpp
  Spaces.cpp
  Staging.cpp
  StreamOrder.cpp
  Streams.cpp)
target_link_libraries(xfer-cuda PUBLIC xfer-engine)
