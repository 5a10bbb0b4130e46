// Passes over a loop's body, and the ways out of it.

#include "checks/analysis/engine/Loops.h"
#include "checks/analysis/engine/Interpreter.h"
#include "checks/analysis/engine/Widening.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace xfer::analysis {

/// How often a guess at the later iterations is tried.
constexpr unsigned MostGuesses = 3;
/// Enough to come round a ring of four buffers.
constexpr unsigned IterationsAhead = 4;

/// The step of a `for` loop is its last block.
static bool isGeometric(const ir::Function &Body, const ir::Loop &L) {
  const auto &Step = Body.Blocks[L.End - 1].Instructions;
  return L.Counted &&
         none_of(Step, [](const auto &I) { return I.has(ir::Steps); }) &&
         any_of(Step, [](const auto &I) {
           return is_contained(
               {ir::Op::Mul, ir::Op::Div, ir::Op::Shl, ir::Op::Shr}, I.Code);
         });
}

/// Where one iteration leads.
struct Loops::Pass {
  std::optional<State> Back;
  /// The ways out from the test at the top, and from the body.
  Edges Finished, Broken;
  /// What holds at the top of the body, if the test lets a path in.
  std::optional<Conditions> Entered;
};

/// How things stood before a loop.
struct Loops::Beginning {
  State Entry;
  uint32_t Time;
  ObjectId FirstObject;
};

Loops::Pass Loops::runPass(const ir::Loop &L, State Start, bool TestOnly) {
  Pass Result;
  Edges &Pending = M.Top->Pending;
  Edges Outer = std::exchange(Pending, {});
  Pending.emplace(L.Header, std::move(Start));
  auto TakeExits = [&](Edges &Exits) {
    for (auto Next = Pending.begin(); Next != Pending.end();) {
      auto Edge = Next++;
      if (Edge->first < L.Header || Edge->first >= L.End)
        Exits.insert(Pending.extract(Edge));
    }
  };
  Runner.runBlocks(L.Header, L.Body, &L);
  TakeExits(Result.Finished);
  if (!Pending.empty())
    Result.Entered = Pending.begin()->second.Path;
  if (!TestOnly) {
    Runner.runBlocks(L.Body, L.End, &L);
    TakeExits(Result.Broken);
    if (auto Again = Pending.extract(L.Header))
      Result.Back = std::move(Again.mapped());
  }
  Pending = std::move(Outer);
  if (Result.Back)
    M.endScope(*Result.Back, L.FirstSlot, L.EndSlot);
  return Result;
}

void Loops::run(const ir::Loop &L) {
  SaveAndRestore Deeper(Depth, Depth + 1);
  size_t Outer = M.RunningLoops.size();
  if (L.Where)
    M.RunningLoops.push_back(M.site(L.Where));
  Beginning Before{*std::exchange(M.Now, std::nullopt), A.now(), H.size()};
  // Only loops in the middle of a nest multiply the work.
  bool HasInner = &L != &M.Top->Body.Loops.back() && (&L + 1)->Header < L.End;
  Pass Whole = M.hasSpent() && Depth > 1 && HasInner ? runOnce(L, Before.Entry)
                                                     : runPass(L, Before.Entry);
  // A container has the elements that were put into it, though its length may
  // not be known.
  if (Whole.Back && L.Counted && !L.Where)
    Whole.Finished.clear();
  if (Whole.Back && L.Where && M.OpenLoops.empty() && !IsLookingAhead &&
      M.Properties->carriesWork(Before.Entry, *Whole.Back))
    lookAhead(L, *Whole.Back);
  if (Whole.Back)
    runLaterIterations(L, Before, Whole);
  M.RunningLoops.truncate(Outer);

  for (auto &[Block, Exit] : Whole.Finished) {
    if (L.Where)
      M.notify(event::LeaveLoop{Before.Entry, Exit});
    M.send(M.Top->Pending, Block, std::move(Exit));
  }
  for (auto &[Block, Exit] : Whole.Broken)
    M.send(M.Top->Pending, Block, std::move(Exit));
}

/// Runs the next few iterations exactly, since no guess could tell which of a
/// ring's buffers, streams and events each of them meets.
void Loops::lookAhead(const ir::Loop &L, State Next) {
  SaveAndRestore Ahead(IsLookingAhead, true);
  size_t Binders = A.Binders.size(), OuterThreads = M.Threads.size();
  M.Output.beginPass();
  for (unsigned Done = 0; Done < IterationsAhead && !M.hasSpent(); ++Done) {
    Pass One = runPass(L, std::move(Next));
    if (!One.Back)
      break;
    Next = std::move(*One.Back);
  }
  A.Binders.truncate(Binders);
  M.Threads.truncate(OuterThreads);
  M.Output.endLookahead();
}

