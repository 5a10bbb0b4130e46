// Calls are run afresh each time, since a result depends on the path and on the
// loops around the call.

#include "checks/analysis/engine/Calls.h"
#include "checks/analysis/engine/Interpreter.h"

using namespace llvm;

namespace xfer::analysis {

/// It keeps the interpreter within a thread's usual stack.
constexpr size_t DeepestCall = 256;
/// After so many budgets, not even the smallest callee is followed.
constexpr uint64_t MostBudgets = 4;

Value Calls::call(const ir::Instruction &I, Value Callee, Arguments Given) {
  Callee = M.path().refine(Callee);
  if (const Atom *Choice = Callee->atom(Atom::Kind::Select))
    return callEither(I, *Choice, Given);
  const Atom *Known = Callee->atom(Atom::Kind::Code);
  Value Result =
      Known ? callFunction(I, Known->Id, Given) : callIndirect(I, Given);
  return Result ? Result : M.unknownResult(I);
}

Value Calls::callEither(const ir::Instruction &I, const Atom &Choice,
                        Arguments Given) {
  Value Condition = Choice.Operands[0], Results[2] = {};
  State Before = *M.Now;
  std::optional<State> After;
  for (bool Holds : {true, false}) {
    M.Now = Before;
    Value Side = Choice.Operands[Holds ? 1 : 2];
    if (Side == A.Zero ||
        !M.Now->Path.assume(Holds ? Condition : A.negate(Condition)))
      continue;
    Value Result = call(I, Side, Given);
    if (M.Now) {
      Results[Holds] = Result;
      merge(After, std::move(*M.Now), M.H);
    }
  }
  M.Now = After ? std::move(After) : std::move(Before);
  return A.select(Condition, Results[true], Results[false]);
}

/// Of several targets, any one may be wrong for these arguments. So none is
/// followed.
Value Calls::callIndirect(const ir::Instruction &I, Arguments Given) {
  const IndirectCall &Call = M.Code.Calls.indirect(I);
  if (Call.Targets.size() == 1)
    return callFunction(I, Call.Targets.front(), Given);
  for (EntityId Id : Call.Targets) {
    M.summary(Id);
    if (M.entity(Id).Body)
      M.notify(event::Cut{I, Id, CutReason::Indirect, Given});
  }
  if (Call.Targets.empty())
    runCallbacks(I, Given);
  Unknown.apply({.At = I,
                 .Arguments = Given,
                 .Does = M.Code.Does.of(Call),
                 .HasBody = !Call.Targets.empty()});
  return nullptr;
}

bool Calls::usesWatched(const Summary &Callee, Arguments Given) {
  if (!M.Properties->watches(std::nullopt))
    return false;
  bool Found = false;
  auto Search = [&](Value Pointer, Reach Which) {
    if (!Found && has(Callee.useOf(Which | Which << Roots),
                      Use::Reads | Use::WritesNumbers | Use::WritesPointers))
      M.H.forEachReachable(*M.Now, Pointer, [&](const Target &T) {
        Found = Found || M.Properties->watches(T.Object);
      });
  };
  for (auto [Index, Argument] : enumerate(Given))
    Search(Argument, reachOf(rootOf(Index), Depth::Itself));
  for (auto [Id, Storage] : Names.namedBy(Callee))
    Search(M.H[Storage].Base, reachOf(GlobalRoot, Depth::Itself));
  return Found;
}

std::optional<CutReason> Calls::reasonToCut(EntityId Id, Arguments Given) {
  if (is_contained(Runner.stack(), Id))
    return CutReason::Recursion;
  Plan::Follow When = M.Code.Follows[Id];
  if (When == Plan::Follow::IfWatched && !Others.isStarting() &&
      !usesWatched(M.summary(Id), Given))
    return CutReason::Irrelevant;
  if (When == Plan::Follow::Never || Runner.stack().size() >= DeepestCall ||
      M.hasSpent(When == Plan::Follow::Always ? MostBudgets : 1))
    return M.summary(Id).may(Effect::Relevant) ? CutReason::Budget
                                               : CutReason::Irrelevant;
  return std::nullopt;
}

Value Calls::callFunction(const ir::Instruction &I, EntityId Id,
                          Arguments Given) {
  const Entity &Callee = M.entity(Id);
  if (Callee.Body && Others.isStarting()) {
    Others.share(A.code(Id));
    Others.share(Given);
  }
  if (Callee.Body) {
    std::optional<CutReason> Why = reasonToCut(Id, Given);
    if (!Why)
      return follow(I, Id, Given);
    cut(I, Id, *Why, Given);
    return nullptr;
  }
  uint32_t Began = A.now();
  Value Result = M.unknownResult(I);
  runCallbacks(I, Given);
  Unknown.apply({.At = I,
                 .Arguments = Given,
                 .Does = M.summary(Id),
                 .Callee = &Callee,
                 .May = Callee.Symbol->May,
                 .Began = Began});
  return Result;
}

Value Calls::follow(const ir::Instruction &I, EntityId Id, Arguments Given) {
  std::optional<State> Before;
  if (Others.outlivesCallee())
    Before = M.Now;
  Value Result = Runner.enter(Id, Given, M.site(I));
  // A thread that never ends may be waiting for the one that started it, which
  // goes on.
  if (!M.Now && Before) {
    M.Now = std::move(Before);
    cut(I, Id, CutReason::EndlessThread, Given);
  }
  return Result;
}

void Calls::cut(const ir::Instruction &I, EntityId Id, CutReason Why,
                Arguments Given) {
  const Summary &Does = M.summary(Id);
  M.notify(event::Cut{I, Id, Why, Given});
  Unknown.apply({.At = I,
                 .Arguments = Given,
                 .Does = Does,
                 .Callee = &M.entity(Id),
                 .HasBody = true});
  if (!Does.may(Effect::Returns) && !Others.outlivesCallee())
    M.Now.reset();
}

/// Code that is given a function may call it, with anything that it was given.
void Calls::runCallbacks(const ir::Instruction &I, Arguments Given) {
  for (EntityId Id : Unknown.callbacksOf(I, Given)) {
    M.summary(Id);
    if (M.entity(Id).Body)
      M.notify(event::Cut{I, Id, CutReason::Callback, {}});
    Unknown.apply({.At = I,
                   .Arguments = Given,
                   .Does = M.Code.Does.ofCallback(Id),
                   .Callee = &M.entity(Id),
                   .HasBody = M.entity(Id).Body != nullptr,
                   .IsCallback = true});
  }
}

Value Calls::method(const ir::Instruction &I, Value Table) {
  if (const Atom *Choice = Table->atom(Atom::Kind::Select))
    return A.select(Choice->Operands[0], method(I, Choice->Operands[1]),
                    method(I, Choice->Operands[2]));
  if (const Atom *Known = Table->atom(Atom::Kind::Code))
    if (EntityId Found = M.body(Known->Id).method(M.name(I)))
      return A.code(Found);
  return A.unknown();
}

} // namespace xfer::analysis
