// Frames, blocks and instructions. Blocks run in source order, so all the paths
// into one have met before it starts.

#include "checks/analysis/engine/Interpreter.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace xfer::analysis {

using ir::Op;

Interpreter::Interpreter(Machine &M, const Probe *Watch)
    : M(M), A(M.A), Watch(Watch),
      Names(M, [this](EntityId Constant) { enter(Constant, {}, nullptr); }),
      Bytes(M, Names), Others(M, Names), Callees(M, *this, Names, Others),
      Iterations(M, *this, Names) {}

void Interpreter::run() {
  assert(M.Properties && "the machine has no domain");
  M.Now = M.Blank;
  if (M.startsAtMain())
    for (EntityId Initializer : M.Code.Initializers) {
      State Before = *M.Now;
      enter(Initializer, {}, nullptr);
      if (!M.Now)
        M.Now = std::move(Before);
    }

  Value Result = enter(M.Start, M.Arguments, nullptr);
  assert(M.OpenLoops.empty() && A.Binders.empty() && "a loop was left open");
  if (M.Now && Result && Result->has(IsPointer))
    for (const Target &T : M.resolve(Result).Targets)
      M.H[T.Object].Escaped = true;
}

Value Interpreter::enter(EntityId Id, ArrayRef<Value> Arguments,
                         const Site *Caller) {
  const Entity &Callee = M.body(Id);
  assert(Callee.Body && M.Now && "nothing to enter, or no path to do it");
  const ir::Function &Body = *Callee.Body;
  Frame New{Id, *Callee.Home, Body, Caller, M.H.size()};
  New.Temps.resize(Body.Temps);
  New.Fields.resize(Body.Temps);
  New.Slots.resize(Body.Slots.size());
  copy(Arguments.take_front(Body.Parameters.size()), New.Temps.begin());

  SaveAndRestore Outer(M.Top, &New);
  Stack.push_back(Id);
  size_t OuterThreads = M.Threads.size(), OuterBinders = A.Binders.size();
  M.send(New.Pending, 0, *std::exchange(M.Now, std::nullopt));
  runBlocks(0, Body.Blocks.size(), nullptr);
  // A team whose every path stops never reaches its end.
  M.Threads.truncate(OuterThreads);
  A.Binders.truncate(OuterBinders);
  Stack.pop_back();

  M.Now = std::move(New.Returned);
  if (M.Now)
    M.endScope(*M.Now, 0, Body.Slots.size());
  return New.Result;
}

void Interpreter::runBlocks(uint32_t Begin, uint32_t End,
                            const ir::Loop *Inside) {
  Frame &Top = *M.Top;
  for (auto Next = Top.Pending.lower_bound(Begin);
       Next != Top.Pending.end() && Next->first < End;
       Next = Top.Pending.lower_bound(Begin)) {
    uint32_t Block = Next->first;
    M.Now = std::move(Next->second);
    Top.Pending.erase(Next);
    auto L = partition_point(Top.Body.Loops, [&](const ir::Loop &Each) {
      return Each.Header < Block;
    });
    if (L != Top.Body.Loops.end() && L->Header == Block && &*L != Inside) {
      Iterations.run(*L);
      Begin = L->End;
    } else {
      runBlock(Top.Body.Blocks[Block]);
      Begin = Block + 1;
    }
  }
  M.Now.reset();
}

void Interpreter::runBlock(const ir::Block &Block) {
  A.Effort += Block.Instructions.size();
  bool Printed = false;
  for (const ir::Instruction &I : Block.Instructions) {
    if (!M.Now)
      return;
    if (Watch && isWatched(I) && !std::exchange(Printed, true))
      printState(I);
    Value Result = execute(I);
    if (I.Result != ir::NoResult)
      M.Top->Temps[I.Result] = Result;
  }
}

bool Interpreter::isWatched(const ir::Instruction &I) const {
  const ir::Module &Unit = *M.Top->Unit.Code;
  const ir::Span &Where = Unit.Spans[I.Where];
  return Where.Line == Watch->Line && Unit.Strings[Where.File] == Watch->File;
}

void Interpreter::printState(const ir::Instruction &I) {
  auto NameOf = [&](EntityId Id) { return M.Code.Entities[Id].name(); };
  Printer Text(M.H, Watch->Out, NameOf);
  Watch->Out << "state at line " << M.site(I.Where)->place().Line << " in ";
  interleave(map_range(Stack, NameOf), Watch->Out, " > ");
  for (const OpenLoop &Open : M.OpenLoops)
    Watch->Out << ", iteration " << Text.text(Open.Counter) << " of line "
               << Open.Where->place().Line;
  Watch->Out << '\n';
  M.Now->print(Text);
}

