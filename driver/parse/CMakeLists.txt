xfer_embed(Dialect.inc nvcc-dialect.cuh)

add_library(xfer-parse STATIC
  Actions.cpp
  ErrorCollector.cpp
  IncludeScanner.cpp
  Includes.cpp
  Launches.cpp
  Parser.cpp
  WrapperMatch.cpp)
target_link_libraries(xfer-parse
  PUBLIC xfer-command xfer-version xfer-checks xfer-models xfer-clang)
