add_executable(driver-tests
  unit/DriverTest.cpp unit/WorkersTest.cpp fix/unit/FixTest.cpp)
target_link_libraries(driver-tests PRIVATE xfer-fix GTest::gtest_main)
# Tests are not worth the time that optimising them takes.
target_compile_options(driver-tests PRIVATE -O0)
add_test(NAME driver-unit COMMAND driver-tests)
