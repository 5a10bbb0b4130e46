add_executable(analysis-tests unit/IrTest.cpp unit/LatticeTest.cpp)
target_link_libraries(analysis-tests PRIVATE xfer-cuda GTest::gtest_main)
target_compile_options(analysis-tests PRIVATE -O0)
add_test(NAME analysis-unit COMMAND analysis-tests)
