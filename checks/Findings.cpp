// Chooses where each warning stands, and adds the notes on the calls between
// that place and the evidence.

#include "checks/Findings.h"
#include "checks/Wording.h"
#include "checks/analysis/ir/ApiTable.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <set>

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

/// The other end of the macro that \p Statement is in, or is a use of, on the
/// way to \p Flagged. Null if there is none.
static const Site *acrossMacro(const Site *Flagged, const Site *Statement) {
  if (Statement->InMacro)
    return Statement->Caller;
  while (Flagged && Flagged->Caller != Statement)
    Flagged = Flagged->Caller;
  return Flagged && Flagged->InMacro ? Flagged : nullptr;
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
  GoodUses Good;
  for (const Site *Fine : Approved)
    if (Seen.insert(Fine).second)
      Good.add(Fine);

  // A call can be changed only if all its uses want the same change.
  std::map<Position, std::optional<FixRequest>> AgreedFixes;
  for (const Warning &W : Warnings) {
    std::optional<FixRequest> &Agreed =
        AgreedFixes
            .try_emplace(positionOf(W.Flagged.Where), W.Result.RequestedFix)
            .first->second;
    if (Good.via(W.Flagged.Where) || !agree(W.Result.RequestedFix, Agreed))
      Agreed.reset();
  }

  // Of the warnings at one place, the costliest is told.
  std::map<Position, std::vector<Warning *>> ByPlace;
  for (Warning &W : Warnings) {
    const Site *Culprit = blame(W.Flagged.Where, Good, W.Origin);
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

    if (Result.RequestedFix &&
        Result.RequestedFix->What != FixRequest::Kind::PinBuffer &&
        !AgreedFixes[positionOf(Told.Flagged.Where)])
      Result.RequestedFix.reset();

    for (const Warning *W : Group)
      if (const Site *Other = acrossMacro(W->Flagged.Where, W->Statement))
        Result.AcrossMacros.push_back(Other->place());
    if (Result.AcrossMacros.size() != Group.size())
      Result.AcrossMacros.clear();

    size_t OtherWays = 0;
    std::set<Place> Listed;
    for (const Warning *W : Group) {
      if (Listed.insert(W->Flagged.Where->place()).second)
        Result.Calls.push_back(W->Flagged.Where->place());
      // A fix must hold for every way to the place.
      if (!agree(W->Result.RequestedFix, Result.RequestedFix))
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
