# The readers are compiled a second time, with coverage and sanitizers. Being
# linked first, they take the place of the plain ones in the libraries.
add_library(fuzzed-parsers OBJECT
  ${PROJECT_SOURCE_DIR}/checks/analysis/ir/Printer.cpp
  ${PROJECT_SOURCE_DIR}/checks/analysis/ir/Serialization.cpp
  ${PROJECT_SOURCE_DIR}/checks/analysis/ir/Verifier.cpp
  ${PROJECT_SOURCE_DIR}/driver/command/Database.cpp
  ${PROJECT_SOURCE_DIR}/driver/command/Flags.cpp
  ${PROJECT_SOURCE_DIR}/driver/config/ConfigFormat.cpp
  ${PROJECT_SOURCE_DIR}/driver/io/Files.cpp
  ${PROJECT_SOURCE_DIR}/driver/parse/Respelling.cpp)
set_target_properties(fuzzed-parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(fuzzed-parsers PUBLIC
  -O0 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=vptr
  -fno-sanitize-recover=all)
target_link_libraries(fuzzed-parsers PUBLIC xfer-llvm)

add_executable(fuzz-parsers ParsersFuzzer.cpp)
target_link_libraries(fuzz-parsers PRIVATE fuzzed-parsers xfer-config xfer-parse)
target_link_options(fuzz-parsers PRIVATE -fsanitize=fuzzer,address,undefined
  LINKER:--allow-multiple-definition)
