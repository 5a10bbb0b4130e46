// The classes that the config says own a buffer. The pointer is kept in the
// first pointer field, so that the class's own code agrees with the model.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/OwnerModel.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace xfer::lower {

namespace {
class ConfiguredOwners final : public OwnerModel {
public:
  ConfiguredOwners(const ModelRegistry &Models, ArrayRef<Wrapper> Wrappers)
      : OwnerModel(Models) {
    for (const Wrapper &Entry : Wrappers)
      if (Entry.Effect == Wrapper::Kind::Own) {
        Classes[StringRef(Entry.Name).rsplit("::").first] = Entry;
        Accessors.insert(Entry.Name);
      }
  }

  bool claims(QualType Class) const override {
    return Classes.contains(className(Class));
  }

  /// A copy may share the buffer or make another, so neither object is taken
  /// to release what it had.
  bool copy(FunctionLowering &F, Located To, Operand From) const override {
    borrow(F, {From, To.Type}, F.B.unknownPointer());
    setNumbers(F, To);
    borrow(F, To, F.B.unknownPointer());
    return true;
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    if (Modelled Copied = copyOrMove(F, Site))
      return Copied;
    if (Accessors.contains(Site.Name)) {
      Located Self{F.Calls.objectOf(Site), Site.ObjectType};
      return F.Memory.describe(data(F, Self), memoryIn(Self.Type),
                               className(Self.Type));
    }
    unsigned Position = entryOf(Site.ObjectType).Size.value_or(0);
    if (!Site.isConstruction() || Position >= Site.Arguments.size() ||
        !Site.Arguments[Position]->getType()->isIntegerType())
      return std::nullopt;
    Operand Size = Operand::unknown();
    for (auto [Index, E] : llvm::enumerate(Site.Arguments))
      if (Operand Value = F.Exprs.evaluate(E);
          Index == entryOf(Site.ObjectType).Size)
        Size = Value;
    Located Self{Site.Result, Site.ObjectType};
    setNumbers(F, Self);
    allocate(F, Self, Size);
    return Operand::none();
  }

private:
  const Wrapper &entryOf(QualType Class) const {
    return Classes.at(className(Class));
  }

  Allocator memoryIn(QualType Class) const override {
    return entryOf(Class).Memory;
  }

  Layout layoutOf(FunctionLowering &F, Located Object) const override {
    for (const FieldDecl *Field : Object.Type->getAsRecordDecl()->fields())
      if (Field->getType()->isPointerType() && !isStream(Field->getType())) {
        Operand Address = F.Memory.field(Object.Address, *Field);
        return {Address, Address};
      }
    return {Object.Address, Object.Address};
  }

  llvm::StringMap<Wrapper> Classes;
  llvm::StringSet<> Accessors;
};
} // namespace

std::unique_ptr<LibraryModel>
createConfiguredOwnersModel(const ModelRegistry &Models,
                            ArrayRef<Wrapper> Wrappers) {
  return std::make_unique<ConfiguredOwners>(Models, Wrappers);
}

} // namespace xfer::lower
