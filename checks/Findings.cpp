// Chooses where each warning stands, and adds the notes on the calls between
// that place and the evidence.

#include "checks/Findings.h"
#include "checks/Wording.h"
#include "checks/analysis/ir/ApiTable.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace xfer {

using analysis::Site;

constexpr uint64_t LargeBytes = 256 << 20;
/// How many further ways to one finding get a note.
constexpr size_t MostOtherWays = 4;

Warning &Warning::note(const Site *Where, const Twine &Text) {
  if (Where) {
    Result.Notes.push_back({Where->place(), Text.str()});
    Evidence.push_back(Where);
  }
  return *this;
}

Warning &Warning::origin(const analysis::Buffer &Memory, const Twine &Role) {
  Origin = Memory.Origin;
  return note(Origin ? Origin : Flagged.Where,
              Role + " " + describeOrigin(Memory));
}

Warning &Warning::repeats(const analysis::Recurrence &In) {
  std::optional<uint64_t> Count = In.In->Iterations.Exactly;
  if (In.AtMostHere != Count)
    Count.reset();
  Result.Parameters.Iterations = Count;
  if (In.In->Is == analysis::Loop::Kind::Recursion)
    return highIf(true).note(In.In->Where, "this recursive call repeats it");
  return highIf(true).note(In.In->Where, Count ? "this loop repeats it " +
                                                     Twine(*Count) + " times"
                                               : Twine("this loop repeats it"));
}

Warning &Warning::repeats(const analysis::Recurrences &Loops) {
  return Loops.empty() ? *this : repeats(Loops.front());
}

Warning &Warning::standOn(const Site *Where) {
  Statement = Where;
  return *this;
}

Warning &Warning::advise(const Twine &Text) {
  Result.Advice = Text.str();
  return *this;
}

Warning &Warning::highIf(bool Condition) {
  if (Condition)
    Result.Weight = Impact::High;
  return *this;
}

Warning &Warning::size(const analysis::Amount &Bytes) {
  Result.Parameters.Bytes = Bytes.Exactly;
  return highIf(Bytes.Exactly >= LargeBytes);
}

Warning &Warning::memory(StringRef Kind) {
  Result.Parameters.Memory = Kind;
  return *this;
}

Warning &Warning::devices(std::optional<int> Source,
                          std::optional<int> Destination) {
  Result.Parameters.SourceDevice = Source;
  Result.Parameters.DestinationDevice = Destination;
  return *this;
}

Warning &Warning::copy(const analysis::Copy &Record) {
  Result.Parameters.Way = Record.Way;
  return size(Record.Bytes).memory(memoryWord(Record.hostSide()));
}

Warning &Warning::requestFix(std::optional<FixRequest> Change) {
  Result.RequestedFix = std::move(Change);
  if (Result.RequestedFix && Result.RequestedFix->Source.empty() &&
      Flagged.Where)
    Result.RequestedFix->Source = Flagged.Where->unit().MainFile;
  return *this;
}

Warning &Findings::warn(const analysis::Call &Flagged, const Twine &Message) {
  Warning &New = Warnings.emplace_back();
  New.Flagged = Flagged;
  New.Result.Message = Message.str();
  New.Result.Parameters.Call = Flagged.Name;
  New.Result.Parameters.Api = ir::spelling(ir::familyOf(Flagged.Name));
  return New;
}

/// Whether \p Inner is reached through \p Call. All is reached through none.
static bool isUnder(const Site *Inner, const Site *Call) {
  for (; Inner; Inner = Inner->Caller)
    if (Inner->Caller == Call)
      return true;
  return false;
}

const Site *statementBeside(const Site *Inner, const Site *Peer) {
  while (Inner->Caller && !isUnder(Peer, Inner->Caller))
    Inner = Inner->Caller;
  return Inner;
}

/// Template instances, and a header in several files, have one place.
static auto positionOf(const Site *At) {
  const ir::Span &Span = At->unit().Spans[At->Span];
  return std::tuple(StringRef(At->unit().Strings[Span.File]), Span.Line,
                    Span.Column);
}
using Position = decltype(positionOf(nullptr));

/// Goes up from \p Bad for as long as a call in \p Good comes the same way, but
/// not out of the function that made the buffer.
static const Site *blame(const Site *Bad, std::vector<const Site *> Good,
                         const Site *Origin) {
  while (!Good.empty() && Bad->Caller && !isUnder(Origin, Bad->Caller)) {
    Bad = Bad->Caller;
    for (const Site *&Other : Good)
      Other = Other->Caller;
    llvm::erase_if(Good, [&](const Site *Other) {
      return !Other || positionOf(Other) != positionOf(Bad);
    });
  }
  return Bad;
}

static std::string entering(const Site *Callee) {
  return Callee->InMacro ? "the macro is used here"
                         : "'" + Callee->function().str() + "' is called here";
}

