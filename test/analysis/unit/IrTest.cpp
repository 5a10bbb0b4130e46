// The IR's text, its bytes, and the rules that the reader enforces.

#include "checks/analysis/ir/Printer.h"
#include "checks/analysis/ir/Serialization.h"
#include <gtest/gtest.h>

using namespace xfer;
using namespace xfer::ir;

static Module sample() {
  Module M{.MainFile = "/a.cu"};
  M.Strings.insert(M.Strings.end(), {"/a.cu", "f", "cudaMalloc"});
  M.Spans.push_back({1, 7, 3, 7, 20});
  M.Symbols.push_back({.Name = 2, .Defined = true, .Initial = -1});
  Instruction Allocate{.Code = Op::Allocate,
                       .Memory = Allocator::Device,
                       .Result = 0,
                       .Name = 3,
                       .Where = 1,
                       .Operands = {Operand::constant(INT64_MIN), {}}};
  Instruction Return{.Code = Op::Return, .Operands = {Operand::none()}};
  M.Functions.push_back({.Temps = 1, .Blocks = {Block{{Allocate, Return}}}});
  return M;
}

static std::string with(void (*Emit)(const Module &, llvm::raw_ostream &),
                        const Module &M) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Emit(M, Out);
  return Text;
}

static std::string problemOf(llvm::StringRef Bytes) {
  return toString(ir::read(Bytes).takeError());
}

TEST(Ir, Prints) {
  EXPECT_EQ(with(print, sample()),
            "module /a.cu\n\nfunction f()\nb0:\n"
            "  %0 = allocate.device -9223372036854775808, none \"cudaMalloc\" "
            "; line 7\n  return none\n");
}

TEST(Ir, ReadsWhatItWrote) {
  std::string Bytes = with(ir::write, sample());
  Module Again = cantFail(ir::read(Bytes));
  EXPECT_EQ(with(ir::write, Again), Bytes);
  EXPECT_EQ(Again.place(1), (Place{"/a.cu", 7, 3, 7, 20}));
  EXPECT_EQ(Again.Symbols[0].Initial, -1);
}

TEST(Ir, RefusesEveryPrefixAndAnotherVersion) {
  std::string Bytes = with(ir::write, sample());
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_NE(problemOf(Bytes.substr(0, Size)), "") << Size;
  ++Bytes[4];
  EXPECT_NE(problemOf(Bytes).find("version"), std::string::npos);
}

TEST(Ir, RefusesWhatBreaksItsRules) {
  void (*Faults[])(Function &) = {
      [](Function &F) { F.Blocks[0].Instructions.pop_back(); },
      [](Function &F) { F.Blocks[0].Instructions[0].Operands.clear(); },
      [](Function &F) { F.Blocks[0].Instructions[0].Result = 1; },
      [](Function &F) { F.Blocks[0].Instructions[0].Where = 2; },
      [](Function &F) { F.Blocks[0].Instructions[1].Code = Op::Jump; },
      [](Function &F) { F.Blocks[0].Instructions[0].May = Behavior{0x8000}; },
      [](Function &F) { F.Loops.push_back({.End = 2}); },
      [](Function &F) { F.Symbol = 1; }};
  for (auto *Fault : Faults) {
    Module M = sample();
    Fault(M.Functions[0]);
    EXPECT_EQ(problemOf(with(ir::write, M)),
              "function 0 of the transfer IR is malformed");
  }
}
