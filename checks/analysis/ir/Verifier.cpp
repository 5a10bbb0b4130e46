// Every index is in range, every block is terminated, and loops nest.

#include "checks/analysis/ir/Verifier.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace xfer::ir {

static bool isValid(Behavior May) {
  return to_underlying(May) <= to_underlying(~Behavior::None);
}

static bool isValid(const Module &M, StringId Name, SpanId Where) {
  return Name < M.Strings.size() && Where < M.Spans.size();
}

static bool isValid(const Module &M, const Function &F, const Operand &O) {
  auto Index = static_cast<uint64_t>(O.Value);
  switch (O.Is) {
  case Operand::Kind::None:
  case Operand::Kind::Unknown:
  case Operand::Kind::Constant:
    return true;
  case Operand::Kind::Temp:
    return Index < F.Temps;
  case Operand::Kind::Slot:
    return Index < F.Slots.size();
  case Operand::Kind::Symbol:
    return Index < M.Symbols.size();
  case Operand::Kind::Block:
    return Index < F.Blocks.size();
  }
  return false;
}

static bool isValid(const Module &M, const Function &F, const Instruction &I) {
  if (I.Code > Op::Stop || I.Memory > Allocator::Event ||
      I.Marks > Mark::None || !isValid(I.May) ||
      I.Operands.size() < fewestOperands(I.Code) ||
      (I.Result != NoResult && I.Result >= F.Temps) ||
      !isValid(M, I.Name, I.Where) || I.InMacro >= M.Spans.size())
    return false;
  for (auto [Index, O] : enumerate(I.Operands)) {
    bool IsTarget = I.Code == Op::Jump || (I.Code == Op::Branch && Index > 0);
    if (!isValid(M, F, O) || IsTarget != (O.Is == Operand::Kind::Block))
      return false;
  }
  return true;
}

static bool hasValidLoops(const Module &M, const Function &F) {
  SmallVector<const Loop *> Open;
  for (const Loop &L : F.Loops) {
    if (L.Header > L.Body || L.Body > L.End || L.Header >= L.End ||
        L.End > F.Blocks.size() || L.FirstSlot > L.EndSlot ||
        L.EndSlot > F.Slots.size() || !isValid(M, 0, L.Where) ||
        (!Open.empty() && Open.back()->Header >= L.Header))
      return false;
    while (!Open.empty() && Open.back()->End <= L.Header)
      Open.pop_back();
    if (!Open.empty() && Open.back()->End < L.End)
      return false;
    Open.push_back(&L);
  }
  return true;
}

static bool isValid(const Module &M, const Function &F) {
  size_t Results = F.Parameters.size();
  for (const Block &B : F.Blocks) {
    Results += B.Instructions.size();
    if (B.Instructions.empty())
      return false;
    for (const Instruction &I : B.Instructions)
      if (!isValid(M, F, I) ||
          (I.Code >= Op::Jump) != (&I == &B.Instructions.back()))
        return false;
  }
  return F.Symbol < M.Symbols.size() && !F.Blocks.empty() &&
         F.Parameters.size() <= F.Temps && F.Temps <= Results &&
         hasValidLoops(M, F) &&
         all_of(
             F.Slots,
             [&](const Slot &S) { return isValid(M, S.Name, S.Where); });
}

static bool isValid(const Module &M, const Symbol &S) {
  return S.Is <= Symbol::Kind::DeviceCode &&
         all_of(S.Uses,
                [&](const ParameterUse &Use) {
                  return Use.Callee.value_or(0) < M.Symbols.size();
                }) &&
         S.Memory <= Allocator::Event && isValid(S.May) &&
         S.LinkName < M.Strings.size() && isValid(M, S.Name, S.Where) &&
         all_of(
             S.Classes, [&](StringId Name) { return isValid(M, Name, 0); }) &&
         all_of(
             S.Methods,
             [&](const Method &Entry) {
               return Entry.Name < M.Strings.size() &&
                      Entry.Symbol < M.Symbols.size();
             });
}

Error verify(const Module &Unit) {
  if (!isValid(Unit, 0, 0) ||
      !all_of(Unit.Spans,
              [&](const Span &S) { return isValid(Unit, S.File, 0); }) ||
      !all_of(Unit.Symbols, [&](const Symbol &S) { return isValid(Unit, S); }))
    return createStringError("the transfer IR has a malformed table");
  for (auto [Index, F] : enumerate(Unit.Functions))
    if (!isValid(Unit, F))
      return createStringError("function %zu of the transfer IR is malformed",
                               Index);
  return Error::success();
}

} // namespace xfer::ir
