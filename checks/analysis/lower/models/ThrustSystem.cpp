// THRUST_DEVICE_SYSTEM chooses what `thrust::device_system_tag` names.

#include "checks/analysis/lower/models/ThrustSystem.h"
#include "checks/analysis/lower/Names.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace xfer::lower {

bool thrustUsesCuda(const Decl &D) {
  ASTContext &Context = D.getASTContext();
  const auto *Thrust = Context.getTranslationUnitDecl()
                           ->lookup(&Context.Idents.get("thrust"))
                           .find_first<NamespaceDecl>();
  const auto *Tag =
      Thrust ? Thrust->lookup(&Context.Idents.get("device_system_tag"))
                   .find_first<TypedefNameDecl>()
             : nullptr;
  return !Tag ||
         StringRef(className(Tag->getUnderlyingType())).contains("cuda");
}

} // namespace xfer::lower
