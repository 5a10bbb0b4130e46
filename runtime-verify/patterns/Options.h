// The command line that all pattern programs share.

#ifndef XFER_PATTERNS_OPTIONS_H
#define XFER_PATTERNS_OPTIONS_H

#include "Race.h"
#include "Status.h"
#include <vector>

namespace xfer {

struct Size {
  size_t Bytes;
  /// The pieces in one sample of a pattern that is a loop.
  size_t Pieces;
};

struct Options {
  Api Interface = Api::Runtime;
  Direction Way = Direction::ToDevice;
  Memory Kind = Memory::Pageable;
  CallStyle Call = CallStyle::Async;
  Variant Shape = Variant::Plain;
  Race Unordered;
  std::vector<Size> Sizes;
  /// Negative: every pair of GPUs.
  int Source = -1, Destination = -1;
  /// The time budget for each size.
  double Seconds = 2;
};

template <typename Enum> Enum parseWord(const std::string &Word) {
  if (std::optional<Enum> Value = fromWord<Enum>(Word))
    return *Value;
  fail("unknown value '" + Word + "'");
}

inline double parseNumber(const std::string &Word, double Least) {
  char *End = nullptr;
  double Number = std::strtod(Word.c_str(), &End);
  if (Word.empty() || *End || !(Number >= Least))
    fail("bad number '" + Word + "'");
  return Number;
}

/// `--pieces` applies to the `--bytes` that follow it.
inline Options parseOptions(int Argc, char **Argv) {
  Options O;
  size_t Pieces = 1;
  for (int I = 1; I < Argc; I += 2) {
    std::string Name = Argv[I], Value = I + 1 < Argc ? Argv[I + 1] : "";
    if (Name == "--api")
      O.Interface = parseWord<Api>(Value);
    else if (Name == "--direction")
      O.Way = parseWord<Direction>(Value);
    else if (Name == "--memory")
      O.Kind = parseWord<Memory>(Value);
    else if (Name == "--call")
      O.Call = parseWord<CallStyle>(Value);
    else if (Name == "--variant")
      O.Shape = parseWord<Variant>(Value);
    else if (Name == "--first")
      O.Unordered.First = parseWord<Operation>(Value);
    else if (Name == "--second")
      O.Unordered.Second = parseWord<Operation>(Value);
    else if (Name == "--first-stream")
      O.Unordered.FirstStream = parseWord<StreamKind>(Value);
    else if (Name == "--second-stream")
      O.Unordered.SecondStream = parseWord<StreamKind>(Value);
    else if (Name == "--bytes")
      O.Sizes.push_back({size_t(parseNumber(Value, 1)), Pieces});
    else if (Name == "--pieces")
      Pieces = parseNumber(Value, 1);
    else if (Name == "--source")
      O.Source = parseNumber(Value, 0);
    else if (Name == "--destination")
      O.Destination = parseNumber(Value, 0);
    else if (Name == "--seconds")
      O.Seconds = parseNumber(Value, 0);
    else
      fail("unknown option '" + Name + "'; Options.h lists them");
  }
  if (O.Sizes.empty())
    fail("give at least one --bytes");
  return O;
}

} // namespace xfer

#endif
