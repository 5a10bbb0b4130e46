include(Declarations.cmake)

add_library(xfer-ir STATIC ApiTable.cpp Printer.cpp Serialization.cpp Verifier.cpp)
target_link_libraries(xfer-ir PUBLIC xfer-llvm)
