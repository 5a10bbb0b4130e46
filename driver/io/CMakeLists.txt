add_library(xfer-io STATIC Files.cpp Writing.cpp)
target_link_libraries(xfer-io PUBLIC xfer-llvm)
