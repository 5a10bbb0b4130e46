// The table of CUDA functions that the trace library records.

#ifndef XFER_VERIFY_TRACE_TRACEDCALLS_H
#define XFER_VERIFY_TRACE_TRACEDCALLS_H

#include "runtime-verify/trace/Recording.h"
#include <string>

namespace xfer {

/// What a function does to memory, and where its arguments say so.
enum class Effect {
  None,
  /// (void **Result, size_t Bytes, ...)
  Allocates,
  /// (void **Result, size_t *Pitch, size_t Width, size_t Height, ...)
  AllocatesRows,
  /// (cudaPitchedPtr *Result, cudaExtent)
  AllocatesVolume,
  /// (cudaArray_t *Result, ...), whose size is not counted in bytes.
  AllocatesArray,
  /// (void *Start, size_t Bytes, ...)
  Registers,
  /// (void *Start, ...)
  Releases,
  /// (void *To, const void *From, size_t Bytes, ...)
  Copies,
};

struct TracedCall {
  std::string_view Name;
  CallKind Kind;
  Effect Does = Effect::None;
  Memory Allocates = Memory::Device;
};

/// `Name` is CUPTI's, with endings such as `_ptsz_v7000`, and must stay alive.
inline std::optional<TracedCall> findTracedCall(std::string_view Name) {
  using enum CallKind;
  using enum Effect;
  static constexpr TracedCall Table[] = {
      {"cudaMalloc", Allocate, Allocates},
      {"cudaMallocAsync", Allocate, Allocates},
      {"cudaMallocFromPoolAsync", Allocate, Allocates},
      {"cudaMallocPitch", Allocate, AllocatesRows},
      {"cudaMalloc3D", Allocate, AllocatesVolume},
      {"cudaMallocArray", Allocate, AllocatesArray},
      {"cudaMalloc3DArray", Allocate, AllocatesArray},
      {"cudaMallocManaged", Allocate, Allocates, Memory::Managed},
      {"cudaMallocHost", Allocate, Allocates, Memory::Pinned},
      {"cudaHostAlloc", Allocate, Allocates, Memory::Pinned},
      {"cudaHostRegister", Register, Registers, Memory::Registered},
      {"cudaFree", Allocate, Releases},
      {"cudaFreeAsync", Allocate, Releases},
      {"cudaFreeArray", Allocate, Releases},
      {"cudaFreeHost", Allocate, Releases},
      {"cudaHostUnregister", Register, Releases},
      {"cudaDeviceEnablePeerAccess", EnablePeer},
      {"cudaMemPoolSetAccess", EnablePeer},
      {"cudaDeviceSynchronize", Wait},
      {"cudaStreamSynchronize", Wait},
      {"cudaEventSynchronize", Wait},
      {"cudaMemcpy", Copy, Copies},
      {"cudaMemcpyAsync", Copy, Copies},
      {"cuMemAlloc", Allocate, Allocates},
      {"cuMemAllocAsync", Allocate, Allocates},
      {"cuMemAllocFromPoolAsync", Allocate, Allocates},
      {"cuMemAllocPitch", Allocate, AllocatesRows},
      {"cuArrayCreate", Allocate, AllocatesArray},
      {"cuArray3DCreate", Allocate, AllocatesArray},
      {"cuMemAllocManaged", Allocate, Allocates, Memory::Managed},
      {"cuMemAllocHost", Allocate, Allocates, Memory::Pinned},
      {"cuMemHostAlloc", Allocate, Allocates, Memory::Pinned},
      {"cuMemHostRegister", Register, Registers, Memory::Registered},
      {"cuMemFree", Allocate, Releases},
      {"cuMemFreeAsync", Allocate, Releases},
      {"cuArrayDestroy", Allocate, Releases},
      {"cuMemFreeHost", Allocate, Releases},
      {"cuMemHostUnregister", Register, Releases},
      {"cuCtxEnablePeerAccess", EnablePeer},
      {"cuMemPoolSetAccess", EnablePeer},
      {"cuCtxSynchronize", Wait},
      {"cuStreamSynchronize", Wait},
      {"cuEventSynchronize", Wait},
      {"cuMemcpy", Copy, Copies},
      {"cuMemcpyAsync", Copy, Copies},
      {"cuMemcpyHtoD", Copy, Copies},
      {"cuMemcpyHtoDAsync", Copy, Copies},
      {"cuMemcpyDtoH", Copy, Copies},
      {"cuMemcpyDtoHAsync", Copy, Copies},
  };
  Name = Name.substr(0, Name.find('_'));
  for (const TracedCall &Row : Table)
    if (Row.Name == Name)
      return Row;
  // The size and the route of a copy come from CUPTI's record of the transfer,
  // so the many other copy functions need no rows.
  if (Name.starts_with("cudaMemcpy") || Name.starts_with("cuMemcpy"))
    return TracedCall{Name, Copy};
  return std::nullopt;
}

} // namespace xfer

#endif
