// A map from small numbers that is copied at every branch and compared at every
// join. Copies share their nodes until one writes, so both cost only what
// differs.

#ifndef XFER_CHECKS_ANALYSIS_SYMBOLIC_SHAREDMAP_H
#define XFER_CHECKS_ANALYSIS_SYMBOLIC_SHAREDMAP_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include <array>
#include <cstdint>

namespace xfer::analysis {

/// A trie with \p Levels digits for each key.
template <typename T, unsigned Levels = 8> class SharedMap {
  static constexpr unsigned DigitBits = 3, Digits = 1U << DigitBits;
  static constexpr unsigned Shift = (Levels - 1) * DigitBits;
  using Child = SharedMap<T, Levels - 1>;

  struct Node : llvm::RefCountedBase<Node> {
    std::array<Child, Digits> Children;
  };
  llvm::IntrusiveRefCntPtr<Node> Root;

  static unsigned digit(uint32_t Key) { return Key >> Shift & (Digits - 1); }

public:
  const T *find(uint32_t Key) const {
    return Root ? Root->Children[digit(Key)].find(Key) : nullptr;
  }

  /// An entry of this map's own, made by \p Make if there is none.
  template <typename Maker> T &edit(uint32_t Key, Maker &&Make) {
    return own().Children[digit(Key)].edit(Key, Make);
  }
  T &edit(uint32_t Key) {
    return edit(Key, [] { return T(); });
  }

  void erase(uint32_t Key) {
    if (!find(Key))
      return;
    own().Children[digit(Key)].erase(Key);
    for (const Child &Left : Root->Children)
      if (!Left.empty())
        return;
    Root = nullptr;
  }

  bool empty() const { return !Root; }

  /// Calls `Visit(Key, Entry)` for each entry, by rising key.
  template <typename Visitor> void forEach(Visitor &&Visit) const {
    compare({}, [&](uint32_t Key, const T *Entry, const T *) {
      Visit(Key, *Entry);
    });
  }

  /// Calls `Visit(Key, Mine, Theirs)` for each entry that the two maps do not
  /// share. One of the two pointers may be null.
  template <typename Visitor>
  void compare(const SharedMap &Other, Visitor &&Visit,
               uint32_t Prefix = 0) const {
    if (Root == Other.Root)
      return;
    const Child None;
    for (unsigned Digit = 0; Digit < Digits; ++Digit)
      (Root ? Root->Children[Digit] : None)
          .compare(Other.Root ? Other.Root->Children[Digit] : None, Visit,
                   Prefix | Digit << Shift);
  }

private:
  Node &own() {
    if (!Root || Root->UseCount() > 1)
      Root = Root ? new Node(*Root) : new Node();
    return *Root;
  }
};

template <typename T> class SharedMap<T, 0> {
  struct Leaf : llvm::RefCountedBase<Leaf> {
    explicit Leaf(T Entry) : Entry(std::move(Entry)) {}
    T Entry;
  };
  llvm::IntrusiveRefCntPtr<Leaf> Root;

public:
  const T *find(uint32_t) const { return Root ? &Root->Entry : nullptr; }

  template <typename Maker> T &edit(uint32_t, Maker &&Make) {
    if (!Root || Root->UseCount() > 1)
      Root = Root ? new Leaf(Root->Entry) : new Leaf(Make());
    return Root->Entry;
  }

  void erase(uint32_t) { Root = nullptr; }
  bool empty() const { return !Root; }

  template <typename Visitor>
  void compare(const SharedMap &Other, Visitor &&Visit, uint32_t Key) const {
    if (Root != Other.Root)
      Visit(Key, find(Key), Other.find(Key));
  }
};

} // namespace xfer::analysis

#endif
