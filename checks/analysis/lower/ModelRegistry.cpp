// Precompiled headers depend on canSkipBody, so their digest covers this file
// and Models.def. Keep what that function decides by in those two.

#include "checks/analysis/lower/ModelRegistry.h"
#include "checks/analysis/lower/NameGuesses.h"
#include "checks/analysis/lower/Names.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace xfer::lower {

void ModelRegistry::add(std::unique_ptr<LibraryModel> Model, Sources Treatment,
                        ArrayRef<StringRef> Namespaces) {
  for (StringRef Name : Namespaces) {
    Namespace &Entry = Claimed[Name];
    assert((Entry.Models.empty() || Entry.Treatment == Treatment) &&
           "the models of one namespace disagree on its sources");
    Entry.Treatment = Treatment;
    Entry.Models.push_back(Model.get());
  }
  All.push_back(std::move(Model));
}

const ModelRegistry::Namespace &
ModelRegistry::namespaceOf(const Decl &D) const {
  auto Found = Claimed.find(outermostNamespace(D));
  return Found == Claimed.end() ? Unclaimed : Found->second;
}

bool ModelRegistry::isLibrary(const Decl &D) const {
  const SourceManager &SM = D.getASTContext().getSourceManager();
  SourceLocation Where = SM.getExpansionLoc(D.getLocation());
  return Where.isInvalid() || SM.isInSystemHeader(Where) ||
         (llvm::is_contained({Sources::Opaque, Sources::Generic},
                             namespaceOf(D).Treatment) &&
          !SM.isWrittenInMainFile(Where));
}

bool ModelRegistry::parsesTemplatesOf(const Decl &D) const {
  return llvm::is_contained({Sources::Standard, Sources::Generic},
                            namespaceOf(D).Treatment);
}

bool ModelRegistry::canSkipBody(const Decl &D) const {
  const FunctionDecl *Function = D.getAsFunction();
  if (!Function)
    return false;
  if (Function->hasAttr<CUDAGlobalAttr>() ||
      (Function->hasAttr<CUDADeviceAttr>() &&
       !Function->hasAttr<CUDAHostAttr>()))
    return true;
  return isLibrary(D) &&
         !(parsesTemplatesOf(D) &&
           (Function->isTemplated() || Function->isConstexpr() ||
            Function->isImplicit() || Function->isTemplateInstantiation()));
}

bool ModelRegistry::isModelled(const FunctionDecl &Function) const {
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
      Method && Configured &&
      Configured->claims(
          Function.getASTContext().getCanonicalTagType(Method->getParent())))
    return true;
  return isLibrary(Function) ||
         namespaceOf(Function).Treatment == Sources::Readable;
}

bool ModelRegistry::isUsersOwn(const FunctionDecl &Function) const {
  if (const FunctionDecl *Definition = Function.getDefinition())
    return !isModelled(*Definition);
  return !Function.getBuiltinID() && !isModelled(*Function.getFirstDecl()) &&
         llvm::none_of(
             All, [&](const auto &Model) { return Model->declares(Function); });
}

ArrayRef<const LibraryModel *> ModelRegistry::modelsAt(const Decl &D) const {
  return namespaceOf(D).Models;
}

const LibraryModel *ModelRegistry::modelOf(QualType Type) const {
  if (Configured && !Type.isNull() && Configured->claims(Type))
    return Configured.get();
  if (const CXXRecordDecl *Class =
          Type.isNull() ? nullptr : Type->getAsCXXRecordDecl())
    for (const LibraryModel *Model : modelsAt(*Class))
      if (Model->claims(Type))
        return Model;
  return nullptr;
}

QualType ModelRegistry::elementType(QualType Type) const {
  if (Type->isPointerType())
    return Type->getPointeeType();
  const LibraryModel *Model = modelOf(Type);
  return Model ? Model->elementType(Type) : QualType();
}

/// \p Seen are the classes that were met before, which need no second look.
static bool isPlain(const ModelRegistry &Models, QualType Type,
                    llvm::SmallPtrSetImpl<const Decl *> &Seen) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class)
    return Type->getBaseElementTypeUnsafe()->isEnumeralType() ||
           !mayHoldPointers(Type);
  if (!Seen.insert(Class).second)
    return true;
  auto IsPlain = [&](const auto &Part) {
    return isPlain(Models, Part.getType(), Seen);
  };
  if (llvm::any_of(Models.modelsAt(*Class), [&](const LibraryModel *Model) {
        return Model->holdsOnlyArguments(Type);
      }))
    return llvm::all_of(typeArguments(Type), [&](QualType Argument) {
      return isPlain(Models, Argument, Seen);
    });
  return hasLayout(Class) && !Class->isDynamicClass() &&
         (!Class->hasUserDeclaredDestructor() ||
          Class->hasTrivialDestructor()) &&
         llvm::all_of(Class->bases(), IsPlain) &&
         llvm::all_of(llvm::make_pointee_range(Class->fields()), IsPlain);
}

bool ModelRegistry::isPlainData(QualType Type) const {
  llvm::SmallPtrSet<const Decl *, 8> Seen;
  return isPlain(*this, Type, Seen);
}

bool ModelRegistry::erasesType(QualType Class) const {
  QualType Signature = templateArgument(Class, 0);
  return Signature.isNull()
             ? nameOf(Class) == "any"
             : Signature->isFunctionType() && Class.isDestructedType();
}

bool ModelRegistry::isUnmodelled(const FunctionDecl &Function) const {
  return isLibrary(Function) &&
         llvm::all_of(modelsAt(Function), [](const LibraryModel *Model) {
           return Model->isPartial();
         });
}

bool ModelRegistry::mayThrow(const FunctionDecl &Function) const {
  if (Function.isExternC())
    return false;
  ArrayRef<const LibraryModel *> Own = modelsAt(Function);
  return Own.empty() || llvm::any_of(Own, [&](const LibraryModel *Model) {
           return Model->mayThrow(Function);
         });
}

bool ModelRegistry::isFollowed(const FunctionDecl &Callee,
                               bool FromLibrary) const {
  return Callee.hasBody() && !canSkipBody(Callee) &&
         llvm::any_of(modelsAt(Callee), [&](const LibraryModel *Model) {
           return Model->follows(Callee, FromLibrary);
         });
}

Allocator ModelRegistry::memoryOf(QualType AllocatorClass) const {
  if (const CXXRecordDecl *Class = AllocatorClass->getAsCXXRecordDecl())
    for (const LibraryModel *Model : modelsAt(*Class))
      if (Allocator Memory = Model->memoryOf(AllocatorClass);
          Memory != Allocator::Unknown)
        return Memory;
  return Allocator::Unknown;
}

bool ModelRegistry::isOnDevice(QualType Type) const {
  return Type->isRecordType() && llvm::any_of(All, [&](const auto &Model) {
           return Model->isOnDevice(Type);
         });
}

bool ModelRegistry::isGpuLibrary(StringRef Name) const {
  return llvm::any_of(
      All, [&](const auto &Model) { return Model->isGpuLibrary(Name); });
}

ir::Behavior ModelRegistry::behaviorOf(StringRef Name) const {
  ir::Behavior May = ir::Behavior::None;
  bool IsKnown = false;
  for (const auto &Model : All)
    if (std::optional<ir::Behavior> Known = Model->behaviorOf(Name)) {
      May |= *Known;
      IsKnown = true;
    }
  return May | guessBehavior(Name, /*MayWrapCuda=*/!IsKnown);
}

} // namespace xfer::lower
