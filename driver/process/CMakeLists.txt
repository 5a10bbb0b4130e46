add_library(xfer-process STATIC BackgroundJob.cpp Workers.cpp)
target_link_libraries(xfer-process PUBLIC xfer-ir)
