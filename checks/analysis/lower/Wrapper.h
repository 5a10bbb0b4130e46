// A project's own allocator, release, copy or wait, as the config describes it.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_WRAPPER_H
#define XFER_CHECKS_ANALYSIS_LOWER_WRAPPER_H

#include "checks/analysis/ir/ApiTable.h"
#include <optional>
#include <string>

namespace xfer::lower {

/// One more row of the API table. It overrides the function's body and a
/// built-in row of the same name. Arguments count from 0, without `this`.
struct Wrapper {
  enum class Kind { Allocate, Release, Register, Unregister, Copy, Wait, Own };

  /// Qualified and without template arguments: `pool::Arena::take`.
  std::string Name;
  Kind Effect = Kind::Allocate;
  /// Allocate, Release: Malloc, Pinned, Managed, Device or Pool.
  Allocator Memory = Allocator::Unknown;
  /// Allocate: the out-parameter, or none if the pointer is returned.
  /// Release, Register, Unregister: the pointer.
  std::optional<unsigned> Pointer;
  /// In bytes. Own: an argument of the constructors.
  std::optional<unsigned> Size;
  /// Copy: its two sides.
  std::optional<unsigned> Destination, Source;
  /// Copy: the bytes that are added to them.
  std::optional<unsigned> DestinationOffset, SourceOffset;
  /// Copy: the stream, which makes it asynchronous. Wait: the stream, or none
  /// for the whole device.
  std::optional<unsigned> Stream;
  Direction Way = Direction::Inferred;

  /// Not for Own, which names the method that gives a class's buffer, and is a
  /// model of that class.
  ir::Api toRow() const;
};

} // namespace xfer::lower

#endif
