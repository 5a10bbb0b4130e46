// The two shapes of state from which the properties build theirs.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_LATTICES_H
#define XFER_CHECKS_ANALYSIS_CUDA_LATTICES_H

#include "checks/analysis/engine/Widening.h"

namespace xfer::analysis {

/// A value for each object, which is zero for most.
class ObjectValues {
public:
  /// Null for zero.
  Value get(ObjectId Id) const {
    const Value *Known = Values.find(Id);
    return Known ? *Known : nullptr;
  }
  void set(ObjectId Id, Value New) {
    if (New && New->number() != 0)
      Values.edit(Id) = New;
    else
      Values.erase(Id);
  }

  /// What an object has on the path that did not allocate it.
  enum class IfUnallocated { Zero, TheSame };
  void join(const ObjectValues &Other, Joiner &Both, IfUnallocated Rule) {
    for (auto [Id, Mine, Theirs] : differences(Other))
      set(Id, Rule == IfUnallocated::TheSame && Both.isOneSided(Id)
                  ? Both.pick(Mine, Theirs)
                  : Both.pickCondition(Mine, Theirs));
  }

  /// Leaves alone the objects that are new in each iteration.
  bool widen(const ObjectValues &Back, Widening &Guess) {
    bool Changed = false;
    Value Zero = Guess.values().Zero;
    for (auto [Id, Mine, Theirs] : differences(Back))
      if (Value Head = Mine ? Mine : Zero;
          !Guess.isPerIteration(Id) &&
          Guess.widen(Head, Theirs ? Theirs : Zero)) {
        set(Id, Head);
        Changed = true;
      }
    return Changed;
  }

  void print(Printer &Out, llvm::StringRef Label) const {
    Values.forEach([&](ObjectId Id, Value Own) {
      Out.line(Label) << Out.object(Id) << " = " << Out.text(Own) << '\n';
    });
  }

  /// Each object whose value may differ, with this value and that of \p Other.
  llvm::SmallVector<std::tuple<ObjectId, Value, Value>>
  differences(const ObjectValues &Other) const {
    llvm::SmallVector<std::tuple<ObjectId, Value, Value>> Found;
    Values.compare(Other.Values,
                   [&](ObjectId Id, const Value *Mine, const Value *Theirs) {
                     Found.emplace_back(Id, Mine ? *Mine : nullptr,
                                        Theirs ? *Theirs : nullptr);
                   });
    return Found;
  }

private:
  SharedMap<Value> Values;
};

inline void addMissing(llvm::SmallVectorImpl<Value> &Into,
                       llvm::ArrayRef<Value> More) {
  for (Value Each : More)
    if (!llvm::is_contained(Into, Each))
      Into.push_back(Each);
}

/// What a call left behind, for as long as the condition `Holds` says.
template <typename T>
concept Trace = requires(T &Mine, const T &Theirs) {
  { Mine.Record->At.Where } -> std::convertible_to<const Site *>;
  { Mine.Holds } -> std::same_as<Value &>;
  Mine.absorb(Theirs);
};

/// Pairs the traces by their records. One that a path lacks fails to hold
/// there.
template <Trace T>
void joinTraces(std::vector<T> &Left, const std::vector<T> &Right,
                Joiner &Both) {
  size_t Own = Left.size();
  for (T &Mine : Left) {
    auto Theirs = std::ranges::find(Right, Mine.Record, &T::Record);
    Mine.Holds = Both.pickCondition(
        Mine.Holds, Theirs == Right.end() ? nullptr : Theirs->Holds);
    if (Theirs != Right.end())
      Mine.absorb(*Theirs);
  }
  for (const T &Theirs : Right)
    if (std::ranges::find(Left.begin(), Left.begin() + Own, Theirs.Record,
                          &T::Record) == Left.begin() + Own)
      Left.emplace_back(Theirs).Holds =
          Both.pickCondition(nullptr, Theirs.Holds);
}

/// A trace stands for those that its call leaves in later iterations. If the
/// iteration ends it and leaves none, it holds in the second iteration alone.
template <Trace T>
bool widenTraces(std::vector<T> &Head, const std::vector<T> &Back,
                 Widening &Guess) {
  bool Changed = false;
  for (T &Mine : Head)
    if (llvm::none_of(Back, [&](const T &Later) {
          return Later.Record->At.Where == Mine.Record->At.Where &&
                 Later.Holds != Guess.values().Zero;
        }))
      Changed |= Guess.confineToSecondIteration(Mine.Holds);
  return Changed;
}

} // namespace xfer::analysis

#endif
