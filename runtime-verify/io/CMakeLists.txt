add_library(xfer-verify-io STATIC Files.cpp Process.cpp Text.cpp)
target_link_libraries(xfer-verify-io
  PUBLIC xfer-verify-patterns nlohmann_json::nlohmann_json)
# This program only waits for others; optimising it would double its build time.
target_compile_options(xfer-verify-io PUBLIC -O0)
