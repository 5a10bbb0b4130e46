// Temps print as %0, local variables as $0:name, and symbols as @name.

#include "checks/analysis/ir/Printer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace xfer::ir {

constexpr StringLiteral OpNames[] = {
#define OP(Name, Spelling, Operands) Spelling,
#include "checks/analysis/ir/Opcodes.def"
};
constexpr StringLiteral AllocatorNames[] = {"",
                                            "stack",
                                            "static",
                                            "malloc",
                                            "new",
                                            "new-array",
                                            "container",
                                            "anonymous-map",
                                            "file-map",
                                            "pinned",
                                            "managed",
                                            "device",
                                            "array",
                                            "mipmapped-array",
                                            "physical",
                                            "handle",
                                            "imported",
                                            "pool",
                                            "host-pool",
                                            "managed-pool",
                                            "unknown-pool",
                                            "memory-pool",
                                            "stream",
                                            "event"};
static_assert(std::size(AllocatorNames) == size_t(Allocator::Event) + 1);
constexpr StringLiteral MarkNames[] = {
#define MARK(Name, Spelling) Spelling,
#include "checks/analysis/ir/Marks.def"
};
constexpr StringLiteral FlagNames[] = {
    "pointer",   "steps",   "reads",     "writes",  "zeroes", "async",
    "strided",   "touches", "contended", "scratch", "maybe",  "deferred",
    "any-space", "atomic",  "shifted",   "bare"};
constexpr StringLiteral BehaviorNames[] = {
    "inspects-pointer", "inserts",      "looks-up",  "starts-thread",
    "reorders",         "waits",        "registers", "changes-device",
    "signals-threads",  "enables-peer", "unmodelled"};

static void printFlags(uint16_t Flags, raw_ostream &Out) {
  for (auto [Bit, Name] : enumerate(FlagNames))
    if (Flags >> Bit & 1)
      Out << '.' << Name;
}

static void printDeviceCode(const Module &M, const Symbol &Code,
                            raw_ostream &Out) {
  Out << "\ndevice code ";
  printEscapedString(M.Strings[Code.Name], Out);
  Out << (Code.may(Behavior::SignalsThreads) ? ", which spins\n" : "\n");
  for (const ParameterUse &Use : Code.Uses) {
    Out << (Use.Callee ? "  pass" : "  access");
    printFlags(Use.Flags, Out);
    Out << " %" << Use.Parameter;
    for (const auto &[Parameters, Factor] : Use.Offset) {
      Out << " + " << Factor;
      for (uint32_t Each : Parameters)
        Out << "*%" << Each;
    }
    if (Use.Switch)
      Out << " if %" << *Use.Switch;
    if (Use.Callee) {
      Out << " as %" << Use.CalleeParameter << " of @";
      printEscapedString(M.Strings[M.Symbols[*Use.Callee].Name], Out);
    }
    Out << '\n';
  }
}

namespace {

class FunctionPrinter {
public:
  FunctionPrinter(const Module &M, const Function &F, raw_ostream &Out)
      : M(M), F(F), Out(Out) {}

  void print() {
    Out << "\nfunction ";
    text(M.Symbols[F.Symbol].Name);
    Out << '(';
    interleaveComma(enumerate(F.Parameters), Out, [&](auto Parameter) {
      Out << (Parameter.value() ? "pointer %" : "%") << Parameter.index();
    });
    Out << ")\n";
    for (const Loop &L : F.Loops) {
      Out << "  " << (L.Counted ? "counted " : "") << "loop b" << L.Header
          << " to b" << L.End - 1;
      line(L.Where);
    }
    for (auto [Index, B] : enumerate(F.Blocks)) {
      Out << 'b' << Index << ":\n";
      for (const Instruction &I : B.Instructions)
        instruction(I);
    }
  }

private:
  void text(StringId Id) { printEscapedString(M.Strings[Id], Out); }

  void line(SpanId Where) {
    if (Where)
      Out << " ; line " << M.Spans[Where].Line;
    Out << '\n';
  }

  Behavior behaviorOf(const Instruction &I) const {
    bool CallsSymbol =
        I.Code == Op::Call && I.Operands[0].Is == Operand::Kind::Symbol;
    return CallsSymbol ? M.Symbols[I.Operands[0].Value].May : I.May;
  }

  void behavior(Behavior May) {
    if (!any(May))
      return;
    Out << " may(";
    ListSeparator Comma;
    for (auto [Bit, Name] : enumerate(BehaviorNames))
      if (to_underlying(May) >> Bit & 1)
        Out << Comma << Name;
    Out << ')';
  }

  void instruction(const Instruction &I) {
    Out << "  ";
    if (I.Result != NoResult)
      Out << '%' << I.Result << " = ";
    Out << OpNames[static_cast<size_t>(I.Code)];
    if (I.Code == Op::Mark)
      Out << '.' << MarkNames[static_cast<size_t>(I.Marks)];
    if (I.Memory != Allocator::Unknown)
      Out << '.' << AllocatorNames[static_cast<size_t>(I.Memory)];
    printFlags(I.Flags, Out);
    if (!I.Operands.empty())
      Out << ' ';
    interleaveComma(I.Operands, Out, [&](const Operand &O) { operand(O); });
    if (I.Name) {
      Out << " \"";
      text(I.Name);
      Out << '"';
    }
    behavior(behaviorOf(I));
    line(I.Where);
  }

  void operand(const Operand &O) {
    switch (O.Is) {
    case Operand::Kind::None:
      Out << "none";
      return;
    case Operand::Kind::Unknown:
      Out << '?';
      return;
    case Operand::Kind::Constant:
      Out << O.Value;
      return;
    case Operand::Kind::Temp:
      Out << '%' << O.Value;
      return;
    case Operand::Kind::Slot:
      Out << '$' << O.Value << (F.Slots[O.Value].Name ? ":" : "");
      return text(F.Slots[O.Value].Name);
    case Operand::Kind::Symbol:
      Out << '@';
      return text(M.Symbols[O.Value].Name);
    case Operand::Kind::Block:
      Out << 'b' << O.Value;
      return;
    }
  }

  const Module &M;
  const Function &F;
  raw_ostream &Out;
};

} // namespace

void print(const Module &Unit, raw_ostream &Out) {
  Out << "module ";
  printEscapedString(Unit.MainFile, Out);
  Out << '\n';
  for (const Function &F : Unit.Functions)
    FunctionPrinter(Unit, F, Out).print();
  for (const Symbol &Each : Unit.Symbols)
    if (Each.Is == Symbol::Kind::DeviceCode)
      printDeviceCode(Unit, Each, Out);
}

} // namespace xfer::ir
