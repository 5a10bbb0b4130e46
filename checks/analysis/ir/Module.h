// The transfer IR: what one translation unit does with memory, as a small
// control-flow graph per function. It holds nothing of Clang's.

#ifndef XFER_CHECKS_ANALYSIS_IR_MODULE_H
#define XFER_CHECKS_ANALYSIS_IR_MODULE_H

#include "checks/analysis/ir/Behavior.h"
#include "checks/analysis/ir/Memory.h"
#include "checks/analysis/ir/Place.h"
#include "checks/analysis/ir/Polynomial.h"
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace xfer::ir {

/// Indices into a module's tables. Entry 0 of both is empty and means "none".
using StringId = uint32_t;
using SpanId = uint32_t;

/// A Place whose file is named through the string table.
struct Span {
  StringId File = 0;
  uint32_t Line = 0, Column = 0, EndLine = 0, EndColumn = 0;
};

enum class Op : uint8_t {
#define OP(Name, Spelling, Operands) Name,
#include "checks/analysis/ir/Opcodes.def"
};

constexpr size_t fewestOperands(Op Code) {
  constexpr uint8_t Counts[] = {
#define OP(Name, Spelling, Operands) Operands,
#include "checks/analysis/ir/Opcodes.def"
  };
  return Counts[static_cast<size_t>(Code)];
}

enum class Mark : uint8_t {
#define MARK(Name, Spelling) Name,
#include "checks/analysis/ir/Marks.def"
};

struct Operand {
  enum class Kind : uint8_t {
    None,
    /// A number of which nothing is known, such as any floating-point value.
    Unknown,
    Constant,
    /// A parameter, or the result of an instruction.
    Temp,
    /// The address of a local variable.
    Slot,
    /// The address of a global variable or a function.
    Symbol,
    Block,
  };

  Kind Is = Kind::None;
  /// For an argument of a callee with no body: whether the callee can only read
  /// through it, and how many bytes it can reach (0 for any number).
  /// For a side of a copy or a fill, `Extent` is the size of the elements that
  /// it points to before any cast.
  bool ReadOnly = false;
  /// The same: it is an object of a class that holds nothing but numbers.
  bool IsPlainData = false;
  uint32_t Extent = 0;
  int64_t Value = 0;

  static Operand none() { return {}; }
  static Operand unknown() { return {.Is = Kind::Unknown}; }
  static Operand constant(int64_t Number) {
    return {.Is = Kind::Constant, .Value = Number};
  }
  bool isConstant() const { return Is == Kind::Constant; }
  explicit operator bool() const { return Is != Kind::None; }
};

/// The bits of Instruction::Flags.
enum Flag : uint16_t {
  /// Unknown, Load, Store, Call: the value is a pointer. Field, Access, Copy:
  /// the
  /// bytes may hold one.
  Pointer = 1 << 0,
  /// Store: it advances the old value, as `i += n` does.
  Steps = 1 << 1,
  /// Access: it reads.
  Reads = 1 << 2,
  /// Access: it writes. Allocate, Resize: the pages are written.
  /// Call: the first argument receives the result.
  /// Launch: it writes through each argument that is not read-only.
  Writes = 1 << 3,
  /// Access, Allocate: the bytes become zero.
  Zeroes = 1 << 4,
  /// Copy, Fill, Allocate, Release: it is the stream-ordered form.
  Async = 1 << 5,
  /// Copy, Fill, Allocate: its bytes are not contiguous.
  Strided = 1 << 6,
  /// Access: it faults the pages in, and changes no integer or pointer.
  Touches = 1 << 7,
  /// Load: if the program has threads, another may have changed the value.
  Contended = 1 << 8,
  /// Allocate, Release: temporary memory of a library's algorithm, which the
  /// user never sees.
  Scratch = 1 << 9,
  /// Wait: the call may wait, or may not. Access, in device code: it is
  /// inferred from the type of a parameter.
  Maybe = 1 << 10,
  /// Copy: it is put into a graph. Launch: it runs a graph.
  Deferred = 1 << 11,
  /// Access: the callee takes device memory too, as MPI does.
  AnySpace = 1 << 12,
  /// Access, in device code: it is an atomic update.
  Atomic = 1 << 13,
  /// Access, in device code: it is not known where it begins.
  Shifted = 1 << 14,
  /// Copy, Fill: its size is a constant that is written with no `sizeof`.
  Bare = 1 << 15,
};

constexpr uint32_t NoResult = UINT32_MAX;

struct Instruction {
  Op Code = Op::Stop;
  /// Allocate, Release, Describe, EnablePeer: the kind of memory.
  Allocator Memory = Allocator::Unknown;
  Mark Marks = Mark::None;
  uint16_t Flags = 0;
  /// Method: what the method may do if the object's class is not known.
  Behavior May = Behavior::None;
  /// The temp that it defines.
  uint32_t Result = NoResult;
  /// The API function, field or method.
  StringId Name = 0;
  /// Where the user wrote it. For a call in the body of one of the user's
  /// macros, `Where` is the use of the macro and `InMacro` the call.
  SpanId Where = 0, InMacro = 0;
  std::vector<Operand> Operands;

  bool has(Flag Bit) const { return (Flags & Bit) != 0; }
  bool may(Behavior Bit) const { return any(May & Bit); }
  /// Where the last instruction of a block leads, if all CUDA calls succeed.
  std::span<const Operand> targets() const {
    std::span All(Operands);
    if (Code == Op::Jump)
      return All.first(1);
    return Code == Op::Branch ? All.subspan(1) : All.first(0);
  }
};

// The operands of some operations. Those that are `none` at the end may be left
// out.

enum AllocateOperand {
  AllocateSize,
  /// Those of a stream, or the Allocator of what a pool gives.
  AllocateFlags,
  /// The first of these that it has tells its device. With none, that is the
  /// current one.
  AllocateDevice,
  AllocatePool,
  AllocateStream,
};

enum CopyOperand {
  CopyTo,
  CopyFrom,
  CopySize,
  CopyWay,
  CopyStream,
  CopyToDevice,
  CopyFromDevice,
  /// For rows, in bytes.
  CopyWidth,
  CopyToPitch,
  CopyFromPitch,
  /// A `cudaMemcpySrcAccessOrder`.
  CopyOrder,
};
constexpr size_t MostNamedOperands = CopyOrder + 1;

enum FillOperand { FillAddress, FillSize, FillStream, FillPitch, FillWidth };
/// An argument that is no integer and holds no pointer is `none`.
enum LaunchOperand { LaunchStream, LaunchKernel, LaunchArguments };

struct Block {
  std::vector<Instruction> Instructions;
};

/// Blocks stand in source order, so a loop is a run of them, and the only edges
/// that lead backwards go to the header of a loop around them.
struct Loop {
  /// The blocks of the test are [Header, Body), and the others [Body, End).
  uint32_t Header = 0, Body = 0, End = 0;
  /// The variables that live for one iteration.
  uint32_t FirstSlot = 0, EndSlot = 0;
  /// A `for` loop.
  bool Counted = false;
  /// None for a loop that the user did not write.
  SpanId Where = 0;
};

struct Slot {
  StringId Name = 0;
  SpanId Where = 0;
  /// 0 if it is not known.
  uint64_t Size = 0;
};

/// Objects travel by address. The arguments of a call are the place for a
/// returned object, then `this`, then the parameters.
struct Function {
  /// The function's own symbol, or a constant variable that it initialises.
  uint32_t Symbol = 0;
  /// For each parameter, whether it is a pointer. They are the first temps.
  std::vector<uint8_t> Parameters;
  uint32_t Temps = 0;
  std::vector<Slot> Slots;
  std::vector<Block> Blocks;
  /// Ordered by header. No two share one.
  std::vector<Loop> Loops;
};

struct Method {
  StringId Name = 0;
  uint32_t Symbol = 0;
};

/// The names of the placeholders for library code: one that signals threads,
/// one that reorders elements, and one with no Behavior.
constexpr std::string_view AtomicCode = "<atomic>",
                           ReorderingCode = "<reorder>",
                           PlainCode = "<library>";

/// What device code does through one of its pointer parameters.
struct ParameterUse {
  uint32_t Parameter = 0;
  /// Those of an access; or with a callee, what is added to that one's.
  uint16_t Flags = 0;
  /// The symbol of the device code to which it is passed on.
  std::optional<uint32_t> Callee;
  uint32_t CalleeParameter = 0;
  /// The bytes from the pointer to where the first thread makes the access.
  Polynomial Offset;
  /// A parameter that must not be zero for it to happen.
  std::optional<uint32_t> Switch;

  friend bool operator==(const ParameterUse &, const ParameterUse &) = default;
};

struct Symbol {
  enum class Kind : uint8_t {
    Function,
    /// A function from a system header.
    LibraryFunction,
    /// A library function that may queue or await work on a device.
    GpuLibraryFunction,
    /// The function that initialises the module's globals.
    Initializer,
    Variable,
    /// The virtual methods of a class. If it is not defined, it only names the
    /// static class of a virtual call.
    ClassTable,
    /// A kernel or a device function, or a template of either.
    DeviceCode,
  };

  Kind Is = Kind::Function;
  /// The mangled name, or none if it has internal linkage.
  StringId LinkName = 0;
  /// The qualified name, for messages.
  StringId Name = 0;
  SpanId Where = 0;
  bool Defined = false;
  /// Several modules of one program may define it, as with `inline`.
  bool Shared = false;
  /// For a function: what it may do where its body is not followed.
  Behavior May = Behavior::None;
  /// For a variable: Static, Device or Managed.
  Allocator Memory = Allocator::Unknown;
  uint64_t Size = 0;
  /// The initial value of an integer variable.
  std::optional<int64_t> Initial;
  /// For a class table: its methods, and the names of the classes whose virtual
  /// calls may find them, which are its own and its bases'.
  std::vector<Method> Methods;
  std::vector<StringId> Classes;
  /// For device code.
  std::vector<ParameterUse> Uses;
  /// For a kernel: the pointer parameters that it never writes through.
  std::vector<uint32_t> OnlyRead;

  bool may(Behavior Bit) const { return any(May & Bit); }
};

struct Module {
  std::string MainFile;
  /// Stream 0 is the thread's own default stream, not the legacy one.
  bool PerThreadStream = false;
  std::vector<std::string> Strings{std::string()};
  std::vector<Span> Spans{Span()};
  std::vector<Symbol> Symbols;
  std::vector<Function> Functions;

  Place place(SpanId Id) const {
    const Span &S = Spans[Id];
    return {Strings[S.File], S.Line, S.Column, S.EndLine, S.EndColumn};
  }
};

} // namespace xfer::ir

#endif
