// What a function may do where its body is not followed.

#ifndef XFER_CHECKS_ANALYSIS_IR_BEHAVIOR_H
#define XFER_CHECKS_ANALYSIS_IR_BEHAVIOR_H

#include "llvm/ADT/BitmaskEnum.h"
#include <cstdint>

namespace xfer::ir {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// What a call may do besides read, write and keep its arguments. The lowering
/// sets these on every function and virtual call, from a library's model or as
/// a guess from the name. Only the linker knows which functions have a body, so
/// each bit says which callees it is meant for.
enum class Behavior : uint16_t {
  None = 0,

  // For any callee.

  /// It tells what kind of memory a pointer points to, so the caller may go on
  /// to register it.
  InspectsPointer = 1 << 0,
  /// It copies or moves its arguments into a standard container.
  Inserts = 1 << 1,
  /// It searches a set or a map for its last argument.
  LooksUp = 1 << 2,
  /// It starts a thread. The last two arguments are the thread's function and
  /// its argument, as for `pthread_create`.
  StartsThread = 1 << 3,

  // For a callee that has no body in the program.

  /// It moves elements, and the pointers in them, within a range.
  Reorders = 1 << 4,
  /// It may wait for work on a device.
  Waits = 1 << 5,
  /// It may register or unregister its arguments' memory.
  Registers = 1 << 6,
  /// It may change the current device, provided that it uses CUDA at all.
  ChangesDevice = 1 << 7,

  /// For a library function with no body: it may wake another thread, or wait
  /// for one. For device code: it may wait for a flag in memory.
  SignalsThreads = 1 << 8,
  /// For the user's function with no body: it may enable peer access.
  EnablesPeer = 1 << 9,

  /// For a library function: no model knows its library, so the memory that it
  /// gives may be of any kind.
  Unmodelled = 1 << 10,

  /// For a function of the C library: it keeps no address once it returns.
  KeepsNothing = 1 << 11,

  LLVM_MARK_AS_BITMASK_ENUM(KeepsNothing)
};

} // namespace xfer::ir

#endif
