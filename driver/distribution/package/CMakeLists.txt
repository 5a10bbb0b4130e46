# What is installed beside the two programs, and the packages that hold it all.

include(CMakePackageConfigHelpers)

add_custom_target(installable ALL)
find_program(XFER_HELP2MAN help2man)
if(NOT XFER_HELP2MAN)
  message(STATUS "No help2man: there will be no man pages")
endif()

# Gives PROGRAM a man page and shell completion. Both go by its `--help`.
function(xfer_document program summary)
  add_dependencies(installable ${program})
  install(FILES completion.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES completion.zsh RENAME _${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  if(NOT XFER_HELP2MAN)
    return()
  endif()
  add_custom_command(OUTPUT ${program}.1
    COMMAND ${XFER_HELP2MAN} --no-info --name=${summary} --output=${program}.1
      --version-string=${PROJECT_VERSION}
      --include=${CMAKE_CURRENT_SOURCE_DIR}/${program}.h2m
      $<TARGET_FILE:${program}>
    DEPENDS ${program} ${program}.h2m
    VERBATIM)
  add_custom_target(${program}-man DEPENDS ${program}.1)
  add_dependencies(installable ${program}-man)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1
    DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

if(XFER_BUILD_VERIFY)
  xfer_document(runtime-verify
    "measure what the findings of xfer-tidy cost")
endif()

if(XFER_BUILD_LINTER)
  xfer_document(xfer-tidy "find slow and wrong CUDA transfers")
  install(TARGETS xfer-tidy EXPORT XferTidyTargets)
  if(TARGET XferTidy)
    add_dependencies(installable XferTidy)
    install(TARGETS XferTidy LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/xfer-tidy)
  endif()

  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/XferTidy)
  write_basic_package_version_file(XferTidyConfigVersion.cmake
    COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(EXPORT XferTidyTargets NAMESPACE XferTidy:: DESTINATION ${package_dir})
  install(FILES XferTidyConfig.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/XferTidyConfigVersion.cmake
    DESTINATION ${package_dir})

  # dpkg-shlibdeps overlooks libLLVM, and cannot know of the headers that are
  # read at run time: Clang's own, omp.h and the C++ library's.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libllvm22, libclang-common-22-dev, libomp-22-dev, g++")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-tidy-22, git, nvidia-cuda-dev")
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The xfer-tidy developers")
set(CPACK_PACKAGE_DESCRIPTION
  "xfer-tidy lints CUDA host code for transfers that lose time or data, and needs
no GPU. runtime-verify measures on a GPU what its findings cost.")
set(CPACK_PACKAGE_FILE_NAME
  ${PROJECT_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/DebianLayout.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
