// Chooses the statement that pays in each context and the changes that would
// end that, and adds the notes on the calls between there and the evidence.

#include "checks/Findings.h"
#include "checks/Wording.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace llvm;

namespace xfer {

using analysis::Site;

Warning &Findings::warn(const analysis::Call &Flagged, const Twine &Message) {
  return Warnings.emplace_back(Work, Flagged, Message);
}

/// Template instances, and a header in several files, have one place.
static auto positionOf(const Site *At) {
  const ir::Span &Span = At->unit().Spans[At->Span];
  return std::tuple(StringRef(At->unit().Strings[Span.File]), Span.Line,
                    Span.Column);
}
using Position = decltype(positionOf(nullptr));

namespace {

/// The ways by which calls that are used well are reached, as a tree that
/// branches from each call to its callers.
class GoodUses {
public:
  void add(const Site *Fine) {
    for (GoodUses *Node = this; Fine; Fine = Fine->Caller)
      Node = &Node->Callers[positionOf(Fine)];
  }

  /// Null if no good use comes by way of \p At.
  const GoodUses *via(const Site *At) const {
    auto Found = Callers.find(positionOf(At));
    return Found == Callers.end() ? nullptr : &Found->second;
  }

private:
  std::map<Position, GoodUses> Callers;
};

} // namespace

/// Goes up from \p Bad for as long as a good use comes the same way, but not
/// out of the function that made the buffer.
static const Site *blame(const Site *Bad, const GoodUses &Good,
                         const Site *Origin) {
  for (const GoodUses *Same = Good.via(Bad);
       Same && Bad->Caller && !isUnder(Origin, Bad->Caller);
       Same = Same->via(Bad))
    Bad = Bad->Caller;
  return Bad;
}

/// Whether \p Own asks for the same change as \p Wanted.
static bool agree(const std::optional<FixRequest> &Own,
                  const std::optional<FixRequest> &Wanted) {
  return Own && Wanted && Own->What == Wanted->What &&
         Own->Subject == Wanted->Subject &&
         Own->Replacement == Wanted->Replacement;
}

static std::string entering(const Site *Callee) {
  return Callee->InMacro ? "the macro is used here"
                         : quoted(Callee->function()) + " is called here";
}

/// The notes from \p Statement, with which they begin, down to the flagged
/// call.
static std::vector<Note> wayDown(const analysis::Call &Flagged,
                                 const Site *Statement) {
  std::vector<Note> Notes{
      {Flagged.Where->place(), Flagged.Name.empty()
                                   ? "it happens here"
                                   : quoted(Flagged.Name) + " is used here"}};
  for (const Site *At = Flagged.Where; At != Statement; At = At->Caller)
    Notes.insert(Notes.begin(), {At->Caller->place(), entering(At)});
  return Notes;
}

static void addNew(std::vector<Note> &To, ArrayRef<Note> More) {
  for (const Note &New : More)
    if (none_of(To, [&](const Note &Old) {
          return Old.Where == New.Where && Old.Text == New.Text;
        }))
      To.push_back(New);
}

static Link linkOf(const Site *At) {
  return {At->place(), At->function().str()};
}

static std::string keyOf(StringRef Kind, const Site *At) {
  auto [File, Line, Column] = positionOf(At);
  return formatv("{0} {1}:{2}:{3}", Kind, File, Line, Column);
}

/// The caller of the statement, if that is a wrapper which is handed the
/// buffer.
const Site *Findings::payerOf(const Warning &W) {
  const Site *Caller = W.Statement->Caller;
  return Caller && (W.Origin || W.Statement->InMacro) &&
                 !isUnder(W.Origin, Caller)
             ? Caller
             : W.Statement;
}

/// Where the buffer is made, above any wrapper of the allocation. Null if that
/// is not known, or if the buffer is not to blame.
const Site *Findings::bufferOf(const Warning &W) {
  const Site *At = W.BufferMessage.empty() ? nullptr : W.Origin;
  while (At && (At->InMacro || (At->Owner != W.Statement->Owner &&
                                At->Owner != payerOf(W)->Owner &&
                                Work.shapes().isWrapper(*At->Owner))))
    At = At->Caller;
  return At;
}

std::vector<Cause> Findings::causesOf(const Warning &W) {
  if (W.Owner)
    return {{.Key = keyOf("owner", W.Owner),
             .Home = linkOf(W.Owner),
             .Siblings = formatv("{0} in {1}", W.Owner->function(),
                                 W.Owner->place().File)}};
  std::vector<Cause> Causes{{keyOf("statement", W.Statement)}};
  const std::optional<FixRequest> &Fix = W.Result.RequestedFix;
  // A fix of the statement is a change of its own.
  if (Fix && Fix->What != FixRequest::Kind::PinBuffer)
    return Causes;
  if (!W.SharedKey.empty())
    Causes.push_back({W.SharedKey});
  if (const Site *Buffer = bufferOf(W))
    Causes.push_back(
        {keyOf("buffer", Buffer), linkOf(Buffer), W.BufferMessage});
  if (Fix || W.BufferMessage.empty() || W.Statement == W.Flagged.Where)
    return Causes;

  // Buffers that are not worth a change each are served by one in the wrapper.
  // The others are siblings if one function passes them all to it.
  if (W.Result.Weight == Impact::Low)
    Causes.push_back({keyOf("call", W.Flagged.Where), linkOf(W.Flagged.Where)});
  else
    Causes.push_back(
        {keyOf(W.Statement->function(), W.Flagged.Where) + " siblings"});
  return Causes;
}

/// A comment at either end of a macro counts for both.
static void addAnchors(const Site *Flagged, const Site *Anchor,
                       std::vector<Place> &Anchors) {
  Anchors.push_back(Anchor->place());
  if (Anchor->InMacro)
    Anchors.push_back(Anchor->Caller->place());
  for (; Flagged; Flagged = Flagged->Caller)
    if (Flagged->InMacro && Flagged->Caller == Anchor)
      Anchors.push_back(Flagged->place());
}

/// Of the \p Contexts of one occurrence, the costliest is told. A loop that is
/// in sight tells more than one that is assumed.
Occurrence Findings::describe(ArrayRef<const Warning *> Contexts) {
  const Warning &Told = **min_element(Contexts, [](auto *A, auto *B) {
    if (A->Result.Weight == B->Result.Weight &&
        A->Recurs.In.has_value() != B->Recurs.In.has_value())
      return A->Recurs.In.has_value();
    return isCostlier(A->Result, B->Result);
  });
  std::vector<Note> Notes = wayDown(Told.Flagged, Told.Statement);
  Occurrence Result{.Alone = Told.Result,
                    .Action = Notes.front().Text,
                    .Payer = payerOf(Told)->place(),
                    .Evidence = Told.Result.Notes,
                    .Causes = causesOf(Told)};
  Notes.erase(Notes.begin());
  addNew(Notes, Told.Result.Notes);
  for (const Site *At = Told.Statement; At->Caller; At = At->Caller)
    if (At->InMacro || any_of(Told.Evidence, [&](const Site *Proof) {
          return !isUnder(Proof, At->Caller) && !Proof->function().empty();
        }))
      addNew(Notes, {{At->Caller->place(), entering(At)}});
  Result.Alone.Notes = std::move(Notes);
  Result.Alone.Where = Told.Statement->place();
  Result.Alone.Function = Told.Statement->function();

  SmallVector<const Site *> Ways;
  for (const Warning *W : Contexts)
    Ways.push_back(W->Flagged.Where);
  while (all_of(Ways, [&](const Site *At) {
    return At && positionOf(At) == positionOf(Ways.front());
  })) {
    Result.Chain.push_back(linkOf(Ways.front()));
    for (const Site *&At : Ways)
      At = At->Caller;
  }

  for (const Site *Anchor : {Told.Statement, payerOf(Told), Told.Owner})
    if (Anchor)
      addAnchors(Told.Flagged.Where, Anchor, Result.Anchors);
  for (const Cause &Each : Result.Causes)
    if (Each.Home.Where.isValid())
      Result.Anchors.push_back(Each.Home.Where);
  return Result;
}

/// Sets the statement of each warning, and keeps only the fixes that suit every
/// way to that statement and to the call that they change.
void Findings::assignBlame() {
  DenseSet<const Site *> Seen{nullptr};
  for (const Warning &W : Warnings)
    Seen.insert(W.Flagged.Where);
  GoodUses Good;
  for (const Site *Fine : Approved)
    if (Seen.insert(Fine).second)
      Good.add(Fine);

  std::map<Position, std::optional<FixRequest>> ByCall, ByStatement;
  auto Vote = [](auto &Agreed, const Site *At, const Warning &W) {
    const std::optional<FixRequest> &Own = W.Result.RequestedFix;
    auto &Wanted = Agreed.try_emplace(positionOf(At), Own).first->second;
    if (!agree(Own, Wanted))
      Wanted.reset();
  };
  for (Warning &W : Warnings) {
    const Site *Culprit = blame(W.Flagged.Where, Good, W.Origin);
    if (!W.Statement || isUnder(W.Statement, Culprit))
      W.Statement = Culprit;
    Vote(ByCall, W.Flagged.Where, W);
    Vote(ByStatement, W.Owner ? W.Owner : W.Statement, W);
  }
  for (Warning &W : Warnings) {
    std::optional<FixRequest> &Fix = W.Result.RequestedFix;
    if (!Fix)
      continue;
    bool ChangesCall =
        Fix->What != FixRequest::Kind::PinBuffer && !Fix->hoists();
    if (!ByStatement[positionOf(W.Owner ? W.Owner : W.Statement)] ||
        (ChangesCall &&
         (Good.via(W.Flagged.Where) || !ByCall[positionOf(W.Flagged.Where)]))) {
      Fix.reset();
      W.Result.WhyNoRequest = "no one change suits all callers";
    }
  }
}

std::vector<Occurrence> Findings::finish(StringRef Check) && {
  Warnings.remove_if([](const Warning &W) { return !W.Flagged.Where; });
  assignBlame();

  std::map<std::vector<Position>, std::vector<const Warning *>> Contexts;
  for (Warning &W : Warnings) {
    W.Result.Check = Check;
    W.settleImpact();
    std::vector<Position> Identity{positionOf(W.Statement),
                                   positionOf(payerOf(W))};
    for (const Site *At = W.Flagged.Where; At != W.Statement; At = At->Caller)
      Identity.push_back(positionOf(At));
    for (const Site *Changed : {W.Owner, bufferOf(W)})
      if (Changed)
        Identity.push_back(positionOf(Changed));
    Contexts[std::move(Identity)].push_back(&W);
  }

  std::vector<Occurrence> Results;
  for (ArrayRef<const Warning *> Same : make_second_range(Contexts))
    Results.push_back(describe(Same));
  return Results;
}

} // namespace xfer