/// The notes from \p Statement down to the flagged call.
static std::vector<Note> wayDown(const analysis::Call &Flagged,
                                 const Site *Statement) {
  std::vector<Note> Notes;
  const Site *Inner = nullptr;
  for (const Site *At = Flagged.Where; At != Statement;
       Inner = At, At = At->Caller)
    Notes.insert(Notes.begin(),
                 {At->place(), Inner ? entering(Inner)
                               : Flagged.Name.empty()
                                   ? "it happens here"
                                   : quoted(Flagged.Name) + " is used here"});
  return Notes;
}

/// A size that varies is known in a first iteration only, so none ranks
/// highest.
static auto cost(const Finding &F) {
  return std::pair(F.Weight, F.Parameters.Bytes.value_or(UINT64_MAX));
}

static void addNew(std::vector<Note> &To, ArrayRef<Note> More) {
  for (const Note &New : More)
    if (none_of(To, [&](const Note &Old) {
          return Old.Where == New.Where && Old.Text == New.Text;
        }))
      To.push_back(New);
}

std::vector<Finding> Findings::finish(StringRef Check) && {
  llvm::erase_if(Warnings, [](const Warning &W) { return !W.Flagged.Where; });
  DenseSet<const Site *> Seen{nullptr};
  for (const Warning &W : Warnings)
    Seen.insert(W.Flagged.Where);
  std::map<Position, std::vector<const Site *>> GoodUses;
  for (const Site *Fine : Approved)
    if (Seen.insert(Fine).second)
      GoodUses[positionOf(Fine)].push_back(Fine);

  // Of the warnings at one place, the costliest is told.
  std::map<Position, std::vector<Warning *>> ByPlace;
  for (Warning &W : Warnings) {
    const Site *Culprit =
        blame(W.Flagged.Where, GoodUses[positionOf(W.Flagged.Where)], W.Origin);
    if (!W.Statement || isUnder(W.Statement, Culprit))
      W.Statement = Culprit;
    ByPlace[positionOf(W.Statement)].push_back(&W);
  }

  std::vector<Finding> Results;
  for (auto &[Where, Group] : ByPlace) {
    const Warning &Told = **max_element(Group, [](auto *A, auto *B) {
      return cost(A->Result) < cost(B->Result);
    });
    Finding &Result = Results.emplace_back(Told.Result);
    Result.Check = Check;
    Result.Where = Told.Statement->place();
    Result.Function = Told.Statement->function();
    Result.Notes = wayDown(Told.Flagged, Told.Statement);
    addNew(Result.Notes, Told.Result.Notes);
    for (const Site *At = Told.Statement; At->Caller; At = At->Caller)
      if (At->InMacro || any_of(Told.Evidence, [&](const Site *Proof) {
            return !isUnder(Proof, At->Caller) && !Proof->function().empty();
          }))
        addNew(Result.Notes, {{At->Caller->place(), entering(At)}});

    // A fix must hold for every way to the place, and a call can be changed
    // only if all its uses want the same change.
    auto Requests = [](const Warning &W, const FixRequest &Wanted) {
      const std::optional<FixRequest> &Own = W.Result.RequestedFix;
      return Own && Own->What == Wanted.What &&
             Own->Subject == Wanted.Subject &&
             Own->Replacement == Wanted.Replacement;
    };
    if (Position Call = positionOf(Told.Flagged.Where);
        Result.RequestedFix &&
        Result.RequestedFix->What != FixRequest::Kind::PinBuffer &&
        (!GoodUses[Call].empty() || any_of(Warnings, [&](const Warning &W) {
          return positionOf(W.Flagged.Where) == Call &&
                 !Requests(W, *Result.RequestedFix);
        })))
      Result.RequestedFix.reset();

    size_t OtherWays = 0;
    for (const Warning *W : Group) {
      if (!is_contained(Result.Calls, W->Flagged.Where->place()))
        Result.Calls.push_back(W->Flagged.Where->place());
      if (Result.RequestedFix && !Requests(*W, *Result.RequestedFix))
        Result.RequestedFix.reset();

      Note Other;
      if (positionOf(W->Flagged.Where) != positionOf(Told.Flagged.Where))
        Other = {W->Flagged.Where->place(),
                 "it also leads to " + quoted(W->Flagged.Name) + " here"};
      else if (const Site *Caller = W->Statement->Caller;
               Caller && (W->Origin || W->Statement->InMacro) &&
               !isUnder(W->Origin, Caller))
        Other = {Caller->place(), "it also happens by way of this call"};
      if (Other.Where.isValid() &&
          (Other.Where == W->Flagged.Where->place() ||
           OtherWays < MostOtherWays) &&
          none_of(Result.Notes,
                  [&](const Note &Old) { return Old.Where == Other.Where; })) {
        Result.Notes.push_back(std::move(Other));
        ++OtherWays;
      }
    }
  }
  return Results;
}

} // namespace xfer
