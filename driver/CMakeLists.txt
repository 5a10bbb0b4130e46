find_path(XFER_CLANG_RESOURCE_DIR include/stddef.h REQUIRED NO_DEFAULT_PATH
  HINTS ${LLVM_LIBRARY_DIRS}/clang/${LLVM_VERSION_MAJOR})

set(checks ${PROJECT_SOURCE_DIR}/checks)
file(GLOB parser CONFIGURE_DEPENDS cache/* io/Record.h parse/*)
file(GLOB lowering CONFIGURE_DEPENDS ${checks}/analysis/ir/*
  ${checks}/analysis/lower/* session/Loader.cpp session/Unit.cpp)
file(GLOB_RECURSE analysis CONFIGURE_DEPENDS ${checks}/* session/Analysis.cpp)
add_custom_command(OUTPUT BuildInfo.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=BuildInfo.cpp -DVERSION=${PROJECT_VERSION}
    -DCLANG_PROGRAM=${LLVM_TOOLS_BINARY_DIR}/clang
    -DCLANG_RESOURCE_DIR=${XFER_CLANG_RESOURCE_DIR}
    "-DPARSER=${parser}" "-DLOWERING=${lowering}" "-DANALYSIS=${analysis}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/BuildInfo.cmake
  DEPENDS BuildInfo.cmake ${parser} ${lowering} ${analysis}
  VERBATIM)
xfer_embed(${CMAKE_CURRENT_BINARY_DIR}/Dialect.inc parse/nvcc-dialect.cuh)

add_subdirectory(fix/repair)

add_library(xfer-driver STATIC
  $<TARGET_OBJECTS:xfer-repair>
  ${CMAKE_CURRENT_BINARY_DIR}/BuildInfo.cpp
  Options.cpp
  cache/Inputs.cpp
  cache/PrecompiledHeaders.cpp
  cache/Store.cpp
  command/Database.cpp
  command/Flags.cpp
  command/Toolkit.cpp
  config/CheckFilter.cpp
  config/Config.cpp
  config/ConfigFormat.cpp
  fix/Delivery.cpp
  fix/Diff.cpp
  fix/Fixes.cpp
  fix/Rehearsal.cpp
  io/Files.cpp
  lsp/BackgroundJob.cpp
  lsp/Server.cpp
  lsp/Translator.cpp
  parse/Actions.cpp
  parse/ErrorCollector.cpp
  parse/IncludeScanner.cpp
  parse/Launches.cpp
  parse/Parser.cpp
  report/Filters.cpp
  report/Fingerprint.cpp
  report/Forges.cpp
  report/Json.cpp
  report/Profile.cpp
  report/Report.cpp
  report/Sarif.cpp
  report/Text.cpp
  scope/Baseline.cpp
  scope/Changes.cpp
  scope/Scope.cpp
  session/Analysis.cpp
  session/Loader.cpp
  session/Project.cpp
  session/Session.cpp
  session/Unit.cpp
  session/Workers.cpp)
target_link_libraries(xfer-driver
  PUBLIC xfer-checks xfer-cuda xfer-lower xfer-ir xfer-clang)

# A unity build joins only the files of one folder. So the clang-tidy module
# can take what it needs from this library, and not the command-line options.
set_target_properties(xfer-driver PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources xfer-driver SOURCES)
foreach(source IN LISTS sources)
  if(source MATCHES "^([a-z]+)/")
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${CMAKE_MATCH_1})
  endif()
endforeach()

add_executable(xfer-tidy main.cpp)
target_link_libraries(xfer-tidy PRIVATE xfer-driver)

# The language server links to the manual, from a build tree as from a prefix.
file(RELATIVE_PATH manual_from_bin
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DOCDIR})
set_source_files_properties(lsp/Translator.cpp PROPERTIES
  COMPILE_DEFINITIONS XFER_MANUAL_FROM_BIN="${manual_from_bin}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/doc)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs
  ${PROJECT_BINARY_DIR}/share/doc/xfer-tidy SYMBOLIC)
