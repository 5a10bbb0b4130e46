cmake_minimum_required(VERSION 3.25)
project(xfer-tidy VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Finds slow and wrong CUDA transfers in source code")

option(XFER_BUILD_LINTER "Build xfer-tidy, which needs LLVM and Clang 22" ON)
option(XFER_BUILD_VERIFY "Build runtime-verify" ON)
option(XFER_BUILD_TESTS "Build the tests" ON)
option(XFER_ASSERTIONS "Check the invariants of the analysis in any build type"
  ${XFER_BUILD_TESTS})
option(XFER_PORTABLE "Link LLVM statically, and install Clang's headers" OFF)
option(XFER_WERROR "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)

if(XFER_PORTABLE)
  set(CMAKE_SKIP_RPATH ON)
  add_link_options(-fuse-ld=lld -static-libstdc++ -static-libgcc -pthread
    LINKER:--gc-sections,--as-needed,--exclude-libs,ALL)
  link_libraries(${CMAKE_DL_LIBS} rt)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${XFER_WERROR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# An installed program must find an LLVM that lies off the system's path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# -O3 takes longer to build and makes neither program faster.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# Designated initialisers leave out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
# Each folder is a target, and includes only from those that it links. CMake
# refuses a circle of links, and test/layers checks the includes.
set_property(GLOBAL PROPERTY GLOBAL_DEPENDS_NO_CYCLES ON)

# Writes OUTPUT, a list of `{"NAME", {"CONTENTS", SIZE}},` initialisers with one
# entry for each file named after it, so that the files travel inside a binary.
function(xfer_embed output)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path)
    cmake_path(GET path FILENAME name)
    file(SIZE ${path} size)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "{\"${name}\", {\"${bytes}\", ${size}}},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@entries@" @ONLY)
endfunction()

# Parsing headers is most of the time to compile or lint a file. A unity build
# shares that work by itself, and ccache would pass over a precompiled header.
function(xfer_precompile target)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# Optional: only the trace library and some tests need it. nvcc is asked where
# its toolkit lies, since the one on the PATH may be a script.
if(XFER_BUILD_VERIFY OR XFER_BUILD_TESTS)
  find_program(CUDAToolkit_NVCC_EXECUTABLE nvcc HINTS ENV CUDA_HOME PATH_SUFFIXES bin)
  find_package(CUDAToolkit QUIET)
endif()

if(XFER_BUILD_LINTER)
  find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
  if(XFER_PORTABLE)
    # lld takes from these what is used, in any order.
    file(GLOB XFER_CLANG_LIBRARY ${LLVM_LIBRARY_DIRS}/libclang[A-Z]*.a)
    file(GLOB XFER_LLVM_LIBRARY ${LLVM_LIBRARY_DIRS}/libLLVM[A-Z]*.a
      ${LLVM_LIBRARY_DIRS}/libz.a ${LLVM_LIBRARY_DIRS}/libzstd.a)
  else()
    find_library(XFER_CLANG_LIBRARY clang-cpp REQUIRED
      HINTS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
    set(XFER_LLVM_LIBRARY LLVM)
  endif()

  add_library(xfer-llvm INTERFACE)
  target_include_directories(xfer-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(xfer-llvm INTERFACE ${XFER_LLVM_LIBRARY})

  add_library(xfer-clang INTERFACE)
  target_link_libraries(xfer-clang INTERFACE ${XFER_CLANG_LIBRARY} xfer-llvm)

  add_subdirectory(checks)
  add_subdirectory(driver)
endif()

if(XFER_BUILD_VERIFY)
  add_subdirectory(runtime-verify)
endif()

add_subdirectory(driver/distribution/package)

if(XFER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
