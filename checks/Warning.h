// What a check says of one call in one calling context.

#ifndef XFER_CHECKS_WARNING_H
#define XFER_CHECKS_WARNING_H

#include "checks/Finding.h"
#include "checks/Workload.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace xfer {

class Warning {
public:
  Warning(Workload &Work, const analysis::Call &Flagged,
          const llvm::Twine &Message);

  /// A note with no site is left out.
  Warning &note(const analysis::Site *Where, const llvm::Twine &Text);
  /// Notes where \p Memory comes from, as "\p Role is allocated here".
  Warning &origin(const analysis::Buffer &Memory, const llvm::Twine &Role);
  Warning &advise(const llvm::Twine &Text);
  /// An error says why no edit would do.
  Warning &requestFix(llvm::Expected<FixRequest> Change);

  // The parameters of the pattern. A large size is of high impact.
  Warning &size(const analysis::Amount &Bytes);
  Warning &memory(llvm::StringRef Kind);
  Warning &variant(llvm::StringRef Name);
  /// How many copies one could replace, where no loop of `repeats` counts them.
  Warning &pieces(std::optional<uint64_t> Count);
  Warning &devices(std::optional<int> Source, std::optional<int> Destination);
  Warning &race(const analysis::Operation &First,
                const analysis::Operation &Second);
  Warning &copy(const analysis::Copy &Record);

  // The impact, which is low unless one of these says otherwise.

  /// Says that it is a cost, and so of high impact in a work loop, be that one
  /// of \p Loops or out of sight. Notes the loop.
  Warning &repeats(llvm::ArrayRef<analysis::Recurrence> Loops);
  Warning &repeats(const Pace &How);
  /// Says that the result is wrong, which is of high impact wherever it is.
  Warning &wrongResult(bool IsEstablished = true);
  /// Keeps the impact low even in a work loop. \p Reason is a clause.
  Warning &lowIf(bool Condition, const llvm::Twine &Reason);
  /// The time that is lost each time, if not that of a slow copy of its size.
  Warning &loses(double Seconds);

  // The place. The statement that pays is the flagged call, or the caller that
  // differs from those that were approved. It is its own cause, unless one of
  // these names another.

  /// \p Statement pays, which leads to the flagged call.
  Warning &standOn(const analysis::Site *Statement);
  /// The change is made at \p Owner, whoever pays.
  Warning &ownedBy(const analysis::Site *Owner);
  /// A change to the buffer of `origin` ends all its warnings. If several
  /// statements pay, the warning stands at the buffer, and says \p Message.
  Warning &blameBuffer(const llvm::Twine &Message);
  /// One change ends all the warnings with this key.
  Warning &shareCause(const llvm::Twine &Key);
  /// The same for a change of this kind at \p Where.
  Warning &shareCause(const analysis::Site *Where, llvm::StringRef Kind);

private:
  friend class Findings;

  /// Fills in what follows from all that was said.
  void settleImpact();

  Workload &Work;
  analysis::Call Flagged;
  const analysis::Site *Statement = nullptr, *Owner = nullptr;
  /// What the proof refers to, which the notes on callers lead up to.
  std::vector<const analysis::Site *> Evidence;
  const analysis::Site *Origin = nullptr;
  std::string BufferMessage, SharedKey, Excuse;
  Pace Recurs;
  Finding Result;
};

} // namespace xfer

#endif
