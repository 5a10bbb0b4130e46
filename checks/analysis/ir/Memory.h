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
  /// Stream-ordered or pooled device memory.
  Pool,
  Stream,
  Event,
};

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
