// Reads the IR directly. Blocks stand in source order, so a block always runs
// unless an earlier one can jump past it.

#include "checks/CodeShapes.h"
#include "checks/Roles.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace xfer {

using analysis::Entity;
using analysis::EntityId;
using analysis::LinkedProgram;
using OperandKind = ir::Operand::Kind;

constexpr size_t MostWrapperInstructions = 200;

const LinkedProgram &CodeShapes::programOf(const Entity &Part) const {
  auto Found = find_if(Program.Programs, [&](const auto &Code) {
    return !std::less()(&Part, &Code->Entities.front()) &&
           !std::less()(&Code->Entities.back(), &Part);
  });
  assert(Found != Program.Programs.end() && "it is of other facts");
  return **Found;
}

std::vector<const Entity *>
CodeShapes::callersOf(const Entity &Function) const {
  const LinkedProgram &Code = programOf(Function);
  std::vector<const Entity *> Callers;
  for (EntityId Id : Code.Calls.callersOf(&Function - Code.Entities.data()))
    Callers.push_back(&Code.Entities[Id]);
  return Callers;
}

size_t CodeShapes::callsOf(const Entity &Function) {
  auto [Known, IsNew] = CallCounts.try_emplace(&Function);
  size_t &Calls = Known->second;
  if (!IsNew)
    return Calls;
  const LinkedProgram &Code = programOf(Function);
  for (const Entity *Caller : callersOf(Function))
    if (Caller->Body)
      analysis::forEachInstruction(*Caller->Body, [&](const auto &I) {
        Calls += I.Code == ir::Op::Call &&
                 is_contained(Code.Calls.calleesOf(*Caller, I),
                              &Function - Code.Entities.data());
      });
  return Calls;
}

bool CodeShapes::isWrapper(const Entity &Function) {
  if (!Function.Body || !Function.isFunction())
    return false;
  size_t Instructions = 0;
  for (const ir::Block &Block : Function.Body->Blocks)
    Instructions += Block.Instructions.size();
  return Instructions <= MostWrapperInstructions && callsOf(Function) > 1;
}

static auto instructionsOf(const ir::Function &Body, uint32_t Begin,
                           uint32_t End) {
  SmallVector<const ir::Instruction *, 0> All;
  for (const ir::Block &Block : ArrayRef(Body.Blocks).slice(Begin, End - Begin))
    append_range(All, make_pointer_range(Block.Instructions));
  return All;
}

static bool usesSlot(const ir::Instruction &I, ir::Op Code, int64_t Slot) {
  return I.Code == Code && I.Operands[0].Is == OperandKind::Slot &&
         I.Operands[0].Value == Slot;
}

/// Whether something is read from an address that is worked out from the
/// variable \p Slot.
static bool indexesBy(ArrayRef<const ir::Instruction *> Code, int64_t Slot) {
  DenseSet<int64_t> Derived;
  for (const ir::Instruction &I : make_pointee_range(Code)) {
    bool IsDerived = any_of(I.Operands, [&](const ir::Operand &O) {
      return O.Is == OperandKind::Temp && Derived.contains(O.Value);
    });
    if (IsDerived && (I.Code == ir::Op::Field || I.Code == ir::Op::Load))
      return true;
    if (usesSlot(I, ir::Op::Load, Slot) ||
        (IsDerived &&
         is_contained({ir::Op::Add, ir::Op::Sub, ir::Op::Mul}, I.Code)))
      Derived.insert(I.Result);
  }
  return false;
}

