// A stream is the address of an object, or one of CUDA's reserved numbers.

#include "checks/analysis/cuda/Streams.h"

namespace xfer::analysis {

/// cudaStreamLegacy and cudaStreamPerThread.
constexpr int64_t LegacyStream = 1, PerThreadStream = 2;

Value Streams::stream(Value Handle) const {
  Handle = Handle ? M.path().refine(Handle) : A.unknown();
  if (Handle == A.Zero && M.Top->Unit.Code->PerThreadStream)
    return A.number(PerThreadStream);
  return Handle->number() == LegacyStream ? A.Zero : Handle;
}

std::optional<bool> Streams::isBlocking(Value Stream) {
  if (Stream->number())
    return true;
  std::optional<bool> Result;
  Pointee Handles = M.resolve(Stream);
  for (const Target &T : Handles.Targets) {
    const Provenance &Handle = Known.consult(T.Object);
    auto Own = Handle.Memory == Allocator::Event ? false : Handle.Blocking;
    if (!Own || (Result && Result != Own))
      return std::nullopt;
    Result = Own;
  }
  return Handles.MayBeOther ? std::nullopt : Result;
}

bool Streams::isThreadsOwn(Value Stream, Value Device) const {
  return llvm::any_of(M.Threads, [&](const Thread &Running) {
    // Threads on their own are told apart by the loop that starts them.
    Value Which = Running.Number;
    if (!Which && Running.OuterLoops)
      Which = M.OpenLoops[Running.OuterLoops - 1].Counter;
    return Which && Which->atom() && !(Device && variesWith(Device, Which)) &&
           (Stream->number() == PerThreadStream || variesWith(Stream, Which));
  });
}

StreamKind Streams::kindOf(Value Stream) {
  if (Stream->number())
    return Stream == A.Zero ? StreamKind::Legacy : StreamKind::PerThread;
  std::optional<bool> Blocking = isBlocking(Stream);
  if (!Blocking)
    return StreamKind::Unknown;
  return *Blocking ? StreamKind::Blocking : StreamKind::NonBlocking;
}

} // namespace xfer::analysis
