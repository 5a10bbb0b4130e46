find_package(Threads REQUIRED)

add_executable(verify-unit-tests
  AttributionTest.cpp MeasurementTest.cpp ReportTest.cpp)
target_compile_definitions(verify-unit-tests PRIVATE
  XFER_RECORDED="${CMAKE_CURRENT_SOURCE_DIR}/recorded")
target_link_libraries(verify-unit-tests
  PRIVATE xfer-verify-report GTest::gtest_main)
add_test(NAME verify-unit COMMAND verify-unit-tests)

# Runs test_NAME.py with the given variables. It exits with 77 to be skipped.
function(add_verify_test name)
  add_test(NAME verify-${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(verify-${name} PROPERTIES
    SKIP_RETURN_CODE 77
    ENVIRONMENT "RUNTIME_VERIFY=$<TARGET_FILE:runtime-verify>;${ARGN}")
endfunction()

function(skip_verify_test name reason)
  add_test(NAME verify-${name} COMMAND ${CMAKE_COMMAND} -E echo "needs ${reason}")
  set_tests_properties(verify-${name} PROPERTIES SKIP_REGULAR_EXPRESSION needs)
endfunction()

add_verify_test(commands)
add_verify_test(version_1)
add_verify_test(page)
add_verify_test(gpu)

if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  add_test(NAME verify-nvcc
    COMMAND runtime-verify --compile-only --nvcc ${CUDAToolkit_NVCC_EXECUTABLE}
      --cache-dir ${CMAKE_CURRENT_BINARY_DIR}/patterns)
  set_tests_properties(verify-nvcc PROPERTIES PROCESSORS 2)

  add_library(fake-runtime SHARED fakes/FakeRuntime.cpp)
  target_include_directories(fake-runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
  add_verify_test(two_gpus
    FAKE_CXX=${CMAKE_CXX_COMPILER}
    FAKE_CUDA_INCLUDE=${cuda_include}
    FAKE_RUNTIME=$<TARGET_FILE:fake-runtime>)
else()
  skip_verify_test(nvcc "the CUDA toolkit")
  skip_verify_test(two_gpus "the CUDA toolkit")
endif()

if(TARGET xfer-trace)
  add_library(fake-cupti SHARED fakes/FakeCupti.cpp)
  target_include_directories(fake-cupti SYSTEM PRIVATE
    ${CUDAToolkit_INCLUDE_DIRS} ${XFER_CUPTI_INCLUDE_DIR})
  target_link_libraries(fake-cupti PRIVATE ${CMAKE_DL_LIBS})
  add_executable(fake-program fakes/FakeProgram.cpp)
  target_compile_options(fake-program PRIVATE -g)
  target_link_libraries(fake-program PRIVATE fake-cupti Threads::Threads)
  add_verify_test(tracing
    FAKE_CUPTI=$<TARGET_FILE:fake-cupti>
    FAKE_PROGRAM=$<TARGET_FILE:fake-program>)
else()
  skip_verify_test(tracing "CUPTI's headers")
endif()
