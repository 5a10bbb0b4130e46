// Strings count by their text, symbols by their identity, and spans by their
// place in `spansOf`.

#include "checks/analysis/link/Digests.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StableHashing.h"

using namespace llvm;

namespace xfer::analysis {

static void forEachSpan(const Entity &Owner,
                        function_ref<void(ir::SpanId)> Visit) {
  Visit(0);
  Visit(Owner.Symbol->Where);
  if (!Owner.Body)
    return;
  for (const ir::Slot &Variable : Owner.Body->Slots)
    Visit(Variable.Where);
  for (const ir::Loop &Each : Owner.Body->Loops)
    Visit(Each.Where);
  forEachInstruction(*Owner.Body, [&](const ir::Instruction &I) {
    if (I.Where)
      Visit(I.Where);
    if (I.InMacro)
      Visit(I.InMacro);
  });
}

std::vector<ir::SpanId> spansOf(const Entity &Owner) {
  SetVector<ir::SpanId, std::vector<ir::SpanId>> Spans;
  forEachSpan(Owner, [&](ir::SpanId Span) { Spans.insert(Span); });
  return Spans.takeVector();
}

uint64_t Digests::of(EntityId Id, Aspect Which) const {
  std::atomic<uint64_t> &Digest = Known[Id][to_underlying(Which)];
  if (!Digest)
    Digest = Which == Aspect::Declaration ? ofDeclaration(Id)
             : Which == Aspect::Body      ? ofBody(Id)
                                          : ofSummary(Id);
  return Digest;
}

uint64_t Digests::ofDeclaration(EntityId Id) const {
  const Entity &Self = Code.Entities[Id];
  const ir::Symbol &Symbol = *Self.Symbol;
  bool IsVariable = Self.is(ir::Symbol::Kind::Variable);
  return stable_hash_combine({uint64_t(Symbol.Is), uint64_t(Symbol.Memory),
                              uint64_t(Symbol.May), Symbol.Size, Symbol.Defined,
                              Symbol.Where != 0, Symbol.Initial.has_value(),
                              uint64_t(Symbol.Initial.value_or(0)),
                              xxh3_64bits(Self.name()), Self.Body != nullptr,
                              IsVariable && Self.Written, Self.isCallback(),
                              Id == Code.Main, uint64_t(Follows[Id])});
}

uint64_t Digests::ofBody(EntityId Id) const {
  const Entity &Self = Code.Entities[Id];
  const ir::Module &Unit = *Self.Home->Code;
  SmallVector<stable_hash, 256> Words{Unit.PerThreadStream, Self.File};
  auto Text = [&](ir::StringId Name) {
    return Name ? xxh3_64bits(Unit.Strings[Name]) : 0;
  };
  for (const ir::Method &Entry : Self.Symbol->Methods)
    Words.append(
        {Text(Entry.Name), Code.identityOf(Self.Home->Entities[Entry.Symbol])});
  append_range(Words, Self.Symbol->OnlyRead);
  for (const auto &[Parameter, Flags, Callee, As, Offset, Switch] :
       Self.Symbol->Uses) {
    Words.append({Parameter, Flags, As, Switch.value_or(UINT32_MAX),
                  Callee ? Code.identityOf(Self.Home->Entities[*Callee]) : 0});
    for (const auto &[Parameters, Factor] : Offset) {
      Words.append({uint64_t(Factor), Parameters.size()});
      append_range(Words, Parameters);
    }
  }
  if (!Self.Body)
    return stable_hash_combine(Words);

  const ir::Function &Body = *Self.Body;
  SmallDenseMap<ir::SpanId, unsigned, 64> Ordinals;
  forEachSpan(Self, [&](ir::SpanId Span) {
    Ordinals.try_emplace(Span, Ordinals.size());
  });
  Words.append(Body.Parameters.begin(), Body.Parameters.end());
  for (const auto &[Name, Where, Size] : Body.Slots)
    Words.append({Text(Name), Ordinals[Where], Size});
  for (const auto &[Header, First, End, FirstSlot, EndSlot, Counted, Where] :
       Body.Loops)
    Words.append(
        {Header, First, End, FirstSlot, EndSlot, Counted, Ordinals[Where]});
  forEachInstruction(Body, [&](const ir::Instruction &I) {
    // Bindings, so that a new member cannot be forgotten here.
    const auto &[Op, Memory, Marks, Flags, May, Result, Name, Where, InMacro,
                 Operands] = I;
    Words.append({uint64_t(Op), uint64_t(Memory), uint64_t(Marks), Flags,
                  uint64_t(May), Result, Text(Name), Ordinals[Where],
                  Ordinals[InMacro], Operands.size()});
    for (const ir::Operand &O : Operands) {
      const auto &[Is, ReadOnly, IsPlainData, Extent, Value] = O;
      Words.append({uint64_t(Is) << 40 | uint64_t(IsPlainData) << 33 |
                        uint64_t(ReadOnly) << 32 | Extent,
                    Is == ir::Operand::Kind::Symbol
                        ? Code.identityOf(Self.resolve(O))
                        : uint64_t(Value)});
    }
    if (Op == ir::Op::Call && Operands[0].Is != ir::Operand::Kind::Symbol)
      for (EntityId Target : Calls.indirect(I).Targets)
        Words.push_back(Code.identityOf(Target));
  });
  return stable_hash_combine(Words);
}

uint64_t Digests::ofSummary(EntityId Id) const {
  const auto &[Objects, Effects, Stores, Globals] = Does[Id];
  // A sum does not depend on the numbers that the keys have in this run.
  auto Sum = [&](const SparseBitVector<> &Keys) {
    uint64_t Total = 0;
    for (FieldKey Key : Keys)
      Total += Code.identityOf(Key);
    return Total;
  };
  return stable_hash_combine(stable_hash_combine(ArrayRef(Objects)),
                             uint64_t(Effects), Sum(Stores), Sum(Globals));
}

} // namespace xfer::analysis
