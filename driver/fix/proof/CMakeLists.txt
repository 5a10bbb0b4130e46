add_library(xfer-proof STATIC
  Corrections.cpp
  Flow.cpp
  Hoisting.cpp
  InFlight.cpp
  LibraryCalls.cpp
  Pinning.cpp
  PointsTo.cpp
  Proof.cpp
  Steps.cpp
  Terms.cpp
  Usage.cpp
  WholeProgram.cpp)
target_link_libraries(xfer-proof PUBLIC xfer-checks)
