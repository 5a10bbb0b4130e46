include(GNUInstallDirs)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

# Each folder links only to folders above it.
add_subdirectory(patterns)
add_subdirectory(io)
add_subdirectory(plan)
add_subdirectory(run)
add_subdirectory(trace)
add_subdirectory(report)

add_executable(runtime-verify Commands.cpp Main.cpp)
target_link_libraries(runtime-verify PRIVATE xfer-verify-report CLI11::CLI11)
if(TARGET xfer-trace)
  add_dependencies(runtime-verify xfer-trace)
endif()
install(TARGETS runtime-verify)
