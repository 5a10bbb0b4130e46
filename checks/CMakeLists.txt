add_subdirectory(analysis/ir)
add_subdirectory(analysis/lower)
add_subdirectory(analysis/link)
add_subdirectory(analysis/symbolic)
add_subdirectory(analysis/engine)
add_subdirectory(analysis/cuda)
add_subdirectory(analysis/starts)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/checks/*.md)
xfer_embed(Manual.inc ${pages})

add_library(xfer-checks STATIC
  AllocInLoop.cpp
  AsyncPageable.cpp
  Causes.cpp
  CodeShapes.cpp
  Coverage.cpp
  Findings.cpp
  ForbiddenCall.cpp
  HostStagedCopy.cpp
  MismatchedFree.cpp
  MissingPeerAccess.cpp
  NeedlessWait.cpp
  PageableInLoop.cpp
  PinForOneCopy.cpp
  RedundantCopy.cpp
  RegisterUntouched.cpp
  Registry.cpp
  Roles.cpp
  SmallCopiesInLoop.cpp
  StreamDropped.cpp
  StreamRace.cpp
  SyncInPipeline.cpp
  UseInFlight.cpp
  Warning.cpp
  Wording.cpp
  Workload.cpp
  WrongDirection.cpp
  WrongSize.cpp
  WrongSpace.cpp)
target_link_libraries(xfer-checks PUBLIC xfer-starts)

# Not the lowering: Clang's own assertions need not hold on code with errors.
if(XFER_ASSERTIONS)
  foreach(target xfer-link xfer-symbolic xfer-engine xfer-cuda xfer-starts
      xfer-checks)
    target_compile_options(${target} PRIVATE -UNDEBUG)
  endforeach()
endif()
