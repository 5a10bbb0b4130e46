add_library(xfer-cache STATIC
  Inputs.cpp
  PrecompiledHeaders.cpp
  Store.cpp
  Validator.cpp)
target_link_libraries(xfer-cache PUBLIC xfer-parse)
