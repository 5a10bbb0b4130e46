// A rough overload resolution: the count of arguments, then their exact types.

#include "checks/analysis/lower/Overloads.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace xfer::lower {

Candidates methodsNamed(const CXXRecordDecl &Class, DeclarationName Name) {
  Candidates Found;
  if (!Class.hasDefinition())
    return Found;
  for (const NamedDecl *D : Class.lookup(Name)) {
    // A constructor is found through the one that inherits it.
    if (!isa<ConstructorUsingShadowDecl>(D))
      D = D->getUnderlyingDecl();
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(D))
      llvm::copy_if(Template->specializations(), std::back_inserter(Found),
                    [](const FunctionDecl *F) { return F->hasBody(); });
    else if (const auto *Method = dyn_cast<FunctionDecl>(D))
      Found.push_back(Method);
  }
  for (const CXXBaseSpecifier &Base : Class.bases())
    if (const auto *Parent = Base.getType()->getAsCXXRecordDecl();
        Parent && Found.empty())
      Found = methodsNamed(*Parent, Name);
  return Found;
}

/// Negative if \p Function cannot take \p Values.
static int suitability(const FunctionDecl &Function, ArrayRef<Located> Values,
                       bool Moves) {
  if (Function.isDeleted() || Values.size() > Function.getNumParams() ||
      Values.size() < Function.getMinRequiredArguments())
    return -1;
  int Score = 0;
  for (auto [Parameter, Value] : llvm::zip(Function.parameters(), Values)) {
    QualType Wanted = Parameter->getType().getNonReferenceType();
    const auto *From = Value.Type->getAsCXXRecordDecl();
    const auto *To = Wanted->getAsCXXRecordDecl();
    if (Function.getASTContext().hasSameUnqualifiedType(Wanted, Value.Type))
      Score += 2 + (Parameter->getType()->isRValueReferenceType() == Moves);
    else if (From && To ? !From->hasDefinition() || !From->isDerivedFrom(To)
                        : From || To)
      return -1;
  }
  // Of two that fit alike, the one that is no template is chosen.
  return 2 * Score + !Function.getPrimaryTemplate();
}

const FunctionDecl *bestFor(const Candidates &Functions,
                            ArrayRef<Located> Values, bool Moves) {
  const FunctionDecl *Best = nullptr;
  int Highest = -1;
  for (const FunctionDecl *Function : Functions) {
    int Score = suitability(*Function, Values, Moves);
    if (Score >= Highest)
      Best = Score > Highest ? Function : nullptr;
    Highest = std::max(Highest, Score);
  }
  return Best;
}

const FunctionDecl *findConstructor(const CXXRecordDecl &Class,
                                    ArrayRef<Located> Values, bool Moves) {
  ASTContext &Context = Class.getASTContext();
  Candidates Found =
      methodsNamed(Class, Context.DeclarationNames.getCXXConstructorName(
                              Context.getCanonicalTagType(&Class)));
  // An inherited constructor keeps the name of its base.
  llvm::copy_if(Class.ctors(), std::back_inserter(Found),
                [](const auto *C) { return C->isInheritingConstructor(); });
  return bestFor(Found, Values, Moves);
}

const FunctionDecl *findOwnOperator(QualType Type,
                                    OverloadedOperatorKind Kind) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  if (!Class)
    return nullptr;
  Candidates Found = methodsNamed(
      *Class, Class->getASTContext().DeclarationNames.getCXXOperatorName(Kind));
  return Found.empty() ? nullptr : Found.front();
}

} // namespace xfer::lower
