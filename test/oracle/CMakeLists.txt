find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
find_program(XFER_ORACLE_CLANG clang++ REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR})
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)

add_executable(oracle-model
  model/Captures.cpp
  model/CopyCalls.cpp
  model/Devices.cpp
  model/Faults.cpp
  model/GivenStreams.cpp
  model/HostAllocators.cpp
  model/Instrumentation.cpp
  model/Lifetimes.cpp
  model/Main.cpp
  model/Memory.cpp
  model/MemoryCalls.cpp
  model/Pipelines.cpp
  model/Queue.cpp
  model/Races.cpp
  model/Relays.cpp
  model/Sites.cpp
  model/StreamCalls.cpp
  model/Streams.cpp
  model/ThreadLibrary.cpp
  model/Threads.cpp)
target_include_directories(oracle-model SYSTEM PRIVATE ${cuda_include})
target_compile_options(oracle-model PRIVATE -UNDEBUG)
target_link_libraries(oracle-model PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Programs are loaded into it, and find the CUDA runtime there. Binding its own
# symbols once spares each forked run that work.
target_link_options(oracle-model PRIVATE
  LINKER:-z,now LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/model/exports.list)

configure_file(oracle.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/oracle @ONLY)

add_test(NAME oracle-unit
  COMMAND Python3::Interpreter -B -m unittest oracle.tests.test_model oracle.tests.test_harness
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/test)
set_tests_properties(oracle-unit PROPERTIES ENVIRONMENT
  "ORACLE_BUILD=${PROJECT_BINARY_DIR};ORACLE_CLANG=${XFER_ORACLE_CLANG};ORACLE_CUDA_INCLUDE=${cuda_include}")

add_test(NAME oracle-warnings COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/oracle warnings 0-39)
add_test(NAME oracle-fixes COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/oracle fixes
  ${CMAKE_CURRENT_SOURCE_DIR}/tests/Inputs/fixes 0-14)
