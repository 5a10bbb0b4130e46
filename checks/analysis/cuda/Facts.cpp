// What belongs to the records themselves.

#include "checks/analysis/cuda/Facts.h"

using namespace llvm;

namespace xfer::analysis {

StringRef spelling(StreamKind Kind) {
  constexpr StringLiteral Words[] = {"", "legacy", "blocking", "non-blocking",
                                     "per-thread"};
  return Words[to_underlying(Kind)];
}

StringRef spelling(Operation::Kind Kind) {
  constexpr StringLiteral Words[] = {
      "kernel",      "upload-pageable", "upload-pinned", "download",
      "device-copy", "memset",          "free"};
  return Words[to_underlying(Kind)];
}

Race Race::withCopy(const Site *Where, Use How, Copy Record) {
  bool Downloads = Record.Way == Direction::DeviceToHost;
  Record.Loops.clear();
  return {Where,
          How,
          {Record.At,
           Downloads ? Operation::Kind::Download : Operation::Kind::Upload},
          Downloads,
          Record.hostSide(),
          Record};
}

} // namespace xfer::analysis