void Interpreter::branch(const ir::Instruction &I) {
  Value Condition = A.truth(M.path().refine(Names.operand(I, 0)));
  State Otherwise = *M.Now;
  if (M.Now->Path.assume(Condition))
    M.send(M.Top->Pending, I.Operands[1].Value, std::move(*M.Now));
  if (Otherwise.Path.assume(A.negate(Condition)))
    M.send(M.Top->Pending, I.Operands[2].Value, std::move(Otherwise));
}

Value Interpreter::arithmetic(const ir::Instruction &I) {
  Value Left = Names.operand(I, 0), Right = Names.operand(I, 1);
  switch (I.Code) {
  case Op::Add:
    return A.add(Left, Right);
  case Op::Sub:
    return A.subtract(Left, Right);
  case Op::Mul:
    return A.multiply(Left, Right);
  case Op::Eq:
    return A.equal(Left, Right);
  case Op::Ne:
    return A.negate(A.equal(Left, Right));
  case Op::Lt:
    return A.less(Left, Right);
  case Op::Le:
    return A.atMost(Left, Right);
  default:
    static_assert(int(Op::Shr) - int(Op::Div) ==
                      int(Atom::Kind::Shr) - int(Atom::Kind::Div),
                  "Div to Shr stand in one order in both lists");
    return A.apply(
        Atom::Kind(int(Atom::Kind::Div) + int(I.Code) - int(Op::Div)), Left,
        Right);
  }
}

Value Interpreter::execute(const ir::Instruction &I) {
  if (I.Code >= Op::Add && I.Code <= Op::Le)
    return arithmetic(I);
  SmallVector<Value, ir::MostNamedOperands> Values;
  switch (I.Code) {
  case Op::Unknown:
    return A.unknown(IsImprecise | (I.has(ir::Pointer) ? IsPointer : 0));
  case Op::Select:
    return A.select(A.truth(Names.operand(I, 0)), Names.operand(I, 1),
                    Names.operand(I, 2));
  case Op::Field:
    return Bytes.field(I);
  case Op::Load:
    return I.has(ir::Contended) && Others.shareAnything() ? A.unknown()
                                                          : Bytes.load(I);
  case Op::Store:
    Bytes.store(I);
    return nullptr;
  case Op::Access:
    Bytes.access(I);
    return nullptr;
  case Op::Move:
    Bytes.move(I);
    return nullptr;
  case Op::Forget:
    if (!M.startsAtMain())
      for (const Target &T : Names.targets(I.Operands[0]).Targets)
        M.forget(*M.Now, T.Object);
    return nullptr;
  case Op::Call:
    for (const ir::Operand &O : I.Operands)
      Values.push_back(Names.operand(O));
    return Callees.call(I, Values.front(), ArrayRef(Values).drop_front());
  case Op::Method:
    return Callees.method(I, Names.operand(I, 0));
  case Op::BeginThread:
    Others.begin(I);
    return nullptr;
  case Op::EndThread:
    Others.end();
    return nullptr;
  case Op::ThreadNumber:
    return Others.number();
  case Op::Barrier:
    Others.barrier();
    return nullptr;
  case Op::Jump:
    M.send(M.Top->Pending, I.Operands[0].Value, std::move(*M.Now));
    return nullptr;
  case Op::Branch:
    branch(I);
    return nullptr;
  case Op::Return:
    // Lowering gives a function one return.
    M.Top->Result = I.Operands[0] ? Names.operand(I, 0) : nullptr;
    merge(M.Top->Returned, std::move(*M.Now), M.H);
    return nullptr;
  case Op::Stop:
    return nullptr;
  case Op::Mark:
    if (I.Marks != ir::Mark::Overwritten)
      break;
    M.notify(event::StoreField{
        Names.fieldOf(I.Operands[0]), {.MayBeOther = true}, Holder::Lasting});
    return nullptr;
  case Op::BeginCallback:
    Others.beginCallback();
    break;
  case Op::EndCallback:
    Others.endCallback();
    break;
  default:
    break;
  }
  for (const ir::Operand &O : I.Operands)
    Values.push_back(O ? Names.operand(O) : nullptr);
  Values.resize(std::max<size_t>(Values.size(), ir::MostNamedOperands));
  return M.Properties->execute(I, Values);
}

} // namespace xfer::analysis
