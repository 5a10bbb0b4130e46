add_library(xfer-engine STATIC
  Accesses.cpp
  Calls.cpp
  Havoc.cpp
  Interpreter.cpp
  Loops.cpp
  Machine.cpp
  State.cpp
  Threads.cpp
  Variables.cpp
  Widening.cpp)
target_link_libraries(xfer-engine PUBLIC xfer-symbolic)
