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
