add_library(xfer-lower STATIC
  ApiArguments.cpp
  ApiCall.cpp
  Builder.cpp
  CallLowering.cpp
  Callbacks.cpp
  Coroutines.cpp
  DeviceUses.cpp
  ExceptionLowering.cpp
  FirstThread.cpp
  ExpressionLowering.cpp
  Inspection.cpp
  Launches.cpp
  LibraryModel.cpp
  MemoryLowering.cpp
  ModelRegistry.cpp
  ModuleLowering.cpp
  NameGuesses.cpp
  Names.cpp
  ObjectLowering.cpp
  OpenMP.cpp
  Overloads.cpp
  ReadOnlyParameters.cpp
  StatementLowering.cpp
  Throws.cpp
  Thunks.cpp
  Types.cpp
  Wrapper.cpp)
target_link_libraries(xfer-lower PUBLIC xfer-ir xfer-clang)
xfer_precompile(xfer-lower <clang/AST/ASTContext.h> <clang/AST/ExprCXX.h>)
# It uses the namespace llvm and the others clang, and both have a StringLiteral.
set_source_files_properties(Builder.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(models)
