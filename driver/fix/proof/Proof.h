// Proves, for every caller and every path, that the change which a check
// requests keeps what the program does. Whether the text allows the change is
// left to the rewrites.

#ifndef XFER_DRIVER_FIX_PROOF_PROOF_H
#define XFER_DRIVER_FIX_PROOF_PROOF_H

#include "checks/Finding.h"
#include "checks/analysis/ir/Module.h"
#include "llvm/ADT/ArrayRef.h"

namespace xfer::proof {

struct Proof {
  /// Why there is none, or empty.
  std::string Refusal;
  /// For a buffer to pin: all its releases, which release nothing else.
  std::vector<Place> Releases;
  /// For memory to hoist: the releases that may find work in flight, so that
  /// the program may rely on their wait.
  std::vector<Place> Waits;
};

struct Sources {
  std::vector<const ir::Module *> Modules;
  /// Some files of the run could not be read in full.
  bool IsPartial = false;
};

/// One for each of \p Requests, which holds in each program that has its
/// subject.
std::vector<Proof> prove(const Sources &Run,
                         llvm::ArrayRef<const FixRequest *> Requests);

} // namespace xfer::proof

#endif
