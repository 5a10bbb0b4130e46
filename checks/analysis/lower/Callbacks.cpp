// A library can name the user's code only through types: call operators,
// overriders of its own virtual methods, and destructors.

#include "checks/analysis/lower/Callbacks.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace xfer::lower {

void Callbacks::addArgument(const Expr &Argument) {
  // A lambda may be converted to a pointer, and an object to its base.
  const Expr *Source = Argument.IgnoreParenImpCasts();
  if (const auto *Conversion = dyn_cast<CXXMemberCallExpr>(Source);
      Conversion && Conversion->getRecordDecl() &&
      Conversion->getRecordDecl()->isLambda())
    Source = Conversion->getImplicitObjectArgument();
  QualType Type = Source->getType();
  if (Type.isNull())
    return;
  bool IsPointer = Type->isPointerType();
  const CXXRecordDecl *Class =
      IsPointer ? Type->getPointeeCXXRecordDecl() : Type->getAsCXXRecordDecl();
  // The caller destroys its own objects, and the library only copies of them.
  if (hasLayout(Class) && !F.Models.isLibrary(*Class))
    return addUsersClass(*Class, /*MayDestroy=*/false);
  if (!IsPointer)
    addObject(Type, !Argument.getType().isConstQualified());
}

void Callbacks::addObject(QualType Type, bool MayChange) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!hasLayout(Class) || !Seen.insert(Class).second)
    return;
  if (!F.Models.isLibrary(*Class))
    return addUsersClass(*Class, MayChange);
  if (F.Models.erasesType(Type))
    Hidden |= ir::Behavior::Waits;
  else
    for (QualType Held : typeArguments(Type))
      addObject(Held.getNonReferenceType(), MayChange);
}

void Callbacks::addUsersClass(const CXXRecordDecl &Class, bool MayDestroy) {
  addCallOperators(Class);
  if (MayDestroy && Class.getDestructor() &&
      F.Objects.needsDestruction(F.Context.getCanonicalTagType(&Class)))
    Functions.insert(Class.getDestructor());
  for (const CXXMethodDecl *Method : Class.methods())
    if (Method->isVirtual() && !Method->isPureVirtual() &&
        !isa<CXXDestructorDecl>(Method) &&
        F.Models.isLibrary(ModuleLowering::firstOverridden(*Method)))
      add(*Method);
  for (const CXXBaseSpecifier &Base : Class.bases())
    if (const CXXRecordDecl *Parent = Base.getType()->getAsCXXRecordDecl();
        hasLayout(Parent) && !F.Models.isLibrary(*Parent))
      addUsersClass(*Parent, /*MayDestroy=*/false);
}

void Callbacks::addCallOperators(const CXXRecordDecl &Class) {
  for (const NamedDecl *D :
       Class.lookup(F.Context.DeclarationNames.getCXXOperatorName(OO_Call))) {
    const auto *Template = dyn_cast<FunctionTemplateDecl>(D);
    if (Template && !Template->specializations().empty())
      for (const FunctionDecl *Instance : Template->specializations())
        add(*Instance);
    else if (isa<FunctionDecl>(D) || Template)
      add(*D->getAsFunction());
  }
}

void Callbacks::add(const FunctionDecl &Function) {
  // What runs on the device too calls nothing that matters on the host.
  if (const auto *Device = Function.getAttr<CUDADeviceAttr>();
      (Device && !Device->isImplicit()) || Function.isDeleted())
    return;
  if (!Function.isTemplated() &&
      (!Function.isImplicitlyInstantiable() || Function.hasBody()))
    Functions.insert(&Function);
  // Library code whose body was skipped has not instantiated what it calls.
  else if (!F.Models.parsesTemplatesOf(Library))
    Hidden |=
        ir::Behavior::Waits | ir::Behavior::Registers | ir::Behavior::Reorders;
}

void Callbacks::appendTo(std::vector<Operand> &Operands) {
  if (any(Hidden))
    F.Calls.emitCall(F.Unit.libraryCode(Hidden), Operands, F.Context.VoidTy,
                     Operand::none());
  for (const FunctionDecl *Function : Functions)
    Operands.push_back(F.Unit.function(*Function));
}

} // namespace xfer::lower
