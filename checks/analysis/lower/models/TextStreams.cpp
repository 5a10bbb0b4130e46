// Formatted input and output on the standard streams. The state of a stream is
// not tracked, so only the other operand is read or written.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Text.h"

using namespace clang;

namespace xfer::lower {

static bool isCharacters(QualType Type) {
  return (Type->isPointerType() || Type->isArrayType()) &&
         Type->getPointeeOrArrayElementType()->isAnyCharacterType();
}

namespace {

class TextStreamsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    if (!Site.ResultType->isReferenceType() || Given.empty())
      return std::nullopt;
    StringRef Stream = nameOf(Site.ResultType.getNonReferenceType());
    OverloadedOperatorKind Kind = Site.Callee.getOverloadedOperator();
    if (Stream == "basic_ostream" && Kind == OO_LessLess)
      return print(F, Site);
    if (Stream != "basic_istream")
      return std::nullopt;
    if (Site.Name == "std::getline") {
      Operand Self = F.Exprs.address(Given[0]);
      fillString(F, F.Exprs.locate(Given[1]));
      for (const Expr *E : Given.drop_front(2))
        F.Exprs.evaluate(E);
      return Self;
    }
    if (Kind == OO_GreaterGreater ||
        llvm::is_contained({"get", "getline"}, nameOf(&Site.Callee)))
      return extract(F, Site);
    return std::nullopt;
  }

private:
  static void fillString(FunctionLowering &F, Located String) {
    F.B.emit(Op::Access,
             {F.B.load(String.Address, ir::Pointer), Operand::unknown()},
             ir::Writes);
    F.Calls.handToLibrary(String);
  }

  Modelled print(FunctionLowering &F, const CallSite &Site) const {
    const Expr *Item = Site.Arguments[0];
    QualType Type = Item->getType();
    const auto *Ref = dyn_cast<DeclRefExpr>(Item->IgnoreParenImpCasts());
    bool IsString = className(Type) == "std::basic_string";
    bool IsManipulator = Type->isFunctionPointerType() && Ref &&
                         Models.isLibrary(*Ref->getDecl());
    if (!IsString && !IsManipulator && !isCharacters(Type) &&
        !Type->isArithmeticType() && !Type->isVoidPointerType())
      return std::nullopt;
    Operand Self = F.Calls.objectOf(Site);
    if (IsString)
      F.B.emit(
          Op::Access,
          {F.B.load(F.Exprs.address(Item), ir::Pointer), Operand::unknown()},
          ir::Reads);
    else
      accessText(F, Item, isCharacters(Type) ? "r" : "-");
    return Self;
  }

  static Modelled extract(FunctionLowering &F, const CallSite &Site) {
    const Expr *Item = Site.Arguments[0];
    QualType Type = Item->getType();
    bool IsString = className(Type) == "std::basic_string";
    if (!IsString && !isCharacters(Type) && !Type->isArithmeticType())
      return std::nullopt;
    Operand Self = F.Calls.objectOf(Site);
    if (IsString)
      fillString(F, F.Exprs.locate(Item));
    else if (isCharacters(Type))
      accessText(F, Site.Arguments, "w");
    else
      F.Memory.store(F.Exprs.locate(Item), Operand::unknown());
    return Self;
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createTextStreamsModel(const ModelRegistry &Models) {
  return std::make_unique<TextStreamsModel>(Models);
}

} // namespace xfer::lower
