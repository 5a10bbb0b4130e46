// All that holds on a path: memory, and the part that each property owns.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_STATE_H
#define XFER_CHECKS_ANALYSIS_ENGINE_STATE_H

#include "checks/analysis/symbolic/Joiner.h"
#include "checks/analysis/symbolic/Printer.h"

namespace xfer::analysis {

class Widening;

/// What the part of a property must give.
template <typename T>
concept Lattice = requires(T &Mine, const T &Other, Joiner &Both,
                           Widening &Guess, Printer &Out) {
  // Makes `Mine`, of the left path, stand for both. Equal parts are not joined.
  Mine.join(Other, Both);
  // Loosens `Mine`, the guess at the top of an iteration, so that it also
  // covers the end of one that began with it. Says whether that changed it.
  // The records of that iteration may be dropped, so none may be taken over.
  { Mine.widen(Other, Guess) } -> std::same_as<bool>;
  Other.print(Out);
};

/// Names the part of type T in every state of a start.
template <Lattice T> struct PartId {
  size_t Index;
};

/// Copies share each part until one of them writes to it.
class State : public Memory {
public:
  using Memory::Memory;

  template <Lattice T> PartId<T> addPart(T Initial) {
    Parts.emplace_back(new PartOf<T>(std::move(Initial)));
    return {Parts.size() - 1};
  }
  template <Lattice T> const T &view(PartId<T> Id) const {
    return static_cast<const PartOf<T> &>(*Parts[Id.Index]).Held;
  }
  template <Lattice T> T &edit(PartId<T> Id) {
    return static_cast<PartOf<T> &>(own(Id.Index)).Held;
  }

  void join(const State &Other, Heap &H,
            Joiner::Meeting Is = Joiner::Meeting::Branches);
  /// Widens the properties' parts; `Widening` sees to memory.
  bool widenParts(const State &Back, Widening &Guess);
  void print(Printer &Out) const;

private:
  struct Part : llvm::RefCountedBase<Part> {
    virtual ~Part() = default;
    virtual Part *clone() const = 0;
    virtual void join(const Part &Other, Joiner &Both) = 0;
    virtual bool widen(const Part &Back, Widening &Guess) = 0;
    virtual void print(Printer &Out) const = 0;
  };

  template <Lattice T> struct PartOf final : Part {
    explicit PartOf(T Held) : Held(std::move(Held)) {}
    Part *clone() const override { return new PartOf(Held); }
    void join(const Part &Other, Joiner &Both) override {
      Held.join(static_cast<const PartOf &>(Other).Held, Both);
    }
    bool widen(const Part &Back, Widening &Guess) override {
      return Held.widen(static_cast<const PartOf &>(Back).Held, Guess);
    }
    void print(Printer &Out) const override { Held.print(Out); }

    T Held;
  };

  Part &own(size_t Index);

  llvm::SmallVector<llvm::IntrusiveRefCntPtr<Part>, 8> Parts;
};

/// Joins \p From into \p Into, which is empty if no path has come yet.
void merge(std::optional<State> &Into, State From, Heap &H);

} // namespace xfer::analysis

#endif
