// The operators of an iterator are those of a pointer to its element.

#include "checks/analysis/lower/models/IteratorModel.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/models/Ranges.h"

using namespace clang;

namespace xfer::lower {

char IteratorModel::ID;

Modelled IteratorModel::callOnObject(FunctionLowering &F,
                                     const CallSite &Site) const {
  QualType Type = Site.ObjectType;
  Arguments Given = Site.Arguments;
  QualType Element = elementType(Type);
  if (Element.isNull())
    return std::nullopt;
  if (Site.isConstruction())
    return returnPointer(F, Site,
                         Given.empty() ? constant(0) : pointerIn(F, Given[0]));

  QualType Raw = F.Context.getPointerType(Element);
  OverloadedOperatorKind Kind = Site.Callee.getOverloadedOperator();
  std::string Method = Site.Callee.getNameAsString();
  if (Kind == OO_None ? Method != "get" && Method != "base"
                      : Kind == OO_LessLess || Kind == OO_Spaceship)
    return std::nullopt;
  Operand Self = F.Calls.objectOf(Site);
  Operand Pointer = F.B.load(Self, ir::Pointer);
  auto Moved = [&](bool Forward, Operand Steps) {
    // A list's end iterator stays valid as the list grows, so the element
    // before it has no fixed address.
    if (!Forward && walksNodes(Type))
      return F.B.unknownPointer();
    return F.Exprs.arithmetic(Forward ? BO_Add : BO_Sub, Pointer, Raw, Steps,
                              F.Context.IntTy);
  };
  switch (Kind) {
  case OO_None:
    return Site.ResultType->isReferenceType() ? Self
                                              : returnPointer(F, Site, Pointer);
  case OO_Star:
  case OO_Arrow:
    return returnPointer(F, Site, Pointer);
  case OO_Subscript:
    return returnPointer(F, Site, Moved(true, F.Exprs.value(Given[0])));
  case OO_Equal:
    F.B.store(Self, pointerIn(F, Given[0]), ir::Pointer);
    return Self;
  case OO_PlusPlus:
  case OO_MinusMinus:
  case OO_PlusEqual:
  case OO_MinusEqual: {
    bool ByOne = Kind == OO_PlusPlus || Kind == OO_MinusMinus;
    F.B.store(Self,
              Moved(Kind == OO_PlusPlus || Kind == OO_PlusEqual,
                    ByOne ? constant(1) : F.Exprs.value(Given[0])),
              ir::Pointer | ir::Steps);
    returnPointer(F, Site, Pointer);
    return Self;
  }
  default:
    break;
  }
  if (Given.size() != 1)
    return F.Exprs.unknown(Site.ResultType);
  if (Site.Result)
    return returnPointer(F, Site,
                         Moved(Kind == OO_Plus, F.Exprs.value(Given[0])));
  return F.Exprs.arithmetic(BinaryOperator::getOverloadedOpcode(Kind), Pointer,
                            Raw, pointerIn(F, Given[0]), Raw);
}

void IteratorModel::move(FunctionLowering &F, Located To, Operand From) const {
  moveWords(F, To, From, /*Cleared=*/0);
}

} // namespace xfer::lower
