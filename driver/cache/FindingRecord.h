// Writes findings, and what they are made of, into records and reads them back.

#ifndef XFER_DRIVER_CACHE_FINDINGRECORD_H
#define XFER_DRIVER_CACHE_FINDINGRECORD_H

#include "checks/Finding.h"
#include "driver/io/Record.h"
#include "driver/parse/Parser.h"
#include <tuple>

namespace xfer::driver {

/// Bindings rather than names, so that a new member cannot be forgotten: this
/// stops compiling.
template <typename T> auto membersOf(T &Value) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Finding>) {
    auto &[A, B, C, D, E, F, G, H, I, J] = Value;
    return std::tie(A, B, C, D, E, F, G, H, I, J);
  } else if constexpr (std::is_same_v<Plain, Pattern>) {
    auto &[A, B, C, D, E, F, G, H] = Value;
    return std::tie(A, B, C, D, E, F, G, H);
  } else if constexpr (std::is_same_v<Plain, FixRequest>) {
    auto &[A, B, C, D, E, F] = Value;
    return std::tie(A, B, C, D, E, F);
  } else if constexpr (std::is_same_v<Plain, Place>) {
    auto &[A, B, C, D, E] = Value;
    return std::tie(A, B, C, D, E);
  } else if constexpr (std::is_same_v<Plain, ParseError>) {
    auto &[A, B, C] = Value;
    return std::tie(A, B, C);
  } else {
    auto &[A, B] = Value;
    return std::tie(A, B);
  }
}

template <typename T> void writeValue(RecordWriter &Out, const T &Value) {
  if constexpr (std::is_scalar_v<T>) {
    Out.number(static_cast<uint64_t>(Value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    Out.text(Value);
  } else if constexpr (requires { Value.has_value(); }) {
    Out.number(Value.has_value());
    if (Value)
      writeValue(Out, *Value);
  } else if constexpr (requires { Value.size(); }) {
    Out.number(Value.size());
    for (const auto &Item : Value)
      writeValue(Out, Item);
  } else {
    std::apply([&](auto &...Member) { (writeValue(Out, Member), ...); },
               membersOf(Value));
  }
}

template <typename T> void readValue(RecordReader &In, T &Value) {
  if constexpr (std::is_scalar_v<T>) {
    Value = static_cast<T>(In.number());
  } else if constexpr (std::is_same_v<T, std::string>) {
    Value = In.text();
  } else if constexpr (requires { Value.has_value(); }) {
    if (In.number() != 0)
      readValue(In, Value.emplace());
  } else if constexpr (requires { Value.size(); }) {
    for (size_t Left = In.count(); Left != 0 && In.good(); --Left)
      readValue(In, Value.emplace_back());
  } else {
    std::apply([&](auto &...Member) { (readValue(In, Member), ...); },
               membersOf(Value));
  }
}

} // namespace xfer::driver

#endif
