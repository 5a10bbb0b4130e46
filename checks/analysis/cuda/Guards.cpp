// Reads the guard off the conditions of the path.

#include "checks/analysis/cuda/Guards.h"

using namespace llvm;

namespace xfer::analysis {

static bool testsStoredFlag(const Conditions::Fact &F) {
  const Atom *Test = F.Shape->atom(Atom::Kind::Equals);
  if (!Test && !F.Bounds.single())
    return false;
  Value Tested = Test ? Test->Operands[0] : F.Shape;
  return Tested->atom(Atom::Kind::Initial) && !Tested->has(IsPointer);
}

/// As in `if (Device < 0)`.
static bool findsSentinel(const Conditions::Fact &F) {
  return F.Bounds.High < 0 && F.Shape->Terms.size() == 1 &&
         F.Shape->Terms[0].Factor == 1;
}

std::optional<OpaqueGuard> Guards::guard() const {
  if (any_of(M.path().facts(), testsStoredFlag) ||
      any_of(M.path().facts(), findsSentinel))
    return OpaqueGuard{OpaqueGuard::Kind::StoredFlag};
  if (any_of(M.path().facts(), [&](const Conditions::Fact &F) {
        return F.Shape->has(IsImprecise) && F.Shape->Birth > LastWork;
      }))
    return OpaqueGuard{OpaqueGuard::Kind::Computed, LastWork};
  return std::nullopt;
}

bool Guards::isGuardedSince(const Conditions &Earlier) const {
  auto IsStored = [](const Atom &Of) { return Of.Is == Atom::Kind::Initial; };
  return any_of(M.path().facts(), [&](const Conditions::Fact &F) {
    return !Earlier.range(F.Shape).isWithin(F.Bounds) &&
           (F.Shape->atom(Atom::Kind::Equals) || F.Bounds.single()) &&
           !F.Shape->atom(Atom::Kind::AtMost) &&
           (F.Shape->has(IsImprecise) || mentions(F.Shape, IsStored));
  });
}

void Guards::on(const event::Allocate &E) {
  if (E.At.Memory != Allocator::Container)
    LastWork = M.A.now();
}

} // namespace xfer::analysis
