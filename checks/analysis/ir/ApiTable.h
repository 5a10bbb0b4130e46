// The API table: what each function of CUDA and the C library does. The rows
// are in Apis.def. Ask here about a call, and do not parse its name.

#ifndef XFER_CHECKS_ANALYSIS_IR_APITABLE_H
#define XFER_CHECKS_ANALYSIS_IR_APITABLE_H

#include "checks/analysis/ir/Module.h"
#include "llvm/ADT/BitmaskEnum.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include <optional>

namespace xfer::ir {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

enum class ApiFamily : uint8_t {
  Runtime,
  Driver,
  /// Everything else: cuBLAS, Thrust, the C library, a configured wrapper.
  Library,
};

/// What a call is lowered to.
enum class Effect : uint8_t {
  /// Nothing that the analysis tracks, beyond what the roles say.
  Nothing,
  Allocate,
  Reallocate,
  /// `mmap`.
  Map,
  Advise,
  /// Makes a memory pool, or gives a device's own.
  CreatePool,
  /// Opens another process's memory, and peer access to its device.
  Import,
  /// Maps physical memory, which is `value`, or with none unmaps it.
  MapPhysical,
  Release,
  Register,
  Unregister,
  Copy,
  /// Fills device memory, as `cudaMemset` does.
  Set,
  /// Queues other work; with no stream, on one that is not known.
  Enqueue,
  /// Queues a call of `kernel` on the host, with `pointer` as its last
  /// argument.
  Callback,
  /// Gives the buffer that the handle `pointer` owns.
  GetBuffer,
  /// Sets or gets the stream of a library's handle.
  SetStream,
  GetStream,
  /// For an event, a stream or the device; or with `pointer`, for the streams
  /// of that context, which are not known.
  Wait,
  Query,
  RecordEvent,
  /// With no event, it may wait for any work.
  AwaitEvent,
  BeginCapture,
  EndCapture,
  AskCapture,
  SetDevice,
  GetDevice,
  GetContext,
  RetainContext,
  CreateContext,
  /// Waits for the context's work, and ends its registrations.
  DestroyContext,
  EnablePeer,
  CanAccessPeer,
  /// Asks what kind of memory `pointer` leads to. `other` receives the answer,
  /// or with `value` the driver's attribute of that number.
  Inspect,
  /// The host reads `from` and writes `to`.
  Access,
  /// The host fills `to` with `value`.
  Fill,
  /// Only the row's mark.
  Mark,
  /// Asks for the attribute `value` of a device.
  AskDevice,
  /// Returns `value`.
  Identity,
  /// Returns a struct whose members are the arguments.
  Assemble,
  Minimum,
  Maximum,
  ThreadNumber,
};

/// Facts about a function. Some follow from a row's effect and roles, and the
/// row lists the others.
enum class Trait : uint16_t {
  None = 0,
  /// The host may wait in it for earlier work on the device.
  Blocks = 1 << 0,
  /// It is a stream-ordered form, and may use its buffers after it returns.
  Async = 1 << 1,
  /// It leaves work for the device: it is async, a launch, a fill or a
  /// callback.
  QueuesWork = 1 << 2,
  /// It launches a kernel, a graph or a host function.
  Launches = 1 << 3,
  TakesStream = 1 << 4,
  /// It takes a `cudaMemcpyKind`, as an argument or in a descriptor.
  TakesKind = 1 << 5,
  /// Its device arguments are each a `CUcontext`.
  TakesContexts = 1 << 6,
  /// The destination, or the source, is a variable on the device. It is named
  /// by the address of its shadow on the host.
  ToSymbol = 1 << 7,
  FromSymbol = 1 << 8,
  /// It allocates, releases or copies a CUDA array.
  CudaArray = 1 << 9,
  /// It may make another device current.
  ChangesDevice = 1 << 10,
  /// It destroys a context, and all memory and registrations in it.
  ResetsContext = 1 << 11,
  /// It only allocates, creates, registers or reports an error.
  SetsUp = 1 << 12,
  /// It returns an `int` that is 0 on success.
  ReturnsErrno = 1 << 13,
  LLVM_MARK_AS_BITMASK_ENUM(ReturnsErrno)
};

/// What an argument is to its function.
enum class Role : uint8_t {
  /// Receives the result.
  Out,
  Pointer,
  /// Several sizes multiply.
  Size,
  To,
  From,
  /// The driver's descriptors have a host address too, and a memory type that
  /// picks one of the two.
  ToHost,
  FromHost,
  ToType,
  FromType,
  /// In bytes, from the start of a symbol.
  ToOffset,
  FromOffset,
  ToPitch,
  FromPitch,
  /// The `cudaMemcpyKind`.
  Way,
  /// The `cudaMemcpySrcAccessOrder`.
  Order,
  /// The type of a `cudaMemLocation`, and a `cudaMemAllocationType`.
  Location,
  Kind,
  Pool,
  Kernel,
  /// It and those after it are the kernel's.
  Arguments,
  Stream,
  Event,
  /// Contexts, if the function has Trait::TakesContexts.
  ToDevice,
  FromDevice,
  Device,
  Flags,
  Value,
  /// If it is not null, the sizes count its elements and not bytes.
  Array,
  /// CUDA may read, write and keep all that it reaches.
  Escapes,
  /// Receives a value that the analysis does not track.
  Other,
};

struct Binding {
  static constexpr unsigned LastArgument = ~0U;

