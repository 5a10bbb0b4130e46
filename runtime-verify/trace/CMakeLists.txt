set(library_dir ${CMAKE_INSTALL_LIBDIR}/xfer-tidy)
file(RELATIVE_PATH library_dir_from_bin
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/xfer-tidy)

add_library(xfer-verify-trace STATIC
  Attribution.cpp
  Chains.cpp
  Comparison.cpp
  Hotspots.cpp
  Observation.cpp
  Symbolizer.cpp
  TraceFile.cpp
  Tracer.cpp)
target_link_libraries(xfer-verify-trace PUBLIC xfer-verify-run ${CMAKE_DL_LIBS})
target_compile_definitions(xfer-verify-trace
  PRIVATE XFER_INSTALLED_LIBRARY_DIR="${library_dir_from_bin}")

# Only headers are needed: CUPTI itself is loaded when a program is traced.
find_path(XFER_CUPTI_INCLUDE_DIR cupti.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
if(XFER_CUPTI_INCLUDE_DIR AND (CUDAToolkit_FOUND OR XFER_PORTABLE))
  add_library(xfer-trace MODULE
    CopyHabits.cpp Injection.cpp Recorder.cpp Stacks.cpp Waits.cpp)
  set_target_properties(xfer-trace PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(xfer-trace SYSTEM PRIVATE
    ${CUDAToolkit_INCLUDE_DIRS} ${XFER_CUPTI_INCLUDE_DIR})
  target_link_libraries(xfer-trace
    PRIVATE xfer-verify-patterns Threads::Threads ${CMAKE_DL_LIBS})
  install(TARGETS xfer-trace LIBRARY DESTINATION ${library_dir})
else()
  message(STATUS "No cupti.h: `runtime-verify trace` will not be able to record")
endif()
