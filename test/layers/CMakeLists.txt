# Sets RESULT to a line for each target in DIRECTORY and below. Tabs part its
# folder, its name and each thing that it links.
function(list_links result directory)
  set(lines "")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${directory})
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
    get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    string(JOIN "\t" line "./${folder}" ${target} ${own} ${passed_on})
    string(APPEND lines "${line}\n")
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    list_links(more ${child})
    string(APPEND lines "${more}")
  endforeach()
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

list_links(links ${PROJECT_SOURCE_DIR})
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/links.tsv "${links}")

set(trees "")
if(XFER_BUILD_LINTER)
  list(APPEND trees checks driver)
endif()
if(XFER_BUILD_VERIFY)
  list(APPEND trees runtime-verify)
endif()
add_test(NAME layers
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layers.py
    ${CMAKE_CURRENT_BINARY_DIR}/links.tsv ${trees}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