  Role Is;
  /// Counts from 0, without `this`.
  unsigned Argument;
  /// Empty for the argument itself; else what it points to: `*` for any
  /// element, or a member such as `extent.width`.
  llvm::StringRef Path;
};

struct Api {
  Effect Does = Effect::Nothing;
  Allocator Memory = Allocator::Unknown;
  /// The direction of a copy, unless the caller passes a kind.
  Direction Way = Direction::Inferred;
  /// The ir::Flag bits of the instruction that it is lowered to.
  uint16_t Flags = 0;
  /// What the call shows beside its effect, of its `pointer` or `value`.
  Mark Marks = Mark::None;
  Trait Traits = Trait::None;
  /// The function that releases what this one allocates, or empty.
  llvm::StringRef ReleasedBy;
  /// The async form of a blocking function, or the reverse; empty if there is
  /// none. The async form takes the same arguments, and then a stream.
  llvm::StringRef Twin;
  /// A stream or a pool is found by its type, and needs no binding.
  llvm::SmallVector<Binding, 4> Bindings;

  /// Whether it has any of \p Wanted.
  bool has(Trait Wanted) const { return any(Traits & Wanted); }
  /// The index of the first argument that itself has this role.
  std::optional<unsigned> argumentFor(Role Wanted) const;
};

/// \p Name without the prefix and the suffixes that compilers and CUDA's
/// headers add: `cuMemAlloc` for `cuMemAlloc_v2`. Instructions hold plain
/// names, and the functions below take them.
llvm::StringRef plainName(llvm::StringRef Name);

/// All rows, by qualified name.
const llvm::StringMap<Api> &apiTable();
/// Null for a function that has no row, as a configured wrapper has none.
const Api *findApi(llvm::StringRef Name);

ApiFamily familyOf(llvm::StringRef Name);
/// `runtime`, `driver` or `library`.
llvm::StringRef spelling(ApiFamily Family);
inline bool isCudaApi(llvm::StringRef Name) {
  return familyOf(Name) != ApiFamily::Library;
}

/// The traits of the function's row or, if it has none, those that its name
/// has by CUDA's naming convention.
Trait traitsOf(llvm::StringRef Name);
inline bool hasTrait(llvm::StringRef Name, Trait Wanted) {
  return any(traitsOf(Name) & Wanted);
}

} // namespace xfer::ir

#endif
