// Runs addr2line and reads its answers.

#include "runtime-verify/trace/Symbolizer.h"
#include "runtime-verify/io/Error.h"
#include "runtime-verify/io/Text.h"
#include <charconv>

using namespace xfer;

void xfer::checkSymbolizer() {
  if (!findProgram("addr2line"))
    throw Error(
        "no addr2line, which maps calls to source lines; install binutils");
}

/// `Place` is "FILE:LINE", perhaps with a discriminator behind it, and with
/// question marks for what is not known.
static Frame parseFrame(const std::string &Function, const std::string &Place) {
  Frame Result{.Function = Function == "??" ? "" : Function};
  size_t Colon = Place.rfind(':');
  std::from_chars(Place.data() + Colon + 1, Place.data() + Place.size(),
                  Result.Line);
  if (Result.Line)
    Result.File = Place.substr(0, Colon);
  return Result;
}

static void symbolizeBatch(const std::string &Module,
                           FramesByAddress::iterator First,
                           FramesByAddress::iterator Last) {
  Command Line{"addr2line", "--addresses", "--functions",
               "--inlines", "--demangle",  "--exe=" + Module};
  for (auto It = First; It != Last; ++It) {
    // A return address belongs to whatever follows the call.
    char Hex[16];
    Line.emplace_back(Hex,
                      std::to_chars(Hex, std::end(Hex), It->first - 1, 16).ptr);
  }
  Captured Answer = capture(Line, /*LimitSeconds=*/600);
  if (!Answer.End.succeeded())
    throw Error("addr2line " + Answer.End.describe() + " on '" + Module +
                "': " + join(split(Answer.Errors, '\n'), "; "));

  std::vector<std::string> Lines = split(Answer.Output, '\n');
  size_t I = 0;
  for (auto It = First; It != Last; ++It)
    for (++I; I + 1 < Lines.size() && !Lines[I].starts_with("0x"); I += 2)
      It->second.push_back(parseFrame(Lines[I], Lines[I + 1]));
}

void xfer::symbolize(const std::string &Module, FramesByAddress &Addresses) {
  // Keeps the command line within the system's limit.
  constexpr size_t BatchSize = 4096;
  auto First = Addresses.begin();
  for (size_t Left = Addresses.size(); Left;) {
    size_t Count = std::min(Left, BatchSize);
    auto Last = std::next(First, Count);
    symbolizeBatch(Module, First, Last);
    First = Last;
    Left -= Count;
  }
}
