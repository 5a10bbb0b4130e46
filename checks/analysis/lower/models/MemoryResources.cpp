// std::pmr. An allocator is one word: its resource, or null for the default
// one, whose memory is of no known kind. A resource is called virtually.

#include "checks/analysis/lower/models/MemoryResources.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Overloads.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

static const CXXMethodDecl &methodOf(const CXXRecordDecl &Class,
                                     const Twine &Name) {
  return *cast<CXXMethodDecl>(
      methodsNamed(Class, &Class.getASTContext().Idents.get(Name.str()))
          .front());
}

/// Calls `do_allocate` or `do_deallocate`.
static Operand callResource(FunctionLowering &F, const CXXRecordDecl &Class,
                            StringRef Method, std::vector<Operand> Operands) {
  const CXXMethodDecl &Virtual = methodOf(Class, "do_" + Method);
  Operand Callee = F.Calls.overrider(Operands.front(), Class, Virtual);
  return F.Calls.emitCall(Callee, std::move(Operands), Virtual.getReturnType(),
                          Operand::none());
}

bool isPolymorphicAllocator(QualType Class) {
  return className(Class) == "std::pmr::polymorphic_allocator";
}

Operand callPolymorphicAllocator(FunctionLowering &F, Located Allocator,
                                 StringRef Method, ArrayRef<Located> Values) {
  Builder &B = F.B;
  const CXXRecordDecl &Class =
      *methodOf(*Allocator.Type->getAsCXXRecordDecl(), "resource")
           .getReturnType()
           ->getPointeeCXXRecordDecl();
  std::vector<Operand> Operands{B.load(Allocator.Address, ir::Pointer)};
  for (Located Value : Values)
    Operands.push_back(F.Memory.load(Value));
  Operands.back() = B.multiply(
      Operands.back(), F.Memory.stride(templateArgument(Allocator.Type, 0)));
  // The alignment.
  Operands.push_back(Operand::unknown());

  Operand Result = B.slot(Builder::WordSize);
  B.when(
      Operands.front(),
      [&] { B.store(Result, callResource(F, Class, Method, Operands)); },
      [&] { B.store(Result, B.unknownPointer()); });
  return B.load(Result, ir::Pointer);
}

namespace {

class MemoryResourcesModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override {
    return nameOf(Class) == "polymorphic_allocator";
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    if (Site.isConstruction()) {
      Operand Resource = constant(0);
      if (!Given.empty())
        Resource = Given[0]->getType()->isPointerType()
                       ? F.Exprs.value(Given[0])
                       : F.B.load(F.Exprs.address(Given[0]), ir::Pointer);
      F.B.store(Site.Result, Resource, ir::Pointer);
      return Operand::none();
    }
    if (!allocates(Site))
      return std::nullopt;
    Located Self{F.Calls.objectOf(Site), Site.ObjectType};
    SmallVector<Located, 2> Values;
    for (const Expr *E : Given)
      Values.push_back(F.Exprs.locate(E));
    return callPolymorphicAllocator(F, Self, nameOf(&Site.Callee), Values);
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    if (!StringRef(Site.Name).starts_with("std::pmr::memory_resource::") ||
        !allocates(Site))
      return std::nullopt;
    std::vector<Operand> Operands{F.Calls.objectOf(Site)};
    for (const Expr *E : Site.Arguments)
      Operands.push_back(F.Calls.argument(E));
    return callResource(F, *cast<CXXMethodDecl>(Site.Callee).getParent(),
                        nameOf(&Site.Callee), std::move(Operands));
  }

private:
  static bool allocates(const CallSite &Site) {
    return llvm::is_contained({"allocate", "deallocate"}, nameOf(&Site.Callee));
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createMemoryResourcesModel(const ModelRegistry &Models) {
  return std::make_unique<MemoryResourcesModel>(Models);
}

} // namespace xfer::lower
