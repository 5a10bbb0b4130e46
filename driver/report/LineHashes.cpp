// A line's hash is a polynomial of the first UTF-16 code units from its start
// on, blanks aside. A count after it tells equal hashes apart.

#include "driver/report/LineHashes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include <map>

using namespace llvm;

namespace xfer::driver {

constexpr size_t HashedUnits = 100;
constexpr uint64_t HashBase = 37;
constexpr UTF16 EndOfFile = 0xFFFF;

std::vector<std::string> lineHashes(StringRef Text) {
  SmallVector<UTF16> Written, Units;
  convertUTF8ToUTF16String(
      json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text), Written);
  std::vector<size_t> Starts = {0};
  UTF16 Previous = 0;
  for (UTF16 Unit : Written) {
    bool EndsLine = Unit == '\r' || (Unit == '\n' && Previous != '\r');
    Previous = Unit;
    if (EndsLine) {
      Units.push_back('\n');
      Starts.push_back(Units.size());
    } else if (Unit != ' ' && Unit != '\t' && Unit != '\n') {
      Units.push_back(Unit);
    }
  }
  Units.push_back(EndOfFile);
  Units.append(HashedUnits, 0);

  std::vector<std::string> Result;
  std::map<uint64_t, unsigned> Seen;
  for (size_t Start : Starts) {
    uint64_t Hash = 0;
    for (UTF16 Unit : ArrayRef(Units).slice(Start, HashedUnits))
      Hash = Hash * HashBase + Unit;
    Result.push_back(utohexstr(Hash, /*LowerCase=*/true) + ":" +
                     utostr(++Seen[Hash]));
  }
  return Result;
}

} // namespace xfer::driver
