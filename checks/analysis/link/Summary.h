// What a call may do, as far as that is known without following it.

#ifndef XFER_CHECKS_ANALYSIS_LINK_SUMMARY_H
#define XFER_CHECKS_ANALYSIS_LINK_SUMMARY_H

#include "checks/analysis/ir/Behavior.h"
#include "llvm/ADT/SparseBitVector.h"
#include <array>

namespace xfer::analysis {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// What a call may do to an object that it can reach.
enum class Use : uint16_t {
  None = 0,
  Reads = 1 << 0,
  /// These change the fields that `Summary::Stores` lists, and what is no
  /// field.
  WritesNumbers = 1 << 1,
  WritesPointers = 1 << 2,
  /// Its writes may hit any field.
  Overwrites = 1 << 3,
  /// It stores the object's address where that outlives the call.
  Keeps = 1 << 4,
  Releases = 1 << 5,
  /// It registers or unregisters the object.
  Registers = 1 << 6,
  /// It asks what kind of memory the object is.
  Inspects = 1 << 7,
  /// The object is an operand of a copy.
  Transfers = 1 << 8,
  /// It returns the object's address.
  Returns = 1 << 9,
  /// A library gets the object's address, and may keep it to itself.
  Lends = 1 << 10,
  /// It writes what is neither an integer nor a pointer.
  WritesUntracked = 1 << 11,
  LLVM_MARK_AS_BITMASK_ENUM(WritesUntracked)
};
constexpr unsigned UseBits = 12;

/// What a call may do, whatever it is given.
enum class Effect : uint16_t {
  None = 0,
  /// It holds an operation that the checks judge.
  Relevant = 1 << 0,
  /// It waits for work on a device, or orders it.
  Waits = 1 << 1,
  Launches = 1 << 2,
  ChangesDevice = 1 << 3,
  /// It runs code whose name says that it enables peer access.
  EnablesPeers = 1 << 4,
  /// It runs code outside the run, which may name any exported variable.
  RunsUnseenCode = 1 << 5,
  /// It may end any registration.
  Unregisters = 1 << 6,
  /// It may wake another thread, or wait for one.
  SignalsThreads = 1 << 7,
  /// It allocates or releases memory, or gives its caller a pointer.
  MovesPointers = 1 << 8,
  ReleasesHostMemory = 1 << 9,
  /// It does not always end the program or throw. It may still loop for ever.
  Returns = 1 << 10,
  Registers = 1 << 11,
  LLVM_MARK_AS_BITMASK_ENUM(Registers)
};

/// Whether \p Set has any of \p Wanted.
template <typename Bits> bool has(Bits Set, Bits Wanted) {
  return any(Set & Wanted);
}

/// A set of the objects that a function can reach. For each parameter, and for
/// the globals, it tells the object itself from all that lies beyond it.
using Reach = uint64_t;

/// The last of the parameters stands for those after it too.
constexpr unsigned ParameterRoots = 30, GlobalRoot = 30, Roots = 32;

enum class Depth : uint8_t { Itself, Beyond };

constexpr Reach reachOf(size_t Root, Depth How) {
  return Reach(1) << (Root + (How == Depth::Beyond ? Roots : 0));
}
constexpr size_t rootOf(size_t Parameter) {
  return std::min<size_t>(Parameter, ParameterRoots - 1);
}

struct Summary {
  /// By the bits of Use.
  std::array<Reach, UseBits> Objects{};
  Effect Effects = Effect::None;
  /// The fields and the globals that it stores to, and the globals that it
  /// names.
  llvm::SparseBitVector<> Stores, Globals;

  bool may(Effect Wanted) const { return has(Effects, Wanted); }
  Use useOf(Reach Which) const;
  Use useOf(size_t Parameter, Depth How) const {
    return useOf(reachOf(rootOf(Parameter), How));
  }
  /// The objects to which it does any of \p Uses.
  Reach objectsOf(Use Uses) const;
  void add(Use Uses, Reach Which);
  /// Returns whether that changed it.
  bool join(const Summary &Other);
};

} // namespace xfer::analysis

#endif
