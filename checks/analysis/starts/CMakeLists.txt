add_library(xfer-starts STATIC
  Analysis.cpp
  Codec.cpp
  Exploration.cpp
  FactsPrinter.cpp
  ResultCache.cpp
  Runner.cpp
  Ways.cpp)
target_link_libraries(xfer-starts PUBLIC xfer-cuda)
