// What every call of the CUDA runtime does before and after its own work.

#ifndef XFER_TEST_ORACLE_MODEL_CALL_H
#define XFER_TEST_ORACLE_MODEL_CALL_H

#include "test/oracle/model/Faults.h"
#include "test/oracle/model/Settings.h"
#include "test/oracle/model/Streams.h"

#include <cuda_runtime_api.h>

namespace oracle {

struct Call {
  const char *Name;
  Site Where;
};

/// Logs the fault. Returns CUDA's answer in a strict run, and else success.
inline cudaError_t misuse(const Fault &Found, cudaError_t Error) {
  report(Found);
  return ThisRun.Strict ? Error : cudaSuccess;
}

/// Whether a program with no bug can get this answer.
inline bool isExpected(cudaError_t Error) {
  return Error == cudaSuccess || Error == cudaErrorNotReady ||
         Error == cudaErrorNoDevice || Error == cudaErrorMemoryAllocation ||
         Error == cudaErrorPeerAccessAlreadyEnabled;
}

/// Runs the body of an API function. It is inlined so that the return address
/// is the one in the program.
template <typename BodyType>
[[gnu::always_inline]] inline cudaError_t call(const char *Name,
                                               const BodyType &Body) {
  Thread &Self = thisThread();
  markReached(__builtin_return_address(0));
  Call Made{Name, Self.siteOf(__builtin_return_address(0))};
  cudaError_t Error = ThisRun.Gpus ? cudaSuccess : cudaErrorNoDevice;
  if (Self.IsHostFunction) {
    // Even a lenient run must skip it: a wait here would wait for itself.
    Error = misuse({"xfer-forbidden-call",
                    std::string(Name) + " in a host function",
                    {Made.Where}},
                   cudaErrorNotPermitted);
  } else if (!Error) {
    Error = Body(Made);
  }
  if (Error && Error != cudaErrorNotReady)
    Self.LastError = Error;
  if (!ThisRun.Strict && !isExpected(Error))
    reportInvalid(std::string(Name) + " fails", Made.Where);
  return Error;
}

/// The same for a function that takes a stream or an event.
template <typename HandleType, typename BodyType>
[[gnu::always_inline]] inline cudaError_t
call(const char *Name, HandleType Handle, const BodyType &Body) {
  return call(Name, [&](const Call &Made) {
    auto *Object = resolve(Handle, Made.Where);
    return Object ? Body(Made, *Object) : cudaErrorInvalidResourceHandle;
  });
}

} // namespace oracle

#endif
