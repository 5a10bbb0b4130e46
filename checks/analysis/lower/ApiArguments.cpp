// A role may name a member of what its argument points to, which is then
// loaded.

#include "checks/analysis/lower/ApiArguments.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace xfer::lower {

using ir::Role;

ApiArguments::ApiArguments(FunctionLowering &F, const ir::Api &Row,
                           const CallSite &Site)
    : F(F), B(F.B), Row(Row), Site(Site) {
  for (const Expr *E : Site.Arguments)
    Given.push_back(F.Exprs.evaluate(E));
  for (const ir::Binding &Entry : Row.Bindings)
    bind(Entry);
  bindByType(Role::Stream, isStream);
  bindByType(Role::Pool, isMemoryPool);
}

void ApiArguments::bindByType(Role Is, bool (*Fits)(QualType)) {
  for (auto [Parameter, Value] : llvm::zip(Site.Callee.parameters(), Given))
    if (Fits(Parameter->getType()) && !get(Is) &&
        !Row.argumentFor(Role::Arguments))
      Bound.emplace_back(Is, Value);
}

void ApiArguments::bind(const ir::Binding &Entry) {
  size_t Index = Entry.Argument == ir::Binding::LastArgument ? Given.size() - 1
                                                             : Entry.Argument;
  if (Index >= Given.size() || Entry.Is == Role::Arguments)
    return;
  const Expr &Argument = *Site.Arguments[Index];
  Located Object{Given[Index], Argument.getType()};
  if (Object.Type->isPointerType() && !Argument.isGLValue())
    Object.Type = Object.Type->getPointeeType();
  Operand Value = Given[Index];
  if (!Entry.Path.empty())
    Value = follow(Object, Entry.Path);
  else if (Entry.Is == Role::Out)
    OutSize = std::min<int64_t>(F.Memory.stride(Object.Type).Value, OutSize);
  // A symbol is passed by reference, and the copy uses its address.
  else if (Argument.isGLValue() &&
           !Row.has(ir::Trait::ToSymbol | ir::Trait::FromSymbol))
    Value = F.Memory.load(Object);

  // A context is represented as its device plus one, so that none is null.
  if (Row.has(ir::Trait::TakesContexts) &&
      llvm::is_contained({Role::Device, Role::ToDevice, Role::FromDevice},
                         Entry.Is))
    Value = B.add(Value, constant(-1));
  Bound.emplace_back(Entry.Is, Value);
}

Operand ApiArguments::follow(Located Object, StringRef Path) {
  if (Path == "*")
    return F.Memory.load(
        {F.Memory.element(Object.Address, Operand::unknown(), Object.Type),
         Object.Type});
  for (StringRef Member : llvm::split(Path, '.')) {
    const RecordDecl *Record = Object.Type->getAsRecordDecl();
    const FieldDecl *Field = Record
                                 ? Record->lookup(&F.Context.Idents.get(Member))
                                       .find_first<FieldDecl>()
                                 : nullptr;
    if (!Field)
      return Operand::unknown();
    Object = {F.Memory.field(Object.Address, *Field), Field->getType()};
  }
  return F.Memory.load(Object);
}

SmallVector<Operand, 2> ApiArguments::all(Role Wanted) const {
  SmallVector<Operand, 2> Found;
  for (auto [Is, Value] : Bound)
    if (Is == Wanted)
      Found.push_back(Value);
  return Found;
}

Operand ApiArguments::get(Role Wanted, Operand Otherwise) const {
  SmallVector<Operand, 2> Values = all(Wanted);
  return Values.empty() ? Otherwise : Values.front();
}

Operand ApiArguments::inBytes(Operand Count) {
  for (Operand Array : all(Role::Array))
    Count = B.compute(Op::Select, {B.compute(Op::Eq, {Array, constant(0)}),
                                   Count, Operand::unknown()});
  return Count;
}

Operand ApiArguments::size() {
  Operand Product = get(Role::Size) ? constant(1) : Operand::unknown();
  for (Operand Factor : all(Role::Size))
    Product = B.multiply(Product, Factor);
  return inBytes(Product);
}

static bool mentionsSizeof(const Stmt *S) {
  const auto *Name = dyn_cast_if_present<DeclRefExpr>(S);
  if (const auto *Constant =
          Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr)
    return mentionsSizeof(Constant->getAnyInitializer());
  return S && (isa<UnaryExprOrTypeTraitExpr>(S) ||
               llvm::any_of(S->children(), mentionsSizeof));
}

bool ApiArguments::hasBareSize() const {
  std::optional<unsigned> Index = Row.argumentFor(Role::Size);
  return Index && *Index < Given.size() && Given[*Index].isConstant() &&
         Site.Arguments[*Index]->isIntegerConstantExpr(F.Context) &&
         !mentionsSizeof(Site.Arguments[*Index]);
}

QualType ApiArguments::pointeeOf(Role Wanted) const {
  std::optional<unsigned> Index = Row.argumentFor(Wanted);
  if (!Index || *Index >= Site.Arguments.size())
    return F.Context.VoidTy;
  QualType Type = Site.Arguments[*Index]->IgnoreParenCasts()->getType();
  return Type->isPointerType() ? Type->getPointeeType() : Type;
}

} // namespace xfer::lower
