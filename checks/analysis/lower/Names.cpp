// Inline namespaces are left out, since they differ between a library's
// versions.

#include "checks/analysis/lower/Names.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace xfer::lower {

StringRef nameOf(const NamedDecl *D) {
  return D && D->getIdentifier() ? D->getName() : "";
}

StringRef nameOf(QualType Type) { return nameOf(Type->getAsCXXRecordDecl()); }

StringRef outermostNamespace(const Decl &D) {
  const NamespaceDecl *Outermost = nullptr;
  for (const DeclContext *In = D.getDeclContext(); In; In = In->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(In))
      Outermost = Namespace;
  return nameOf(Outermost);
}

std::string qualifiedName(const NamedDecl &D) {
  std::string Name = D.getNameAsString();
  if (const auto *Function = dyn_cast<FunctionDecl>(&D);
      Function && Function->isExternC())
    return Name;
  for (const DeclContext *In = D.getDeclContext(); In; In = In->getParent()) {
    if (In->isFunctionOrMethod())
      break;
    StringRef Outer = nameOf(dyn_cast<NamedDecl>(In));
    if (!Outer.empty() && !In->isInlineNamespace())
      Name = (Outer + "::" + Name).str();
  }
  return Name;
}

std::string className(QualType Type) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  return Class ? qualifiedName(*Class) : "";
}

} // namespace xfer::lower
