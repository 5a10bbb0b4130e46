// The life of a buffer that an object owns.

#include "checks/analysis/lower/models/OwnerModel.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"

using namespace clang;

namespace xfer::lower {

OwnerModel::Layout OwnerModel::layoutOf(FunctionLowering &F,
                                        Located Object) const {
  return {Object.Address, F.B.word(Object.Address, 1)};
}

bool OwnerModel::copy(FunctionLowering &F, Located To, Operand From) const {
  F.B.store(layoutOf(F, {From, To.Type}).Owned, constant(0), ir::Pointer);
  F.B.emit(Op::Move, {To.Address, From, F.Memory.size(To.Type)});
  return true;
}

void OwnerModel::move(FunctionLowering &F, Located To, Operand From) const {
  F.B.emit(Op::Move, {To.Address, From, F.Memory.size(To.Type)});
  borrow(F, {From, To.Type}, constant(0));
}

void OwnerModel::destroy(FunctionLowering &F, Located Object) const {
  F.Memory.release(memoryIn(Object.Type),
                   F.B.load(layoutOf(F, Object).Owned, ir::Pointer),
                   className(Object.Type));
}

Modelled OwnerModel::copyOrMove(FunctionLowering &F,
                                const CallSite &Site) const {
  bool Assigns = Site.Callee.getOverloadedOperator() == OO_Equal;
  if ((!Assigns && !Site.isConstruction()) || Site.Arguments.empty() ||
      className(Site.Arguments[0]->getType()) != className(Site.ObjectType) ||
      Site.writtenArguments().size() > 1)
    return std::nullopt;
  Located From = F.Exprs.locate(Site.Arguments[0]);
  Located Self{F.Calls.objectOf(Site), Site.ObjectType};
  if (Assigns)
    destroy(F, Self);
  if (!F.Context.hasSameUnqualifiedType(From.Type, Self.Type)) {
    disown(F, From);
    borrow(F, Self, data(F, From));
  } else if (Site.Arguments[0]->isLValue()) {
    copy(F, Self, From.Address);
  } else {
    move(F, Self, From.Address);
  }
  return Self.Address;
}

void OwnerModel::allocate(FunctionLowering &F, Located Object,
                          Operand Size) const {
  Operand Buffer =
      F.Memory.allocate(memoryIn(Object.Type), Size, 0, className(Object.Type));
  auto [Data, Owned] = layoutOf(F, Object);
  F.B.store(Owned, Buffer, ir::Pointer);
  F.B.store(Data, Buffer, ir::Pointer);
}

void OwnerModel::allocateIfEmpty(FunctionLowering &F, Located Object) const {
  F.B.when(F.B.compute(Op::Eq, {data(F, Object), constant(0)}),
           [&] { allocate(F, Object, Operand::unknown()); });
}

void OwnerModel::borrow(FunctionLowering &F, Located Object,
                        Operand Data) const {
  Layout Words = layoutOf(F, Object);
  F.B.store(Words.Owned, constant(0), ir::Pointer);
  F.B.store(Words.Data, Data, ir::Pointer);
}

void OwnerModel::disown(FunctionLowering &F, Located Object) const {
  borrow(F, Object, data(F, Object));
}

Operand OwnerModel::data(FunctionLowering &F, Located Object) const {
  return F.B.load(layoutOf(F, Object).Data, ir::Pointer);
}

void setNumbers(FunctionLowering &F, Located Object) {
  Object.Address.Extent = sizeOf(F.Context, Object.Type);
  Object.Address.IsPlainData = true;
  F.B.emit(Op::Call,
           {F.Unit.libraryCode(ir::Behavior::KeepsNothing), Object.Address});
}

Operand fieldNamed(FunctionLowering &F, Located Object, StringRef Name) {
  const CXXRecordDecl *Class = Object.Type->getAsCXXRecordDecl();
  if (hasLayout(Class))
    for (const FieldDecl *Field : Class->fields())
      if (nameOf(Field) == Name)
        return F.Memory.field(Object.Address, *Field);
  return F.B.unknownPointer();
}

void discard(FunctionLowering &F, Arguments Given) {
  for (const Expr *E : Given)
    if (!isa<CXXDefaultArgExpr>(E) && E->HasSideEffects(F.Context))
      F.Exprs.evaluate(E);
}

} // namespace xfer::lower
