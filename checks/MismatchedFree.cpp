// xfer-mismatched-free: the wrong release, or one that comes too early.

#include "checks/Checks.h"
#include <set>

using namespace llvm;

namespace xfer {

using namespace analysis;

/// What releases memory of this kind. Kinds that share an answer may be mixed.
static StringRef familyOf(Allocator Memory) {
  switch (Memory) {
  case Allocator::Malloc:
    return "free";
  case Allocator::New:
  case Allocator::NewArray:
    return "delete";
  case Allocator::AnonymousMap:
  case Allocator::FileMap:
    return "munmap";
  case Allocator::Pinned:
    return "cudaFreeHost";
  case Allocator::Managed:
  case Allocator::Device:
  case Allocator::Pool:
  case Allocator::ManagedPool:
    return "cudaFree";
  case Allocator::Array:
    return "cudaFreeArray";
  case Allocator::MipmappedArray:
    return "cudaFreeMipmappedArray";
  case Allocator::Imported:
    return "cudaIpcCloseMemHandle";
  default:
    return "";
  }
}

static bool isMismatched(const Release &R) {
  Allocator Memory = R.Memory.Memory;
  if (Memory == Allocator::Stack || Memory == Allocator::Static)
    return R.Family >= Allocator::Pinned;
  return !familyOf(Memory).empty() && !familyOf(R.Family).empty() &&
         familyOf(Memory) != familyOf(R.Family);
}

/// \p IsShared says that the same call also releases other memory, rightly.
static void warnOfFamily(const Release &R, bool IsShared, Findings &Out) {
  Allocator Memory = R.Memory.Memory;
  StringRef Right =
      Memory == Allocator::NewArray ? "delete[]" : familyOf(Memory);
  if (const ir::Api *Maker = ir::findApi(R.Memory.Name);
      Maker && !Right.empty() && ir::isCudaApi(R.Memory.Name))
    Right = Maker->ReleasedBy;
  std::string Source =
      Right.empty() ? "a variable" : "memory from " + quoted(R.Memory.Name);
  Warning &W =
      Out.warn(R.At, quoted(R.At.Name) + " cannot release " + Source + ", so " +
                         (R.Family >= Allocator::Pinned
                              ? "the call fails and frees nothing"
                              : "the behaviour is undefined"))
          .origin(R.Memory, "the buffer")
          .wrongResult()
          .advise(Right.empty() ? "pass the pointer that was allocated, not "
                                  "the address of a variable"
                  : IsShared    ? "this release also serves other memory, so "
                                  "allocate the buffer to suit it"
                                : "release it with " + Right.str());
  if (IsShared)
    W.requestFix(
        llvm::createStringError("the release also serves other memory"));
  else if (!Right.empty() && !R.Registered && R.Memory.Origin)
    W.requestFix(FixRequest{.What = FixRequest::Kind::CorrectRelease,
                            .Subject = R.At.Where->place(),
                            .Anchor = R.Memory.Origin->place(),
                            .Replacement = Right.str()});
}

static void warnOfRegistration(const Release &R, Findings &Out) {
  bool IsVector = R.Family == Allocator::Container;
  std::string What =
      IsVector ? "a vector is destroyed" : "this buffer is released";
  Out.warn(R.At,
           What + " while it is still registered, so its pages stay locked, "
                  "and a later buffer at the same address is mistaken for it")
      .origin(R.Memory, "the buffer")
      .note(R.Registered, "it is registered here")
      .wrongResult()
      .advise(IsVector ? "call cudaHostUnregister before its lifetime ends"
                       : "call cudaHostUnregister before releasing it");
}

void checkMismatchedFree(const Facts &Program, const Settings &,
                         Findings &Out) {
  // A test that may pick the right release is taken to rule out the wrong one,
  // which serves other memory.
  std::set<std::pair<const Site *, OpaqueGuard>> RightlyChosen;
  // Likewise, if a field's memory is released rightly somewhere, the wrong
  // release may serve other objects of that class.
  DenseSet<const Site *> RightlyReleased;
  DenseSet<std::pair<const Entity *, ir::SpanId>> RightCalls;
  for (const Release *R : Program.all(&Records::Releases)) {
    if (isMismatched(*R) || !R->At.Where)
      continue;
    RightCalls.insert({R->At.Where->Owner, R->At.Where->Span});
    if (R->At.Guard)
      RightlyChosen.insert({R->Memory.Origin, *R->At.Guard});
    if (R->IsKnownByField)
      RightlyReleased.insert(R->Memory.Origin);
  }
  auto IsExcused = [&](const Release &R) {
    return (R.At.Guard &&
            RightlyChosen.contains({R.Memory.Origin, *R.At.Guard})) ||
           (R.IsKnownByField && RightlyReleased.contains(R.Memory.Origin));
  };

  for (const Release *R : Program.all(&Records::Releases)) {
    if (isMismatched(*R)) {
      if (!IsExcused(*R))
        warnOfFamily(
            *R, RightCalls.contains({R->At.Where->Owner, R->At.Where->Span}),
            Out);
    } else if (R->Registered) {
      warnOfRegistration(*R, Out);
    } else {
      Out.approve(R->At);
    }
  }
}

} // namespace xfer
