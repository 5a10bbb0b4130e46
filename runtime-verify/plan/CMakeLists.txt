add_library(xfer-verify-plan STATIC Findings.cpp Patterns.cpp Plan.cpp)
target_link_libraries(xfer-verify-plan PUBLIC xfer-verify-io)
