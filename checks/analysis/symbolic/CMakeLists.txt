add_library(xfer-symbolic STATIC
  Algebra.cpp
  Conditions.cpp
  Heap.cpp
  Joiner.cpp
  Printer.cpp)
target_link_libraries(xfer-symbolic PUBLIC xfer-link)
