add_library(xfer-report STATIC
  Coverage.cpp
  Filters.cpp
  Fingerprint.cpp
  Forges.cpp
  Json.cpp
  LineHashes.cpp
  Profile.cpp
  Report.cpp
  Sarif.cpp
  Text.cpp)
target_link_libraries(xfer-report PUBLIC xfer-config xfer-parse)
