// The objects of one start of the interpreter, and how memory is read and
// written.

#ifndef XFER_CHECKS_ANALYSIS_SYMBOLIC_HEAP_H
#define XFER_CHECKS_ANALYSIS_SYMBOLIC_HEAP_H

#include "checks/analysis/symbolic/Memory.h"
#include <deque>

namespace xfer::analysis {

/// Some bytes of an object. A null size reaches to its end.
struct Extent {
  Value Offset, Size;
};

class Heap {
public:
  static constexpr size_t MostCells = 256;
  /// Makes room in an object that has too many cells.
  void thinOut(Contents &Bytes);

  explicit Heap(Algebra &Values) : A(Values) {}

  Algebra &values() const { return A; }
  Object &operator[](ObjectId Id) {
    assert(Id < Table.size() && "no such object");
    return Table[Id];
  }
  ObjectId size() const { return Table.size(); }
  /// Gives \p New its address.
  ObjectId create(Object New);
  /// The start of the object, or of the one that the current iteration made.
  Target startOf(ObjectId Id) { return {Id, Table[Id].Base, A.Zero, A.One}; }

  Pointee resolve(const Memory &S, Value Pointer);
  /// Makes what is said of an object of a loop hold for one of its instances.
  Value forInstance(Value V, const Target &T);
  /// The instances of an object share its cells, each at offsets of its own.
  Value cellOffset(const Target &T);

  /// What \p S says of the object, which it need not have met.
  const Contents &view(const Memory &S, ObjectId Id);
  Contents &edit(Memory &S, ObjectId Id);
  /// Sets what the object holds in the states that have not met it.
  void startAs(ObjectId Id, Contents Start);

  /// Gives null where nothing was stored.
  Value read(const Memory &S, ObjectId Id, Value Offset, uint32_t Size,
             bool Pointer, FieldKey Key = 0);
  void write(Memory &S, ObjectId Id, Cell New);
  /// Copies \p Size bytes with their values.
  void move(Memory &S, const Target &To, const Target &From, uint32_t Size);
  enum class Loss { Numbers, Everything };
  /// Makes bytes unknown, or with \p ToZero zero.
  void havoc(Memory &S, const Target &T, Value Size, Loss Lost,
             bool ToZero = false);

  /// The same for unknown code. \p Kept gives what
  /// a cell of those bytes holds afterwards, or
  /// null if that is unknown.
  void havocExcept(Memory &S, const Target &T, Value Size, Loss Lost,
                   llvm::function_ref<Value(const Cell &)> Kept);

  /// Notes that a field was read. Such a field
  /// keeps its value through a havoc that spares
  /// it, even if no cell holds it.
  void noteRead(ObjectId Id, Cell Place, bool Pointer);
  /// The object and the cell from which a load
  /// took \p Read, or null.
  const std::pair<ObjectId, Cell> *sourceOf(Value Read) const {
    auto Known = Sources.find(Read);
    return Known == Sources.end() ? nullptr : &Known->second;
  }
  /// Notes that some path stores to this field.
  void noteStore(ObjectId Id, Value Offset) { Stored.insert({Id, Offset}); }
  /// Whether \p Read came from a field that some
  /// path stores to.
  bool isOverwritten(Value Read) const {
    const auto *Source = sourceOf(Read);
    return Source && Stored.contains({Source->first, Source->second.Offset});
  }

  bool areDisjoint(const Memory &S, Extent X, Extent Y);
  /// The values of its closed binders that bring
  /// \p Pattern to \p Offset.
  std::optional<Substitution> match(Value Pattern, Value Offset);
  /// From now on \p Binder stands for all of \p
  /// Values.
  void close(Value Binder, Range Values) { Closed[Binder] = Values; }

  /// The cells, other than fills, that may lie in
  /// the \p Size bytes at \p From.
  llvm::SmallVector<Cell> cellsIn(const Memory &S, const Target &From,
                                  Value Size);
  /// What the pointers in the \p Size bytes at \p
  /// From lead to, at any depth.
  llvm::SmallVector<Target> beyond(const Memory &S, const Target &From,
                                   Value Size);
  /// Visits the targets of \p Pointer, each before
  /// what lies beyond it.
  void forEachReachable(const Memory &S, Value Pointer,
                        llvm::function_ref<void(const Target &)> Visit);
  /// Whether any object that \p IsLive holds the
  /// address of \p Id.
  bool isReferenced(const Memory &S, ObjectId Id,
                    llvm::function_ref<bool(ObjectId)> IsLive);

private:
  void resolve(const Memory &S, Value Pointer, Value Guard, Pointee &Into);
  Contents initialContents(ObjectId Id);
  Value unwritten(Value Binding, Value Offset, bool Pointer);
  Value bindingOf(const Memory &S, ObjectId Id, Value Offset, uint32_t Size);
  llvm::SmallVector<Cell> readWithoutCell(const Memory &S, ObjectId Id);
  llvm::SmallVector<Value, 2> closedBindersIn(Value V);

  struct Read {
    Cell Place;
    bool Pointer;
  };

  Algebra &A;
  std::deque<Object> Table;
  llvm::DenseMap<const Atom *, ObjectId> SymbolicRegions;
  llvm::DenseMap<Value, Range> Closed;
  llvm::DenseMap<ObjectId, llvm::SmallVector<Read, 2>> Reads;
  /// Where each value of a default binding was
  /// first read.
  llvm::DenseMap<Value, std::pair<ObjectId, Cell>> Sources;
  llvm::DenseSet<std::pair<ObjectId, Value>> Stored;
  /// The contents of the objects as they are
  /// before anything is done to them.
  SharedMap<Contents> Initially;
};

} // namespace xfer::analysis

#endif
