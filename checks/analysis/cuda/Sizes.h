// Holds the size of each copy and fill against the buffers that it touches.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_SIZES_H
#define XFER_CHECKS_ANALYSIS_CUDA_SIZES_H

#include "checks/analysis/cuda/Buffers.h"

namespace xfer::analysis {

class Sizes {
public:
  Sizes(Machine &M, Origins &Known, Guards &Calls, Buffers &Described)
      : M(M), A(M.A), H(M.H), Known(Known), Calls(Calls), Described(Described),
        Candidates(M.Output) {}

  /// One side of a copy, or what a fill writes.
  struct Side {
    const Pointee &At;
    /// The size of its elements, or 0.
    uint32_t Element;
    /// Null unless it has rows.
    Value Pitch;
  };
  /// \p Size is the product of all extents, and \p Width that of a row or null.
  void judge(const ir::Instruction &I, llvm::ArrayRef<Side> Sides, Value Size,
             Value Width);

  void on(const event::Allocate &E);
  void on(const event::Mark &E);
  void on(const event::Finish &E);

private:
  struct Candidate {
    WrongSize Record;
    /// If set, it counts only if no transfer begins inside this buffer.
    std::optional<ObjectId> IfWhole;
  };

  /// Null if it is not known exactly.
  Value sizeOf(const Pointee &Buffer);
  /// The whole number that \p Large is of \p Small, or 0.
  int64_t ratio(Value Large, Value Small);
  bool exceeds(Value Large, Value Small);

  Machine &M;
  Algebra &A;
  Heap &H;
  Origins &Known;
  Guards &Calls;
  Buffers &Described;
  /// The allocations that got just the size that they asked for.
  llvm::DenseSet<ObjectId> Exact;
  llvm::DenseSet<ObjectId> UsedInParts;
  llvm::DenseMap<Value, const Site *> Widths;

  Log<Candidate> Candidates;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_SIZES_H
