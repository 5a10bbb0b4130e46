// The weight of a function is the number of instructions that the interpreter
// runs for one call of it, with the callees that it follows.

#include "checks/analysis/link/Plan.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace xfer::analysis {

/// A function up to this weight is always followed.
constexpr double TinyWeight = 150;
/// One that may affect an operand is followed up to this weight, or if all its
/// calls together stay within the limit for its kind.
constexpr double SmallWeight = 1500;
constexpr double RelevantTotal = 100'000, HostTotal = 10'000;
/// A loop's body is run for the first iteration, and for a guess or two.
constexpr double PassesOfLoop = 2.5;
constexpr double WeightOfSummary = 20;

/// Calls \p Visit with each instruction, and how often one call runs it.
static void
forEachRun(const ir::Function &Body,
           function_ref<void(const ir::Instruction &, double Runs)> Visit) {
  SmallVector<std::pair<uint32_t, double>> Open{{UINT32_MAX, 1}};
  auto Next = Body.Loops.begin();
  for (auto [Index, Block] : enumerate(Body.Blocks)) {
    while (Open.back().first <= Index)
      Open.pop_back();
    if (Next != Body.Loops.end() && Next->Header == Index)
      Open.emplace_back(Next++->End, Open.back().second * PassesOfLoop);
    for (const ir::Instruction &I : Block.Instructions)
      Visit(I, Open.back().second);
  }
}

std::vector<double> countRuns(const Program &Code, const CallGraph &Calls) {
  std::vector<double> Runs(Code.Entities.size());
  for (const Entity &Caller : Code.Entities)
    if (Caller.Body)
      forEachRun(*Caller.Body, [&](const ir::Instruction &I, double Times) {
        if (I.Code != ir::Op::Call)
          return;
        ArrayRef<EntityId> Callees = Calls.calleesOf(Caller, I);
        for (EntityId Callee : Callees)
          Runs[Callee] += Times / Callees.size();
      });
  return Runs;
}

Plan::Plan(const Program &Code, const CallGraph &Calls, const Summaries &Does,
           ArrayRef<double> Runs, unsigned Effort)
    : Choices(Code.Entities.size(), Follow::Never) {
  std::vector<double> Weights(Choices.size()), WeightsIfWatched(Choices.size());
  auto Choose = [&](EntityId Id) {
    double Weight = Weights[Id] / Effort,
           Total = Weight * std::max(Runs[Id], 1.0);
    bool IsRelevant = Does[Id].may(Effect::Relevant);
    Follow AtMost = WeightsIfWatched[Id] / Effort <= RelevantTotal
                        ? Follow::IfWatched
                        : Follow::Never;
    if (Weight <= TinyWeight)
      return Follow::Always;
    if (Weight > SmallWeight &&
        Total > (IsRelevant ? RelevantTotal : HostTotal))
      return IsRelevant ? Follow::Never : AtMost;
    return IsRelevant || Does[Id].may(Effect::MovesPointers)
               ? Follow::WithinBudget
               : AtMost;
  };
  // Host code that is called everywhere, as a logger is, mostly reports
  // failures, which are never run. It must not keep CUDA code from being
  // followed.
  auto IsEverywhere = [&](EntityId Id) {
    return !Does[Id].may(Effect::Relevant) &&
           Weights[Id] * Runs[Id] / Effort > HostTotal;
  };
  for (ArrayRef<EntityId> Members : Calls.components())
    for (EntityId Id : Members) {
      const Entity &Function = Code.Entities[Id];
      if (!Function.Body)
        continue;
      forEachRun(*Function.Body, [&](const ir::Instruction &I, double Times) {
        ArrayRef<EntityId> Callees;
        if (I.Code == ir::Op::Call)
          Callees = Calls.calleesOf(Function, I);
        bool HasOneCallee = Callees.size() == 1;
        auto Add = [&](std::vector<double> &Into, Follow From) {
          bool IsFollowed = HasOneCallee && Choices[Callees[0]] >= From;
          Into[Id] += Times * (IsFollowed               ? Into[Callees[0]]
                               : I.Code == ir::Op::Call ? WeightOfSummary
                                                        : 1);
        };
        bool IsAside = HasOneCallee && Does[Id].may(Effect::Relevant) &&
                       IsEverywhere(Callees[0]);
        Add(Weights, IsAside ? Follow::Always : Follow::WithinBudget);
        Add(WeightsIfWatched, Follow::IfWatched);
      });
      Choices[Id] = Choose(Id);
    }
}

} // namespace xfer::analysis
