add_library(xfer-config STATIC CheckFilter.cpp Config.cpp ConfigFormat.cpp)
target_link_libraries(xfer-config PUBLIC xfer-command xfer-checks xfer-lower)
