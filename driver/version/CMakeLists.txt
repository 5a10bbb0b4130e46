find_path(XFER_CLANG_RESOURCE_DIR include/stddef.h REQUIRED NO_DEFAULT_PATH
  HINTS ${LLVM_LIBRARY_DIRS}/clang/${LLVM_VERSION_MAJOR})

if(XFER_PORTABLE)
  # Clang seeks the C++ library near its program, which need not exist.
  set(clang_program /usr/bin/clang)
  set(resource_dir ../lib/xfer-tidy/clang)
  install(DIRECTORY ${XFER_CLANG_RESOURCE_DIR}/include
    DESTINATION lib/xfer-tidy/clang
    REGEX "/(hlsl|hvx|hexagon|riscv|opencl|altivec|ppc_|zos_|omp.*\\.h$)" EXCLUDE)
  file(REAL_PATH ${XFER_CLANG_RESOURCE_DIR}/include/omp.h openmp_header)
  install(FILES ${openmp_header} DESTINATION lib/xfer-tidy/clang/include)
else()
  set(clang_program ${LLVM_TOOLS_BINARY_DIR}/clang)
  set(resource_dir ${XFER_CLANG_RESOURCE_DIR})
endif()

set(checks ${PROJECT_SOURCE_DIR}/checks)
set(driver ${PROJECT_SOURCE_DIR}/driver)
file(GLOB parser CONFIGURE_DEPENDS
  ${checks}/analysis/ir/Encoding.h ${driver}/cache/* ${driver}/parse/*)
file(GLOB_RECURSE lowering CONFIGURE_DEPENDS
  ${checks}/analysis/ir/* ${checks}/analysis/lower/*
  ${driver}/session/Loader.cpp ${driver}/session/Unit.cpp)
file(GLOB_RECURSE analysis CONFIGURE_DEPENDS
  ${checks}/* ${driver}/session/Analysis.cpp)
file(GLOB fix CONFIGURE_DEPENDS
  ${checks}/Finding.h ${driver}/fix/proof/Proof.h ${driver}/fix/Fixes.cpp ${driver}/fix/rewrite/*)
add_custom_command(OUTPUT BuildInfo.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=BuildInfo.cpp -DVERSION=${PROJECT_VERSION}
    -DCLANG_PROGRAM=${clang_program} -DCLANG_RESOURCE_DIR=${resource_dir}
    "-DPARSER=${parser}" "-DLOWERING=${lowering}" "-DANALYSIS=${analysis}"
    "-DFIX=${fix}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/BuildInfo.cmake
  DEPENDS BuildInfo.cmake ${parser} ${lowering} ${analysis} ${fix}
  VERBATIM)

add_library(xfer-version STATIC ${CMAKE_CURRENT_BINARY_DIR}/BuildInfo.cpp)
target_link_libraries(xfer-version PUBLIC xfer-llvm)
