// The settings of a pattern, and the words that name them in files and on
// command lines.

#ifndef XFER_PATTERNS_VOCABULARY_H
#define XFER_PATTERNS_VOCABULARY_H

#include <array>
#include <optional>
#include <string_view>

namespace xfer {

enum class Api { Runtime, Driver, Library };
enum class Direction { ToDevice, ToHost, DeviceToDevice };
enum class Memory { Pageable, Pinned, Registered, Managed, Device };
enum class CallStyle { Async, Blocking, DeviceWait };
/// Tells apart the patterns of one check.
enum class Variant { Plain, Rows, Threads, Handle, OtherStreams, InOrder };

constexpr auto words(Api) { return std::array{"runtime", "driver", "library"}; }
constexpr auto words(Direction) {
  return std::array{"to-device", "to-host", "device-to-device"};
}
constexpr auto words(Memory) {
  return std::array{"pageable", "pinned", "registered", "managed", "device"};
}
constexpr auto words(CallStyle) {
  return std::array{"async", "blocking", "wait"};
}

constexpr auto words(Variant) {
  return std::array{"plain",  "rows",          "threads",
                    "handle", "other-streams", "in-order"};
}

/// Works for any enumeration that has an overload of `words`.
template <typename Enum> const char *toWord(Enum Value) {
  return words(Value)[static_cast<size_t>(Value)];
}

template <typename Enum> std::optional<Enum> fromWord(std::string_view Word) {
  constexpr auto Words = words(Enum());
  for (size_t I = 0; I < Words.size(); ++I)
    if (Word == Words[I])
      return static_cast<Enum>(I);
  return std::nullopt;
}

} // namespace xfer

#endif
