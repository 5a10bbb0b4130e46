add_library(xfer-guess STATIC
  FlagGuesser.cpp
  Installed.cpp
  SourceTree.cpp)
target_link_libraries(xfer-guess PUBLIC xfer-parse)
