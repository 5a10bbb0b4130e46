// The kinds of memory and of copies, which every stage shares.

#ifndef XFER_CHECKS_ANALYSIS_IR_MEMORY_H
#define XFER_CHECKS_ANALYSIS_IR_MEMORY_H

#include <cstdint>

namespace xfer {

/// Where a buffer comes from, which also decides what must release it.
enum class Allocator : uint8_t {
  Unknown,
  Stack,
  Static,
  Malloc,
  New,
  NewArray,
  /// A standard container, string or smart pointer with the stock allocator.
  Container,
  AnonymousMap,
  /// A mapped file, or any mapping whose pages are already faulted in.
  FileMap,
  Pinned,
  Managed,
  Device,
  Array,
  MipmappedArray,
  /// What `cuMemCreate` gives, which has no address until it is mapped.
  Physical,
  /// A library's handle or plan, which holds device memory.
  Handle,
  /// Another process's device memory.
  Imported,
  /// Device memory from a stream-ordered or a caching allocator.
  Pool,
  /// The same for pinned memory, for managed memory, and for any of the three.
  HostPool,
  ManagedPool,
  UnknownPool,
  /// Such an allocator itself.
  MemoryPool,
  Stream,
  Event,
};

/// Whether CUDA has no part in it.
constexpr bool isPlainHostMemory(Allocator Memory) {
  return Memory < Allocator::Pinned;
}
/// Whether the driver is asked for each allocation, which is slow.
constexpr bool isFromDriver(Allocator Memory) {
  return Memory >= Allocator::Pinned && Memory <= Allocator::Handle;
}
constexpr bool isPooled(Allocator Memory) {
  return Memory >= Allocator::Pool && Memory <= Allocator::UnknownPool;
}

/// The stated direction of a copy, numbered like `cudaMemcpyKind`.
enum class Direction : uint8_t {
  HostToHost,
  HostToDevice,
  DeviceToHost,
  DeviceToDevice,
  Inferred,
};

} // namespace xfer

#endif
