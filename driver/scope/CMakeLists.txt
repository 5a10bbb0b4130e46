add_library(xfer-scope STATIC Baseline.cpp Changes.cpp Scope.cpp)
target_link_libraries(xfer-scope PUBLIC xfer-session)
