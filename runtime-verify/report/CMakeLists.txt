xfer_embed(Styles.inc report.css)

add_library(xfer-verify-report STATIC
  Charts.cpp
  HtmlReport.cpp
  JsonReport.cpp
  Report.cpp
  RunWording.cpp
  Savings.cpp
  Sources.cpp
  TextReport.cpp
  Wording.cpp)
target_link_libraries(xfer-verify-report PUBLIC xfer-verify-trace)
target_compile_definitions(xfer-verify-report
  PUBLIC XFER_VERSION="${PROJECT_VERSION}")
