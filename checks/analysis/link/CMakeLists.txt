add_library(xfer-link STATIC Effects.cpp Linker.cpp Program.cpp)
target_link_libraries(xfer-link PUBLIC xfer-ir)
