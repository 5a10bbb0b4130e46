// Joins the starts again where calls were cut. A way is a chain of such calls
// that leads from a loop down to a start, whose records that loop then repeats.

#ifndef XFER_CHECKS_ANALYSIS_STARTS_WAYS_H
#define XFER_CHECKS_ANALYSIS_STARTS_WAYS_H

#include "checks/analysis/starts/Exploration.h"

namespace xfer::analysis {

class Ways {
public:
  /// It adds to \p Out what the callers that are out of sight would repeat.
  Ways(const LinkedProgram &Code, const Exploration &Explored, Runner &Starter,
       Facts &Out);

  /// The records of \p Which, with the loops of its callers.
  Records recordsOf(const Start &Which);

private:
  struct Way {
    /// The call of the start, under the calls that lead there.
    const Site *Root;
    /// Innermost first.
    Recurrences Loops;
    /// Each iteration calls the start on the same object.
    bool SameObject;
  };

  llvm::ArrayRef<Way> to(const Start &Which);
  const Site *move(const Site *Where, const Site *From, const Site *To);
  void addCallers(const Call &At, Recurrences &Loops, const Way *Best);
  void addCallers(Records &Found, const Site *Root, llvm::ArrayRef<Way> All);

  Runner &Starter;
  Facts &Out;
  Storage &Store;
  llvm::DenseMap<const Start *,
                 llvm::SmallVector<std::pair<const Start *, const Cut *>, 1>>
      Callers;
  /// A start that is in here with no ways may be one that is being searched.
  std::map<const Start *, std::vector<Way>> Known;
};

} // namespace xfer::analysis

#endif
