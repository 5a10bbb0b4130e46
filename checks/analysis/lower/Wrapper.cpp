// Turns a configured wrapper into a row of the API table.

#include "checks/analysis/lower/Wrapper.h"
#include "checks/analysis/ir/Module.h"

namespace xfer::lower {

ir::Api Wrapper::toRow() const {
  using ir::Role;
  constexpr ir::Effect Effects[] = {
      ir::Effect::Allocate,   ir::Effect::Release, ir::Effect::Register,
      ir::Effect::Unregister, ir::Effect::Copy,    ir::Effect::Wait};
  ir::Api Row{.Does = Effects[static_cast<size_t>(Effect)],
              .Memory = Memory,
              .Way = Way};
  if (Effect == Kind::Copy && Stream)
    Row.Flags = ir::Async;
  // The config cannot say that an argument is a symbol.
  Row.Traits =
      ir::traitsOf(Name) & (ir::Trait::ToSymbol | ir::Trait::FromSymbol);
  auto Bind = [&](Role Is, std::optional<unsigned> Argument) {
    if (Argument)
      Row.Bindings.push_back({Is, *Argument, ""});
  };
  Bind(Effect == Kind::Allocate ? Role::Out : Role::Pointer, Pointer);
  Bind(Role::Size, Size);
  Bind(Role::To, Destination);
  Bind(Role::From, Source);
  Bind(Role::ToOffset, DestinationOffset);
  Bind(Role::FromOffset, SourceOffset);
  Bind(Role::Stream, Stream);
  return Row;
}

} // namespace xfer::lower
