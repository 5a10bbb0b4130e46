# It reads `.xfer-tidy` with the driver's code, so that the two cannot disagree.
add_library(XferTidy MODULE Module.cpp)
target_link_libraries(XferTidy PRIVATE xfer-config xfer-models xfer-report)
# clang-tidy finds the module by its static constructor, and needs no symbol.
target_link_options(XferTidy PRIVATE LINKER:--exclude-libs,ALL)
