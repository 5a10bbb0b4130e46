// Two operations on one device buffer that nothing orders, and what can go
// wrong between them.

#ifndef XFER_PATTERNS_RACE_H
#define XFER_PATTERNS_RACE_H

#include "Vocabulary.h"

namespace xfer {

enum class Operation {
  Kernel,
  UploadPageable,
  UploadPinned,
  Download,
  DeviceCopy,
  Memset,
  Free,
};

constexpr auto words(Operation) {
  return std::array{"kernel",   "upload-pageable", "upload-pinned",
                    "download", "device-copy",     "memset",
                    "free"};
}

enum class StreamKind { Legacy, Blocking, NonBlocking, PerThread };

constexpr auto words(StreamKind) {
  return std::array{"legacy", "blocking", "non-blocking", "per-thread"};
}

/// How long the kernel runs that half of the tries put ahead of the first
/// operation, as the earlier work of a real program would be.
constexpr double RaceKernelSeconds = 500e-6;

enum class Hazard { ReadAfterWrite, WriteAfterRead, WriteAfterWrite };

/// The host issues `First`, then `Second`.
struct Race {
  Operation First = Operation::UploadPageable, Second = Operation::Kernel;
  StreamKind FirstStream = StreamKind::Legacy;
  StreamKind SecondStream = StreamKind::NonBlocking;

  bool operator==(const Race &Other) const {
    return First == Other.First && Second == Other.Second &&
           FirstStream == Other.FirstStream &&
           SecondStream == Other.SecondStream;
  }

  /// A kernel or a copy on the device may read or write the buffer, and takes
  /// the part that the other operation leaves. A free counts as a write, since
  /// the memory's next owner makes one. Nothing can be ordered after it.
  std::optional<Hazard> hazard() const {
    auto CanRead = [](Operation Op) {
      return Op == Operation::Kernel || Op == Operation::Download ||
             Op == Operation::DeviceCopy;
    };
    auto CanWrite = [](Operation Op) { return Op != Operation::Download; };
    if (First == Operation::Free)
      return std::nullopt;
    if (CanWrite(First) && CanRead(Second))
      return Hazard::ReadAfterWrite;
    if (!CanWrite(Second))
      return std::nullopt;
    return CanRead(First) ? Hazard::WriteAfterRead : Hazard::WriteAfterWrite;
  }
};

} // namespace xfer

#endif
