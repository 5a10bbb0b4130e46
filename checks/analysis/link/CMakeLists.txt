add_library(xfer-link STATIC
  CallGraph.cpp
  Digests.cpp
  LinkedProgram.cpp
  Linker.cpp
  Plan.cpp
  Program.cpp
  Summaries.cpp)
target_link_libraries(xfer-link PUBLIC xfer-ir)
