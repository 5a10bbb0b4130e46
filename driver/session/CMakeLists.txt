add_library(xfer-session STATIC
  Analysis.cpp
  Loader.cpp
  Project.cpp
  Session.cpp
  Triage.cpp
  Unit.cpp
  WrapperReview.cpp)
target_link_libraries(xfer-session PUBLIC xfer-cache xfer-guess xfer-process xfer-report)
