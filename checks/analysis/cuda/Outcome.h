// What one start of the interpreter is given, and what it gives back.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_OUTCOME_H
#define XFER_CHECKS_ANALYSIS_CUDA_OUTCOME_H

#include "checks/analysis/cuda/Provenance.h"
#include "checks/analysis/engine/Domain.h"

namespace xfer::analysis {

/// What a caller knew of one argument of a call that it did not follow.
struct Argument {
  std::optional<int64_t> Number;
  std::optional<Provenance> Memory;
};
/// Empty if no buffer is known.
using Context = std::vector<Argument>;

/// What some code of a program does. Where none does, the starts are spared the
/// questions that only it could make worth asking.
struct Practices {
  bool Registers = false;
  /// It makes a non-blocking stream, or hands buffers to MPI.
  bool BypassesLegacyStream = false;
  /// It allocates managed memory, or maps host memory for kernels.
  bool SharesMemory = false;
};

struct Premises {
  const Context &Arguments;
  /// What the program stores in its fields.
  const FieldSummaries &Fields;
  Practices Program;
};

/// A call that may lead to a function which is left to a start of its own.
struct Cut {
  const Site *Where;
  Identity Callee;
  CutReason Why;
  Context Arguments;
  Recurrences Loops;
  /// Its first pointer, such as `this`, is the same in each iteration of the
  /// innermost loop.
  bool SameObject;
};

struct Outcome {
  Records Found;
  std::deque<Cut> Cuts;
  /// What it stored in fields, and the fields on which its records depend.
  FieldSummaries Fields;
  llvm::SmallVector<FieldInFile, 0> Consulted;
  PeerAccess Peers;
  /// The calls that enable peer access, and that some path has reached.
  llvm::SmallVector<const Site *, 0> Enablings;
};

} // namespace xfer::analysis

#endif
