// Which host memory is registered, and which has pages that were never written.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_REGISTRATIONS_H
#define XFER_CHECKS_ANALYSIS_CUDA_REGISTRATIONS_H

#include "checks/analysis/cuda/Guards.h"
#include "checks/analysis/cuda/Lifetime.h"

namespace xfer::analysis {

struct RegistrationState {
  /// The address of the object that stands for each buffer's registration.
  ObjectValues Registered;
  /// When no page of each buffer has been written.
  ObjectValues Untouched;

  /// A registration that was made through a pointer of unknown target.
  enum class Stray : uint8_t {
    None,
    /// It may be that of any symbolic region.
    OfRegion,
    /// Through an imprecise pointer: it may be that of any object.
    OfAnything,
  };
  Stray Strays = Stray::None;
  /// No stray registration is that of this object, or of one made later.
  ObjectId StraysEnd = 0;
  /// Any registration may have ended, including those that fields tell of.
  bool MayHaveEnded = false;

  void join(const RegistrationState &Other, Joiner &Both);
  bool widen(const RegistrationState &Back, Widening &Guess);
  void print(Printer &Out) const;
};

class Registrations : Property<RegistrationState> {
public:
  Registrations(Machine &M, Origins &Known, Guards &Calls, Repetition &Loops,
                Lifetime &Lives);

  /// The range of the condition that the object is registered.
  Range isRegistered(ObjectId Id);
  /// The registration that is certain to stand.
  const Site *registrationOf(ObjectId Id);

  void add(const ir::Instruction &I, const Pointee &Host, const Buffer &Memory,
           Value Size);
  /// Some registrations may have ended, and there is no telling which.
  void doubtAll();

  /// Whether the next use of this object, or with none any, is of interest.
  bool awaitsUse(std::optional<ObjectId> Id) const {
    return Id ? Unused.contains(*Id) : !Unused.empty();
  }

  void on(const event::Allocate &E);
  void on(const event::Resize &E);
  void on(const event::Release &E);
  void on(const event::Unregister &E);
  void on(const event::Access &E);
  void on(const event::Transfer &E);
  void on(const event::Launch &E);
  void on(const event::Mark &E);
  void on(const event::Escape &E);
  void on(const event::UnknownCall &E);
  void on(const event::Forget &E);
  void on(const event::Finish &E);

private:
  /// A vector that ended while it was registered, after so many copies.
  struct AbandonedVector {
    Release Record;
    ObjectId Object;
    size_t Copies;
  };
  /// A team of threads writes a buffer right after it is registered.
  struct NextUse {
    Registration *Record;
    const Site *ParallelFill;
  };

  /// The objects that may stand for the registration of \p Id.
  Pointee tokensOf(ObjectId Id);
  void touch(ObjectId Id);
  void noteStray(RegistrationState::Stray Reach);

  Origins &Known;
  Guards &Calls;
  Repetition &Loops;
  Lifetime &Lives;
  llvm::SmallSetVector<ObjectId, 4> EverRegistered;
  /// The buffers that nothing has used since they were registered.
  llvm::DenseSet<ObjectId> Unused;
  llvm::DenseSet<ObjectId> OnHugePages;
  size_t Copies = 0;

  Log<Registration> Records;
  Log<std::pair<ObjectId, Registration *>> Subjects;
  Log<NextUse> NextUses;
  Log<AbandonedVector> Abandoned;
};

} // namespace xfer::analysis

#endif
