// xfer-wrong-direction: a copy kind that contradicts its pointers.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// In the order of Direction, whose low bit says that the destination is on the
/// device, and whose next bit that the source is.
constexpr StringLiteral Kinds[] = {
    "cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
    "cudaMemcpyDeviceToDevice", "cudaMemcpyDefault"};
constexpr StringLiteral Ways[] = {"host to host", "host to device",
                                  "device to host", "device to device"};

/// The device can reach pinned and managed memory, so those fit either side.
static bool contradicts(const Buffer &Side, bool SaidOnDevice) {
  return Side.Lives == (SaidOnDevice ? Residence::Pageable : Residence::Device);
}

static Direction rightWay(const Copy &C) {
  auto IsKnown = [](const Buffer &Side) {
    return Side.isOnHost() || Side.Lives == Residence::Device;
  };
  if (!IsKnown(C.To) || !IsKnown(C.From))
    return Direction::Inferred;
  return static_cast<Direction>(!C.To.isOnHost() + 2 * !C.From.isOnHost());
}

/// Memory that fits either side may be meant to serve as both.
static bool crossesOntoItself(const Copy &C) {
  return C.OntoItself && C.Stated == C.Way && C.crossesBus() &&
         C.To.Lives == Residence::Unknown &&
         C.To.Unknown.Why == Ignorance::Kind::Field;
}

void checkWrongDirection(const Facts &Program, const Settings &,
                         Findings &Out) {
  for (const Copy *C : Program.all(&Records::Copies)) {
    auto Stated =
        static_cast<unsigned>(C->Stated.value_or(Direction::Inferred));
    // A symbol is named by the address of its stand-in on the host.
    bool BadTarget = !ir::hasTrait(C->At.Name, ir::Trait::ToSymbol) &&
                     contradicts(C->To, Stated & 1);
    bool BadSource = !ir::hasTrait(C->At.Name, ir::Trait::FromSymbol) &&
                     contradicts(C->From, Stated & 2);
    if (crossesOntoItself(*C)) {
      Out.warn(C->At, "this copy is declared as " + Ways[Stated] +
                          ", but its source and its destination are the same "
                          "buffer, so it fails or moves nothing")
          .copy(*C)
          .wrongResult()
          .advise("pass the host's buffer for one side, and the device's for "
                  "the other");
      continue;
    }
    if (Stated >= std::size(Ways) || (!BadTarget && !BadSource)) {
      Out.approve(C->At);
      continue;
    }

    const Buffer &Culprit = BadTarget ? C->To : C->From;
    Direction Right = rightWay(*C);
    bool TakesKind = ir::hasTrait(C->At.Name, ir::Trait::TakesKind);
    Warning &W =
        Out.warn(C->At, "this copy is declared as " + Ways[Stated] +
                            ", but its " +
                            (BadTarget ? "destination" : "source") + " is " +
                            (Culprit.isOnHost() ? "host" : "device") +
                            " memory, so it fails or its result is undefined")
            .copy(*C)
            .wrongResult()
            .advise(TakesKind
                        ? "pass " + Kinds[static_cast<size_t>(Right)] +
                              ", unless it is the pointers that are wrong"
                        : Twine("check the order of the pointers, and "
                                "use the copy that fits where they live"));
    if (BadTarget || C->To.Origin)
      W.origin(C->To, "the destination");
    if (BadSource || C->From.Origin)
      W.origin(C->From, "the source");
    if (TakesKind && Right != Direction::Inferred)
      W.requestFix(
          FixRequest{.What = FixRequest::Kind::CorrectCopyKind,
                     .Subject = C->At.Where->place(),
                     .Replacement = Kinds[static_cast<size_t>(Right)].str()});
  }
}

} // namespace xfer
