add_subdirectory(proof)
add_subdirectory(rewrite)

add_library(xfer-fix STATIC Diff.cpp DryRun.cpp Fixes.cpp Output.cpp)
target_link_libraries(xfer-fix PUBLIC xfer-rewrite xfer-session)
