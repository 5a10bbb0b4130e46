// Formats quantities, escapes text, splits and joins.

#include "runtime-verify/io/Text.h"
#include <algorithm>
#include <cmath>
#include <cstdio>

using namespace xfer;

std::string xfer::formatNumber(double Value) {
  double Size = std::abs(Value);
  int Decimals = Size >= 99.95 ? 0 : Size >= 9.995 ? 1 : 2;
  char Text[32];
  std::snprintf(Text, sizeof(Text), "%.*f", Decimals, Value);
  return Text;
}

std::string xfer::formatBytes(uint64_t Bytes) {
  const char *Units[] = {" B", " KiB", " MiB", " GiB", " TiB"};
  size_t Unit = 0;
  uint64_t Scale = 1;
  for (; Unit + 1 < std::size(Units) && Bytes / Scale >= 1024; ++Unit)
    Scale *= 1024;
  if (Bytes % Scale == 0)
    return std::to_string(Bytes / Scale) + Units[Unit];
  return formatNumber(double(Bytes) / double(Scale)) + Units[Unit];
}

std::string xfer::formatSeconds(double Seconds) {
  if (std::abs(Seconds) >= 0.9995)
    return formatNumber(Seconds) + " s";
  if (std::abs(Seconds) >= 0.9995e-3)
    return formatNumber(Seconds * 1e3) + " ms";
  return formatNumber(Seconds * 1e6) + " µs";
}

std::string xfer::formatPercent(double Share) {
  return formatNumber(Share * 100) + "%";
}

std::string xfer::formatCount(uint64_t Count, std::string_view Noun) {
  return std::to_string(Count) + " " + std::string(Noun) +
         (Count == 1 ? "" : "s");
}

/// The length of the first character if it may be shown, else 0.
static size_t printableLength(std::string_view Text) {
  unsigned char Lead = Text[0];
  if (Lead < 0x80)
    return Lead >= 0x20 && Lead != 0x7f;
  size_t Length = Lead >= 0xf0 ? 4 : Lead >= 0xe0 ? 3 : 2;
  if (Lead < 0xc2 || Lead > 0xf4 || Text.size() < Length)
    return 0;
  char32_t Code = Lead & (0x7f >> Length);
  for (unsigned char Next : Text.substr(1, Length - 1)) {
    if ((Next & 0xc0) != 0x80)
      return 0;
    Code = Code << 6 | (Next & 0x3f);
  }
  // Anything lower is an overlong form or, for two bytes, a C1 control.
  constexpr char32_t Least[] = {0, 0, 0xa0, 0x800, 0x10000};
  auto Within = [Code](char32_t First, char32_t Last) {
    return Code >= First && Code <= Last;
  };
  bool Reorders = Within(0x202a, 0x202e) || Within(0x2066, 0x2069);
  bool Valid = Within(Least[Length], 0x10ffff) && !Within(0xd800, 0xdfff);
  return Valid && !Reorders ? Length : 0;
}

std::string xfer::printable(std::string_view Text) {
  std::string Result;
  while (!Text.empty()) {
    size_t Length = printableLength(Text);
    if (Length) {
      Result += Text.substr(0, Length);
    } else {
      char Escape[5];
      std::snprintf(Escape, sizeof(Escape), "\\x%02x", Text[0] & 0xff);
      Result += Escape;
    }
    Text.remove_prefix(std::max<size_t>(Length, 1));
  }
  return Result;
}

std::vector<std::string> xfer::split(std::string_view Text, char Separator) {
  std::vector<std::string> Parts;
  while (!Text.empty()) {
    size_t End = std::min(Text.find(Separator), Text.size());
    Parts.emplace_back(Text.substr(0, End));
    Text.remove_prefix(std::min(End + 1, Text.size()));
  }
  return Parts;
}

std::string xfer::join(const std::vector<std::string> &Parts,
                       std::string_view Separator) {
  std::string Result;
  for (const std::string &Part : Parts) {
    if (&Part != &Parts.front())
      Result += Separator;
    Result += Part;
  }
  return Result;
}
