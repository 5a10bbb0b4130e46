// Calls are run afresh each time, since a result depends on the path and on the
// loops around the call.

#include "checks/analysis/engine/Calls.h"
#include "checks/analysis/engine/Interpreter.h"

using namespace llvm;

namespace xfer::analysis {

/// How far past its deadline a function may run and still be followed again.
constexpr uint64_t LongOverrun = 1'000'000;
constexpr size_t DeepestCall = 64;

Value Calls::call(const ir::Instruction &I, Value Callee,
                  ArrayRef<Value> Arguments) {
  Callee = M.path().refine(Callee);
  if (const Atom *Choice = Callee->atom(Atom::Kind::Select))
    return callEither(I, *Choice, Arguments);
  const Atom *Known = Callee->atom(Atom::Kind::Code);
  if (!Known)
    return Unknown.call(I, 0, effectsOf(nullptr, UnknownMethods.lookup(Callee)),
                        Arguments);

  EntityId Id = Known->Id;
  if (M.Code.Entities[Id].Body && !Shared.Costly.contains(Id)) {
    if (is_contained(Runner.stack(), Id)) {
      ++Shared.Stats.RecursionCuts;
    } else if (A.Effort >= M.Top->Deadline ||
               Runner.stack().size() >= DeepestCall) {
      ++Shared.Stats.BudgetCuts;
      Shared.Skipped.insert(Id);
    } else {
      return follow(I, Id, Arguments);
    }
  }
  return skip(I, Id, Arguments);
}

Value Calls::skip(const ir::Instruction &I, EntityId Id,
                  ArrayRef<Value> Arguments) {
  const Entity &Function = M.Code.Entities[Id];
  return Unknown.call(I, Id, effectsOf(&Function, Function.Symbol->May),
                      Arguments);
}

Value Calls::callEither(const ir::Instruction &I, const Atom &Choice,
                        ArrayRef<Value> Arguments) {
  Value Condition = Choice.Operands[0], Results[2] = {};
  State Before = *M.Now;
  std::optional<State> After;
  for (bool Holds : {true, false}) {
    M.Now = Before;
    Value Side = Choice.Operands[Holds ? 1 : 2];
    if (Side == A.Zero ||
        !M.Now->Path.assume(Holds ? Condition : A.negate(Condition)))
      continue;
    Results[Holds] = call(I, Side, Arguments);
    if (M.Now)
      merge(After, std::move(*M.Now), M.H);
  }
  M.Now = After ? std::move(After) : std::move(Before);
  return A.select(Condition, Results[true], Results[false]);
}

Value Calls::follow(const ir::Instruction &I, EntityId Id,
                    ArrayRef<Value> Arguments) {
  const Entity &Function = M.Code.Entities[Id];
  // A callee leaves a quarter of the budget for what comes after it.
  uint64_t Allowed = (M.Top->Deadline - A.Effort) * 3 / 4;
  bool IsPlain = !Function.IsRelevant && !Function.MovesPointers;
  if (!Function.IsRelevant && !Function.CallsPointers)
    Allowed = std::min(Allowed, IrrelevantAllowance);
  uint64_t Start = A.Effort, Cuts = Shared.Stats.BudgetCuts;
  std::optional<State> Before;
  if (Others.isStarting()) {
    Others.share(A.code(Id));
    Others.share(Arguments);
    Before = M.Now;
  }
  Value Result = Runner.enter(Id, Arguments, M.site(I), Start + Allowed);
  // Beyond its deadline a function still runs to its end. Of those that took
  // long to, the innermost is to blame.
  if (A.Effort > std::max(Start + Allowed, LastOverrun) + LongOverrun) {
    LastOverrun = A.Effort;
    Shared.Costly.insert(Id);
  }
  if (IsPlain && A.Effort - Start >= IrrelevantAllowance)
    Shared.Costly.insert(Id);
  // After irrelevant code that was cut short, such as a parser of options, its
  // numbers are too unsure to rule out a path.
  if (M.Now && !Function.IsRelevant && Shared.Stats.BudgetCuts > Cuts)
    Result = Unknown.forgetResult(I, Result);
  // A thread that never ends may be waiting for the one that started it, which
  // goes on. So it is also analysed on its own, unless that would lose a number
  // that it was given.
  if (!M.Now && Before) {
    if (none_of(Arguments, [](Value Given) { return Given->number(); })) {
      Shared.Entered.erase(Id);
      Shared.Skipped.insert(Id);
    }
    M.Now = std::move(Before);
    skip(I, Id, Arguments);
  }
  return Result;
}

Value Calls::method(const ir::Instruction &I, Value Table) {
  if (const Atom *Choice = Table->atom(Atom::Kind::Select))
    return A.select(Choice->Operands[0], method(I, Choice->Operands[1]),
                    method(I, Choice->Operands[2]));
  StringRef Name = M.name(I);
  if (const Atom *Known = Table->atom(Atom::Kind::Code)) {
    const Entity &Class = M.Code.Entities[Known->Id];
    for (const ir::Method &Entry : Class.Symbol->Methods)
      if (Class.Home->Code->Strings[Entry.Name] == Name)
        return A.code(Class.Home->Entities[Entry.Symbol]);
  }
  Value Unresolved = A.unknown();
  UnknownMethods[Unresolved] = I.May;
  return Unresolved;
}

} // namespace xfer::analysis
