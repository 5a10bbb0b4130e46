add_library(xfer-rewrite STATIC
  Calls.cpp
  CopyRowsAtOnce.cpp
  Corrections.cpp
  Editor.cpp
  HoistAllocation.cpp
  HoistObject.cpp
  Loops.cpp
  MakeCopyBlocking.cpp
  PassStream.cpp
  PinBuffer.cpp
  RegisterAfterFill.cpp
  Reparse.cpp
  Syntax.cpp)
target_link_libraries(xfer-rewrite PUBLIC xfer-proof xfer-report)
xfer_precompile(xfer-rewrite
  <clang/AST/ASTContext.h> <clang/AST/ExprCXX.h> <clang/Basic/SourceManager.h>)
