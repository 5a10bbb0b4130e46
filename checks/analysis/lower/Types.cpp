// The AST may hold errors, so nothing here assumes that a type has a layout.

#include "checks/analysis/lower/Types.h"
#include "checks/analysis/lower/Builder.h"
#include "checks/analysis/lower/Names.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace xfer::lower {

bool hasLayout(const RecordDecl *Record) {
  Record = Record ? Record->getDefinition() : nullptr;
  return Record && Record->isCompleteDefinition() && !Record->isInvalidDecl() &&
         !Record->isDependentType();
}

uint64_t sizeOf(const ASTContext &Context, QualType Type) {
  if (Type.isNull() || Type->isDependentType())
    return 0;
  if (Type->isReferenceType())
    return Builder::WordSize;
  QualType Base = Context.getBaseElementType(Type);
  if (Type->isIncompleteType() || Base->isUndeducedType() ||
      Base->isPlaceholderType() || !Type->isObjectType() ||
      !Type->isConstantSizeType() ||
      (Base->isRecordType() && !hasLayout(Base->getAsRecordDecl())))
    return 0;
  return Context.getTypeSizeInChars(Type).getQuantity();
}

int64_t baseOffset(const ASTContext &Context, const CXXRecordDecl &Class,
                   const CXXRecordDecl &Base) {
  if (!hasLayout(&Class) || !hasLayout(&Base))
    return 0;
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(&Class);
  return (Layout.getVBaseOffsetsMap().contains(Base.getDefinition())
              ? Layout.getVBaseClassOffset(&Base)
              : Layout.getBaseClassOffset(&Base))
      .getQuantity();
}

int64_t toInt64(const llvm::APSInt &Number) {
  return Number.extOrTrunc(64).getSExtValue();
}

bool isAddress(QualType Type) {
  if (Type->isPointerType() || Type->isReferenceType() || Type->isNullPtrType())
    return true;
  for (; const auto *Alias = Type->getAs<TypedefType>();
       Type = Alias->desugar())
    if (Alias->getDecl()->getName().starts_with("CUdeviceptr"))
      return true;
  return false;
}

bool holdsOnlyNumbers(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->isPolymorphic() ||
      Class->getNumBases() || Class->field_empty())
    return false;
  return llvm::all_of(Class->fields(), [](const FieldDecl *Field) {
    // Characters may be the storage of anything.
    QualType Part = Field->getASTContext().getBaseElementType(Field->getType());
    return (Part->isArithmeticType() && !Part->isCharType() &&
            !Part->isStdByteType() && !isAddress(Part)) ||
           holdsOnlyNumbers(Part);
  });
}

bool isStream(QualType Type) {
  return Type->isPointerType() &&
         nameOf(Type->getPointeeType()->getAsRecordDecl()) == "CUstream_st";
}

bool isMemoryPool(QualType Type) {
  return Type->isPointerType() &&
         nameOf(Type->getPointeeType()->getAsRecordDecl()) ==
             "CUmemPoolHandle_st";
}

std::optional<unsigned> streamParameter(const FunctionDecl &Function) {
  for (auto [Index, Parameter] : llvm::enumerate(Function.parameters()))
    if (isStream(Parameter->getType()))
      return Index;
  return std::nullopt;
}

QualType templateArgument(QualType Type, unsigned Index) {
  const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  if (!Instance || Index >= Instance->getTemplateArgs().size())
    return {};
  const TemplateArgument &Argument = Instance->getTemplateArgs()[Index];
  return Argument.getKind() == TemplateArgument::Type ? Argument.getAsType()
                                                      : QualType();
}

SmallVector<QualType> typeArguments(QualType Type) {
  SmallVector<QualType> Types;
  if (const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
          Type->getAsCXXRecordDecl()))
    for (const TemplateArgument &Outer : Instance->getTemplateArgs().asArray())
      for (const TemplateArgument &Each :
           Outer.getKind() == TemplateArgument::Pack ? Outer.pack_elements()
                                                     : ArrayRef(Outer))
        if (Each.getKind() == TemplateArgument::Type)
          Types.push_back(Each.getAsType());
  return Types;
}

} // namespace xfer::lower
