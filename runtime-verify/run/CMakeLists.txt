set(patterns ${PROJECT_SOURCE_DIR}/runtime-verify/patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns}/*.h ${patterns}/*.cu)
xfer_embed(PatternSources.inc ${sources})

add_library(xfer-verify-run STATIC
  Bench.cpp
  Measurement.cpp
  Probe.cpp
  Programs.cpp)
target_link_libraries(xfer-verify-run PUBLIC xfer-verify-plan Threads::Threads)
