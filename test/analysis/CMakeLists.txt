add_executable(analysis-tests
  unit/EncodingTest.cpp
  unit/IrTest.cpp
  unit/JournalTest.cpp
  unit/PropertyTest.cpp
  unit/ProvenanceTest.cpp
  unit/SymbolicTest.cpp)
target_link_libraries(analysis-tests PRIVATE xfer-cuda GTest::gmock_main)
target_compile_options(analysis-tests PRIVATE -O0 -UNDEBUG)
add_test(NAME analysis-unit COMMAND analysis-tests)

# setup.sh fetches the last two toolkits, possibly after this is configured.
set(fetched targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
string(REPLACE aarch64 sbsa fetched ${fetched})
string(JOIN : toolkits ${CUDAToolkit_INCLUDE_DIRS}
  ${PROJECT_BINARY_DIR}/cuda/${fetched} ${PROJECT_BINARY_DIR}/cuda-12/${fetched})
add_executable(api-table-tests
  unit/ApiTableTest.cpp unit/Headers.cpp unit/RowChecker.cpp)
target_link_libraries(api-table-tests PRIVATE xfer-lower GTest::gtest_main)
target_compile_options(api-table-tests PRIVATE -O0)
target_compile_definitions(api-table-tests PRIVATE
  XFER_TOOLKITS="${toolkits}"
  XFER_ROWLESS="${CMAKE_CURRENT_SOURCE_DIR}/unit/rowless.txt"
  XFER_CLANG_RESOURCE_DIR="${XFER_CLANG_RESOURCE_DIR}"
  XFER_DIALECT="${PROJECT_SOURCE_DIR}/driver/parse/nvcc-dialect.cuh")
add_test(NAME api-table COMMAND api-table-tests)
