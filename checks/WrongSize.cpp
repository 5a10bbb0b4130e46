// xfer-wrong-size: a size that does not suit its buffer.

#include "checks/Checks.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// " (16 bytes against 4)" or " (by a factor of 4)", as far as that is known.
static std::string comparison(const WrongSize &W) {
  if (W.Actual.Exactly && W.Limit.Exactly)
    return " (" + utostr(*W.Actual.Exactly) + " bytes against " +
           utostr(*W.Limit.Exactly) + ")";
  return W.Ratio > 1 ? " (by a factor of " + itostr(W.Ratio) + ")" : "";
}

static std::string message(const WrongSize &W, const std::string &Side) {
  std::string Name = quoted(W.At.Name);
  switch (W.Is) {
  case WrongSize::Kind::ExceedsPitch:
    return "the width of " + Name + " exceeds the pitch of " + Side +
           comparison(W) + ", so the call fails";
  case WrongSize::Kind::PassesEnd:
    return Name + " passes the end of " + Side + comparison(W) +
           ", so it fails or touches other memory";
  case WrongSize::Kind::CountsElements:
    break;
  }
  return Name +
         " is given a count of elements where bytes are due, so it "
         "covers only part of " +
         Side + comparison(W);
}

static StringRef advice(const WrongSize &W) {
  switch (W.Is) {
  case WrongSize::Kind::ExceedsPitch:
    return "give the width and each pitch in bytes, and in the right order";
  case WrongSize::Kind::PassesEnd:
    return "compute the size in bytes once, for the allocation and this call";
  case WrongSize::Kind::CountsElements:
    break;
  }
  return "multiply the count by the size of an element";
}

void checkWrongSize(const Facts &Program, const Settings &, Findings &Out) {
  for (const WrongSize *W : Program.all(&Records::WrongSizes)) {
    std::string Side = W->IsDestination ? "its destination" : "its source";
    Warning &Said = Out.warn(W->At, message(*W, Side))
                        .note(W->Width, "the width is given here")
                        .size(W->Actual)
                        .wrongResult()
                        .advise(advice(*W));
    if (W->Memory.Origin)
      Said.origin(W->Memory, Side)
          .standOn(statementBeside(W->At.Where, W->Memory.Origin));
  }
}

} // namespace xfer
