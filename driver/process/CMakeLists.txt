add_library(xfer-process STATIC ChildProcess.cpp Workers.cpp)
target_link_libraries(xfer-process PUBLIC xfer-ir)
