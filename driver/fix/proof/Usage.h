// Which steps touch each object, and whether a cell may change while a part of
// the program runs.

#ifndef XFER_DRIVER_FIX_PROOF_USAGE_H
#define XFER_DRIVER_FIX_PROOF_USAGE_H

#include "driver/fix/proof/Flow.h"

namespace xfer::proof {

/// What a step does through one of its operands.
struct Touch {
  enum Kind : uint8_t {
    Reads,
    /// It changes no integer and no pointer in the host's memory.
    WritesData,
    Writes,
    /// It releases, registers or inspects the memory, or gives it to a kernel.
    Handles,
  };

  StepId Step;
  uint32_t Operand;
  Kind How;
  /// 0 for any number.
  int64_t Bytes = 0;
  CellId First = Outside;
};

class Usage {
public:
  Usage(const Steps &Code, const PointsTo &Memory, const Flow &Order);

  /// `First` is not set in these.
  llvm::SmallVector<Touch, 2> touchesBy(StepId Step) const;
  llvm::ArrayRef<Touch> touchesOf(ObjectId Id) const { return Touches[Id]; }
  /// The cells that may point into an object.
  llvm::ArrayRef<CellId> holdersOf(ObjectId Id) const { return Holders[Id]; }

  /// The steps that write \p Part, and the calls that lead to one.
  const StepSet &writersOf(CellId Part) const {
    return changesOf(Part).Writers;
  }
  /// Whether any of \p Parts may change while \p Range runs.
  bool mayChange(llvm::ArrayRef<CellId> Parts, Span Range) const;

private:
  struct Changes {
    StepSet Writers;
    /// A device, a library or another thread may write it at any time.
    bool IsVolatile = false;
  };

  const Changes &changesOf(CellId Part) const;

  const Steps &Code;
  const PointsTo &Memory;
  const Flow &Order;
  std::vector<llvm::SmallVector<Touch, 0>> Touches;
  std::vector<llvm::SmallVector<CellId, 0>> Holders;
  /// What leads to a write through a pointer to Outside, and what leads to any
  /// write of exposed memory.
  StepSet BlindWrites, ExposedWrites;
  mutable std::map<CellId, Changes> Known;
};

} // namespace xfer::proof

#endif
