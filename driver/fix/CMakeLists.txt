add_subdirectory(rewrite)

add_library(xfer-fix STATIC Delivery.cpp Diff.cpp Fixes.cpp Rehearsal.cpp)
target_link_libraries(xfer-fix PUBLIC xfer-rewrite xfer-session)
