add_library(xfer-command STATIC Database.cpp Flags.cpp Toolkit.cpp)
target_link_libraries(xfer-command PUBLIC xfer-io)
