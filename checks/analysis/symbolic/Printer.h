// Values, conditions and memory as text, for `--dump-state` and the tests.
//
//   ?3, ~3    an unknown, and an imprecise one
//   k3, t3    a loop counter, a thread number
//   &name#3   the address of an object; [k3] after it tells one of a loop's
//   *(b + 8)  what memory held at offset 8 under the default binding b

#ifndef XFER_CHECKS_ANALYSIS_SYMBOLIC_PRINTER_H
#define XFER_CHECKS_ANALYSIS_SYMBOLIC_PRINTER_H

#include "checks/analysis/symbolic/Heap.h"
#include "llvm/Support/raw_ostream.h"

namespace xfer::analysis {

class Printer {
public:
  /// Gives the name of the function or class table in a Code atom.
  using CodeNames = llvm::function_ref<llvm::StringRef(uint32_t)>;

  Printer(Heap &H, llvm::raw_ostream &Out, CodeNames NameOf = nullptr)
      : H(H), Out(Out), NameOf(NameOf) {}

  std::string text(Value V) const;
  std::string text(const Target &T) const;
  std::string object(ObjectId Id) const;
  static std::string text(Range Bounds);

  /// Starts an indented line, as in `line("device") << text(Device) << '\n'`.
  llvm::raw_ostream &line(llvm::StringRef Label);
  void print(const Memory &S);

private:
  std::string text(const Atom &Part) const;
  std::string operand(Value V) const;
  void print(ObjectId Id, const Contents &Bytes);

  Heap &H;
  llvm::raw_ostream &Out;
  CodeNames NameOf;
  mutable unsigned Depth = 0;
};

} // namespace xfer::analysis

#endif
