// What memory holds at one point of one path, or of several that have met.
//
// Where paths meet, a value that differs becomes a choice on the condition that
// tells the paths apart. A later branch on that condition undoes the choice, so
// one flag may pick both an allocation and its release.

#ifndef XFER_CHECKS_ANALYSIS_SYMBOLIC_MEMORY_H
#define XFER_CHECKS_ANALYSIS_SYMBOLIC_MEMORY_H

#include "checks/analysis/link/FieldKey.h"
#include "checks/analysis/link/Site.h"
#include "checks/analysis/symbolic/Conditions.h"
#include "checks/analysis/symbolic/SharedMap.h"

namespace xfer::analysis {

using ObjectId = uint32_t;

/// What is true of an object on every path.
struct Object {
  enum class Kind : uint8_t {
    Local,
    Global,
    /// The analysis saw it allocated.
    Heap,
    /// A symbolic region: what an unknown pointer points to.
    Symbolic,
  };

  Kind Is;
  /// Its address. For an object of a loop, with the loop's own binders.
  Value Base = nullptr;
  /// The variable, or the function that allocated it.
  std::string_view Name;
  /// Where it is declared or allocated.
  const Site *Origin = nullptr;
  /// The size of a variable, or 0.
  uint64_t DeclaredSize = 0;
  /// The field that a symbolic region was loaded from, or a global's storage.
  FieldKey Key = 0;
  /// The `Entity::File` of the function that loaded it.
  uint64_t LoadedIn = 0;
  /// What a global is known to start as.
  bool StartsZeroed = false, IsConstant = false;
  Value StartsAs = nullptr;
  /// The program cannot load from it, so it has no contents worth tracking.
  bool IsOpaque = false;
  /// On some path, the analysis lost track of a pointer to it.
  bool Escaped = false;
};

/// One of the places that a pointer may point to.
struct Target {
  ObjectId Object;
  /// The address of this very instance of the object.
  Value Base;
  Value Offset;
  /// When it is this target. One, if the pointer has no other.
  Value Guard;
};

struct Pointee {
  llvm::SmallVector<Target, 2> Targets;
  bool MayBeNull = false;
  /// It may be something else, of which nothing is known.
  bool MayBeOther = false;

  const Target *only() const {
    return Targets.size() == 1 && !MayBeOther ? Targets.data() : nullptr;
  }
  /// Whether it has targets, and is sure to be one of them or null.
  bool isKnown() const { return !Targets.empty() && !MayBeOther; }
};

struct Cell {
  Value Offset;
  uint32_t Size;
  /// For a Fill, the default binding of its bytes.
  Value Content;
  bool Fill = false;
  /// The last store advanced it, as `i += n` does.
  bool Stepped = false;
  /// Its offset has a binder that stands for all its values, so the cell is a
  /// whole array: what `a[i] = f(i)` leaves behind.
  bool Family = false;
  /// The field that a pointer was stored as. No index leads into another one.
  FieldKey Key = 0;

  friend bool operator==(const Cell &, const Cell &) = default;
};

struct Contents {
  /// Oldest first.
  llvm::SmallVector<Cell, 1> Cells;
  /// The default bindings of the bytes that no cell covers, read as a number
  /// and as a pointer: undefined, zero, or an unknown that names those bytes.
  Value Numbers = nullptr, Pointers = nullptr;
  /// In bytes, or null.
  Value Size = nullptr;
};

struct Memory {
  explicit Memory(Algebra &Values) : Path(Values) {}

  SharedMap<Contents> Objects;
  Conditions Path;
};

} // namespace xfer::analysis

#endif