/// Judges by the variable that the test reads and the loop assigns.
static Progress progressOf(ArrayRef<const ir::Instruction *> Test,
                           ArrayRef<const ir::Instruction *> Whole) {
  bool HasBound = any_of(Test, [](const ir::Instruction *I) {
    return I->Code == ir::Op::Lt || I->Code == ir::Op::Le;
  });
  for (size_t Index = Whole.size(); Index-- > 1;) {
    const ir::Instruction &Store = *Whole[Index], &Sum = *Whole[Index - 1];
    if (Store.Code != ir::Op::Store ||
        Store.Operands[0].Is != OperandKind::Slot ||
        none_of(Test, [&](const ir::Instruction *I) {
          return usesSlot(*I, ir::Op::Load, Store.Operands[0].Value);
        }))
      continue;
    if (Store.has(ir::Pointer))
      return Progress::Items;
    if (Store.has(ir::Steps) && any_of(Sum.Operands, [](const ir::Operand &O) {
          return O.isConstant() && std::abs(O.Value) == 1;
        }))
      return indexesBy(Whole, Store.Operands[0].Value) ? Progress::Items
                                                       : Progress::Steps;
    if (HasBound)
      return Progress::Parts;
  }
  return Progress::Steps;
}

LoopShape CodeShapes::shapeOf(const Entity &Function, const ir::Loop &L) {
  if (auto Known = Loops.find({&Function, &L}); Known != Loops.end())
    return Known->second;
  auto Test = instructionsOf(*Function.Body, L.Header, L.Body);
  LoopShape Shape{
      progressOf(Test, instructionsOf(*Function.Body, L.Header, L.End)),
      habitsOf(Function, &L), any_of(Test, [](const ir::Instruction *I) {
        return (I->Code == ir::Op::Lt || I->Code == ir::Op::Le) &&
               I->Operands[1].isConstant() &&
               I->Operands[1].Value < int64_t(FewestSteps);
      })};
  Shape.CountsChunks = any_of(Test, [&](const ir::Instruction *I) {
    return I->Code == ir::Op::Load && I->Operands[0].Is == OperandKind::Slot &&
           isNamedForChunks(
               Function.Home->Code
                   ->Strings[Function.Body->Slots[I->Operands[0].Value].Name]);
  });
  return Loops[{&Function, &L}] = Shape;
}

std::optional<LoopShape> CodeShapes::shapeOf(const analysis::Loop &Record) {
  const Entity &Function = *Record.Where->Owner;
  for (const ir::Loop &L : Function.Body->Loops)
    if (L.Where == Record.Where->Span)
      return shapeOf(Function, L);
  return std::nullopt;
}

Habits CodeShapes::habitsOf(const Entity &Function, const ir::Instruction &I) {
  if (I.Code != ir::Op::Call)
    return {.UsesFile = I.Code == ir::Op::Mark && I.Marks == ir::Mark::UsesFile,
            .Launches = I.Code == ir::Op::Launch,
            .MayLaunch = I.Code == ir::Op::Launch,
            .MaySetDevice = I.Code == ir::Op::SetDevice};
  const LinkedProgram &Code = programOf(Function);
  ArrayRef<EntityId> Callees = Code.Calls.calleesOf(Function, I);
  Habits All{.UsesFile = !Callees.empty(), .RunsSteps = !Callees.empty()};
  for (EntityId Id : Callees) {
    Habits One = habitsOf(Code.Entities[Id]);
    All.UsesFile &= One.UsesFile;
    All.RunsSteps &= One.RunsSteps;
    All.Launches |= One.MayLaunch;
    All.MayLaunch |= One.MayLaunch;
    All.MaySetDevice |= One.MaySetDevice;
  }
  return All;
}

/// Those of one iteration of \p Within, or with none of the whole function. A
/// loop in there is taken to run at least once.
Habits CodeShapes::habitsOf(const Entity &Function, const ir::Loop *Within) {
  const ir::Function &Body = *Function.Body;
  uint32_t Begin = Within ? Within->Header : 0,
           End = Within ? Within->End : Body.Blocks.size();
  const ir::Loop *Next = Within ? Within + 1 : Body.Loops.data();
  const ir::Loop *Inner = nullptr;
  Habits All;
  for (uint32_t Index = Begin, Skipped = Begin; Index < End; ++Index) {
    auto Add = [&](Habits Part) {
      All.UsesFile |= Skipped <= Index && Part.UsesFile;
      All.RunsSteps |= Skipped <= Index && Part.RunsSteps;
      All.Launches |= Skipped <= Index && Part.Launches;
      All.MayLaunch |= Part.MayLaunch;
      All.MaySetDevice |= Part.MaySetDevice;
    };
    if (Next != std::to_address(Body.Loops.end()) && Next->Header == Index) {
      Inner = Next++;
      Add({.RunsSteps =
               Inner->Where && shapeOf(Function, *Inner).isStepsOfLaunches()});
    }
    const auto &Instructions = Body.Blocks[Index].Instructions;
    for (const ir::Instruction &I : Instructions)
      Add(habitsOf(Function, I));
    if (Inner && Index < Inner->Body)
      continue;
    for (const ir::Operand &Target : Instructions.back().targets())
      if (Target.Value < End)
        Skipped = std::max<uint32_t>(
            Skipped, Within && Target.Value == Begin ? End : Target.Value);
  }
  return All;
}

