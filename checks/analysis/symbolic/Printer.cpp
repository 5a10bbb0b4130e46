// Values, conditions and memory as text.

#include "checks/analysis/symbolic/Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace xfer::analysis {

std::string Printer::text(Range Bounds) {
  if (Bounds.single())
    return itostr(Bounds.Low);
  return (Bounds.Low > Range::Min ? itostr(Bounds.Low) : "") + ".." +
         (Bounds.High < Range::Max ? itostr(Bounds.High) : "");
}

std::string Printer::object(ObjectId Id) const {
  if (H[Id].Is == Object::Kind::Symbolic)
    return "*" + operand(H[Id].Base);
  return formatv("{0}#{1}", H[Id].Name, Id);
}

std::string Printer::text(const Target &T) const {
  return T.Base ? text(H.values().add(T.Base, T.Offset)) : "unknown";
}

std::string Printer::operand(Value V) const {
  // Values share their parts, so the whole of one can be too large to print.
  constexpr unsigned MostLevels = 8;
  if (Depth == MostLevels && !V->number())
    return "...";
  SaveAndRestore Deeper(Depth, Depth + 1);
  const Atom *Only = V->atom();
  bool IsPlain = V->number() || (Only && Only->Is < Atom::Kind::Select);
  return IsPlain ? text(V) : "(" + text(V) + ")";
}

std::string Printer::text(const Atom &Part) const {
  auto Joined = [&](StringRef Separator) {
    return join(map_range(Part.Operands, [&](Value V) { return operand(V); }),
                Separator);
  };
  std::string Instance = Part.Operands.empty() ? "" : "[" + Joined(", ") + "]";
  switch (Part.Is) {
  case Atom::Kind::Unknown:
    return (Part.Traits & IsImprecise ? "~" : "?") + utostr(Part.Id) + Instance;
  case Atom::Kind::Counter:
    return "k" + utostr(Part.Id);
  case Atom::Kind::Thread:
    return "t" + utostr(Part.Id);
  case Atom::Kind::Initial:
    return "*(" + Joined(" + ") + ")";
  case Atom::Kind::Slice:
    return "slice" + Instance;
  case Atom::Kind::Address:
    return "&" + object(Part.Id) + Instance;
  case Atom::Kind::Code:
    return "@" + (NameOf ? NameOf(Part.Id).str() : utostr(Part.Id));
  case Atom::Kind::Select:
    return formatv("{0} ? {1} : {2}", operand(Part.Operands[0]),
                   operand(Part.Operands[1]), operand(Part.Operands[2]));
  case Atom::Kind::Equals:
    return Joined(" == ");
  case Atom::Kind::AtMost:
    return Joined(" <= ");
  case Atom::Kind::Product:
    return Joined(" * ");
  case Atom::Kind::Div:
    return Joined(" / ");
  case Atom::Kind::Rem:
    return Joined(" % ");
  case Atom::Kind::And:
    return Joined(" & ");
  case Atom::Kind::Or:
    return Joined(" | ");
  case Atom::Kind::Xor:
    return Joined(" ^ ");
  case Atom::Kind::Shl:
    return Joined(" << ");
  case Atom::Kind::Shr:
    return Joined(" >> ");
  }
  llvm_unreachable("every kind is handled");
}

std::string Printer::text(Value V) const {
  if (!V)
    return "undefined";
  if (const Atom *Only = V->atom())
    return text(*Only);
  std::string Text;
  auto Add = [&](int64_t Factor, const std::string &What) {
    if (!Text.empty())
      Text += Factor < 0 ? " - " : " + ";
    else if (Factor < 0)
      Text += '-';
    uint64_t Size = AbsoluteValue(Factor);
    Text += What.empty() ? utostr(Size)
            : Size == 1  ? What
                         : utostr(Size) + "*" + What;
  };
  for (const Term &T : V->Terms)
    Add(T.Factor, operand(T.Of->Alone));
  if (V->Constant || V->Terms.empty())
    Add(V->Constant, "");
  return Text;
}

raw_ostream &Printer::line(StringRef Label) {
  return Out << "  " << Label << ": ";
}

void Printer::print(ObjectId Id, const Contents &Bytes) {
  line("object") << object(Id);
  if (Bytes.Size)
    Out << ", size " << text(Bytes.Size);
  if (Bytes.Numbers)
    Out << ", numbers " << text(Bytes.Numbers);
  if (Bytes.Pointers)
    Out << ", pointers " << text(Bytes.Pointers);
  Out << (H[Id].Escaped ? ", escaped\n" : "\n");
  for (const Cell &C : Bytes.Cells)
    Out << formatv("    [{0}] {1}{2} = {3}\n", text(C.Offset),
                   C.Family ? "each " : "",
                   (C.Fill ? "fill of " : "") + utostr(C.Size) + " bytes",
                   text(C.Content));
}

void Printer::print(const Memory &S) {
  for (const Conditions::Fact &F : S.Path.facts())
    line("path") << operand(F.Shape) << " is " << text(F.Bounds) << '\n';
  S.Objects.forEach(
      [&](ObjectId Id, const Contents &Bytes) { print(Id, Bytes); });
}

} // namespace xfer::analysis