/// With no budget left, one iteration is run in which nothing is known of the
/// variables that the loop assigns.
Loops::Pass Loops::runOnce(const ir::Loop &L, State Start) {
  if (L.Where)
    M.LoopsCut.insert(M.site(L.Where));
  for (const ir::Block &Block :
       ArrayRef(M.Top->Body.Blocks).slice(L.Header, L.End - L.Header))
    for (const ir::Instruction &I : Block.Instructions) {
      if (I.Code != ir::Op::Store ||
          I.Operands[0].Is != ir::Operand::Kind::Slot)
        continue;
      ObjectId Id = Names.slot(I.Operands[0].Value);
      uint32_t Size = I.Operands[1].Value;
      Value Old = H.read(Start, Id, A.Zero, Size, I.has(ir::Pointer));
      if (Old)
        H.write(Start, Id,
                {A.Zero, Size,
                 Old->has(IsPointer) ? A.add(Old, A.unknown()) : A.unknown()});
    }
  Pass Only = runPass(L, Start);
  if (!Only.Back)
    return Only;
  // What the iteration changed may have changed any number of times.
  State After = *std::exchange(Only.Back, std::nullopt);
  SmallVector<ObjectId> Changed;
  After.Objects.compare(
      Start.Objects, [&](ObjectId Id, const Contents *Mine, const Contents *) {
        if (Mine && Mine->Cells != H.view(Start, Id).Cells)
          Changed.push_back(Id);
      });
  for (ObjectId Id : Changed)
    H.havoc(After, H.startOf(Id), nullptr, Heap::Loss::Numbers);
  for (auto &[Block, Exit] : runPass(L, After, /*TestOnly=*/true).Finished)
    M.send(Only.Finished, Block, std::move(Exit));
  return Only;
}

/// Loosens \p Head until a pass bears it out. That pass is left open.
Loops::Pass Loops::runUntilStable(const ir::Loop &L, State &Head,
                                  Widening &Guess) {
  size_t Binders = A.Binders.size(), OuterThreads = M.Threads.size();
  for (unsigned Tries = 1;; ++Tries) {
    M.Output.beginPass();
    if (L.Where) {
      M.OpenLoops.back().FirstOfIteration = H.size();
      M.notify(event::BeginIteration{M.OpenLoops.back()});
    }
    Pass Later = runPass(L, Head);
    A.Binders.truncate(Binders);
    M.Threads.truncate(OuterThreads);
    if (!Later.Back || Tries == MostGuesses || !Guess.widen(Head, *Later.Back))
      return Later;
    if (L.Where)
      M.notify(event::DropIteration{});
    M.Output.drop();
  }
}

/// Adds the ways out of the later iterations to those of \p First.
void Loops::runLaterIterations(const ir::Loop &L, const Beginning &Before,
                               Pass &First) {
  Value Counter = A.binder(Atom::Kind::Counter, Range::atLeast(1));
  A.Binders.push_back(Counter);
  if (L.Where)
    M.OpenLoops.push_back({M.site(L.Where), Counter, Depth,
                           isGeometric(M.Top->Body, L), Before.FirstObject});

  Widening Guess(H, Counter, Before.Time, Before.FirstObject);
  State Head = Guess.guess(Before.Entry, *First.Back);
  Head.Path.forgetSince(*First.Entered, Before.Time);
  for (auto [Exact, General] : Guess.stepped())
    if (FieldKey Key = Names.fieldAt(Exact))
      Names.setFieldAt(General, Key);
  Pass Later = runUntilStable(L, Head, Guess);

  Range Counts{0, Later.Entered.has_value()};
  Pass Last;
  if (Later.Back) {
    Counts.High = Later.Back->Path.tightRange(Counter).High;
    Guess.finish(*Later.Back, Head);
    H.close(Counter, Counts);
    Last = runPass(L, *Later.Back, /*TestOnly=*/true);
  }
  Edges &Finished = Last.Finished.empty() ? Later.Finished : Last.Finished;

  if (L.Where) {
    event::EndIteration End{.Loop = M.OpenLoops.back(),
                            .Guess = Guess,
                            .Head = Head,
                            .Back = Later.Back ? &*Later.Back : nullptr,
                            .Continues =
                                Last.Entered ? &*Last.Entered : nullptr,
                            .Counted = L.Counted};
    if (Counts.High < Range::Max - 2) {
      // With no test at the top, the last iteration does not come back.
      End.AtMost = Counts.High + 1 + (Later.Back && Finished.empty());
      if (Later.Back && First.Finished.empty() && Later.Broken.empty() &&
          Later.Back->Path.range(Counter).High == Counts.High)
        End.Exactly = End.AtMost;
    }
    M.notify(End);
    M.OpenLoops.pop_back();
  }
  M.Output.commit();
  A.Binders.pop_back();

  for (auto &[Block, Exit] : Finished) {
    // That the loop ran twice is no fact about its bounds.
    Exit.Path.forgetSince(*First.Entered, Before.Time);
    if (auto [Skipped, IsNew] = First.Finished.try_emplace(Block, Exit); !IsNew)
      Skipped->second.join(Exit, H, Joiner::Meeting::AfterLoop);
  }
  for (auto &[Block, Exit] : Later.Broken)
    M.send(First.Broken, Block, std::move(Exit));
}

} // namespace xfer::analysis
