# find_package(XferTidy) gives the program XferTidy::xfer-tidy, and
#
#   xfer_tidy(TARGET [LIBRARY...] [ALL] [ARGS OPTION...])
#
# which adds the target TARGET-xfer-tidy. See docs/install.md.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(XferTidy_FOUND FALSE)
  set(XferTidy_NOT_FOUND_MESSAGE "xfer_tidy() needs CMake 3.20 or later")
  return()
endif()
cmake_policy(VERSION 3.20...3.25)

include("${CMAKE_CURRENT_LIST_DIR}/XferTidyTargets.cmake")

# Sets RESULT to the absolute paths of the sources of TARGET that are linted.
function(_xfer_tidy_sources result target)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(binary_directory TARGET ${target} PROPERTY BINARY_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  set(paths "")
  foreach(source IN LISTS sources)
    if(source MATCHES "\\$<" AND NOT source MATCHES "^\\$<TARGET_OBJECTS:")
      message(WARNING "xfer_tidy() does not lint '${source}' of ${target}, "
        "since it is a generator expression")
    elseif(source MATCHES "\\.(cu|c|cc|cpp|cxx|c\\+\\+|C)$")
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}"
        NORMALIZE OUTPUT_VARIABLE path)
      if(NOT EXISTS "${path}")
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${binary_directory}"
          NORMALIZE OUTPUT_VARIABLE path)
      endif()
      get_source_file_property(skip "${path}" TARGET_DIRECTORY ${target}
        SKIP_LINTING)
      if(NOT skip)
        list(APPEND paths "${path}")
      endif()
    endif()
  endforeach()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

function(xfer_tidy target)
  cmake_parse_arguments(PARSE_ARGV 1 arg ALL "" ARGS)
  set(targets ${target} ${arg_UNPARSED_ARGUMENTS})
  set(sources "")
  foreach(each IN LISTS targets)
    if(NOT TARGET ${each})
      message(FATAL_ERROR "xfer_tidy(): there is no target '${each}'")
    endif()
    set_property(TARGET ${each} PROPERTY EXPORT_COMPILE_COMMANDS ON)
    _xfer_tidy_sources(more ${each})
    list(APPEND sources ${more})
  endforeach()
  if(NOT sources)
    message(FATAL_ERROR "xfer_tidy(): ${target} has no C, C++ or CUDA source")
  endif()
  list(REMOVE_DUPLICATES sources)

  set(work "${CMAKE_CURRENT_BINARY_DIR}/${target}.xfer-tidy")
  set(database "${CMAKE_BINARY_DIR}/compile_commands.json")
  set(linter XferTidy::xfer-tidy -p "${database}" ${arg_ARGS})
  set(all_facts "")
  foreach(source IN LISTS sources)
    # Two directories may hold sources of one name.
    string(MD5 digest "${source}")
    cmake_path(GET source FILENAME name)
    set(facts "${work}/${digest}.facts")
    add_custom_command(OUTPUT "${facts}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${work}"
      COMMAND ${linter} "--emit-facts=${facts}" "${source}"
      DEPENDS "${source}" "${database}" XferTidy::xfer-tidy
      DEPFILE "${facts}.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Reading ${name} for xfer-tidy"
      VERBATIM)
    list(APPEND all_facts "${facts}")
  endforeach()

  add_custom_command(OUTPUT "${work}/passed"
    COMMAND ${linter} ${all_facts}
    COMMAND "${CMAKE_COMMAND}" -E touch "${work}/passed"
    DEPENDS ${all_facts}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Linting ${target} with xfer-tidy"
    VERBATIM)
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(${target}-xfer-tidy ${all} DEPENDS "${work}/passed")
  # Only a build is sure to have made their generated headers.
  add_dependencies(${target}-xfer-tidy ${targets})
endfunction()