Habits CodeShapes::habitsOf(const Entity &Function) {
  // A recursive call finds no habits.
  if (auto [Known, IsNew] = Functions.try_emplace(&Function);
      !IsNew || !Function.Body)
    return Known->second;
  Habits Found = habitsOf(Function, nullptr);
  return Functions[&Function] = Found;
}

bool CodeShapes::mayRunSteps(const analysis::Site &From, unsigned LastLine) {
  const Entity &Function = *From.Owner;
  auto IsInRange = [&](ir::SpanId Span) {
    const auto &Spans = From.unit().Spans;
    return Spans[From.Span].Line < Spans[Span].Line &&
           Spans[Span].Line <= LastLine;
  };
  return any_of(Function.Body->Loops,
                [&](const ir::Loop &L) {
                  return IsInRange(L.Where) &&
                         shapeOf(Function, L).isStepsOfLaunches();
                }) ||
         any_of(instructionsOf(*Function.Body, 0, Function.Body->Blocks.size()),
                [&](const ir::Instruction *I) {
                  return IsInRange(I->Where) &&
                         habitsOf(Function, *I).RunsSteps;
                });
}

static bool holds(const Entity &Function,
                  function_ref<bool(const ir::Instruction &)> Sought) {
  return Function.Body && any_of(Function.Body->Blocks, [&](const auto &Block) {
           return any_of(Block.Instructions, Sought);
         });
}

bool CodeShapes::hasOnlyBlockingStreams(const Entity &Part) {
  const LinkedProgram &Code = programOf(Part);
  auto [Known, IsNew] = OnlyBlocking.try_emplace(&Code);
  if (IsNew)
    Known->second =
        Code.Main && none_of(Code.Entities, [&](const Entity &Each) {
          return holds(Each, analysis::mayMakeNonBlockingStream);
        });
  return Known->second;
}

bool isGivenStream(const Entity &Function) {
  return holds(Function, [](const ir::Instruction &I) {
    return I.Code == ir::Op::Mark && I.Marks == ir::Mark::GivenStream;
  });
}

bool waitsItself(const Entity &Function) {
  return holds(Function,
               [](const ir::Instruction &I) { return I.Code == ir::Op::Wait; });
}

bool testsOwnFlag(const Entity &Function) {
  uint32_t Field = ir::NoResult;
  return holds(Function, [&](const ir::Instruction &I) {
    if (I.Code == ir::Op::Field)
      Field = I.Result;
    return I.Code == ir::Op::Load && I.Operands[0].Is == OperandKind::Temp &&
           I.Operands[0].Value == Field && I.Operands[1].Value == 1;
  });
}

bool isAllocatedIn(const analysis::Buffer &Memory, const analysis::Loop &In) {
  const analysis::Site *Origin = statementBeside(Memory.Origin, In.Where);
  Place Made = Origin->place(), Loop = In.Where->place();
  return Origin->Caller == In.Where->Caller && Loop <= Made &&
         Made.Line <= Loop.EndLine;
}

bool copiesPointers(const analysis::Site &At) {
  return holds(*At.Owner, [&](const ir::Instruction &I) {
    return I.Code == ir::Op::Copy && I.has(ir::Pointer) &&
           (At.InMacro ? I.InMacro : I.Where) == At.Span &&
           I.Operands[ir::CopyTo].Extent == sizeof(void *) &&
           I.Operands[ir::CopyFrom].Extent == sizeof(void *);
  });
}

} // namespace xfer
