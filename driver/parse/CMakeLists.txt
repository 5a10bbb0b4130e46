xfer_embed(Dialect.inc nvcc-dialect.cuh removed-apis.cuh)

add_library(xfer-parse STATIC
  Actions.cpp
  CompilerMacros.cpp
  DialectAction.cpp
  Directives.cpp
  EncodedModule.cpp
  ErrorCollector.cpp
  ExecutionSpaces.cpp
  HeaderTemplate.cpp
  IncludeScanner.cpp
  Includes.cpp
  Parser.cpp
  Resources.cpp
  Respelling.cpp
  WrapperMatch.cpp)
target_link_libraries(xfer-parse
  PUBLIC xfer-command xfer-version xfer-checks xfer-models xfer-clang)
