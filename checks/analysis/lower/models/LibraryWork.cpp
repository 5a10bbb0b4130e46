// The work of cuBLAS, cuDNN, cuFFT, NCCL and CUB, as a launch on the stream
// that its handle or its argument names.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace xfer::lower {

static bool containsAny(StringRef Name, ArrayRef<StringRef> Parts) {
  return llvm::any_of(Parts,
                      [&](StringRef Part) { return Name.contains(Part); });
}

static bool takesHandle(const FunctionDecl &Function) {
  if (Function.param_empty())
    return false;
  QualType First = Function.getParamDecl(0)->getType();
  StringRef Class =
      First->isPointerType() ? nameOf(First->getPointeeType()) : "";
  return Class == "cublasContext" || Class == "cudnnContext" ||
         nameOf(&Function).starts_with("cufftExec");
}

static bool queuesWork(const CallSite &Site) {
  StringRef Name = Site.Name;
  if (Name.starts_with("cub::Device") || Name.starts_with("nccl") ||
      Name == "cublasLtMatmul")
    return streamParameter(Site.Callee).has_value();
  return takesHandle(Site.Callee) &&
         !containsAny(Name, {"Set", "Get", "Find", "Query", "Init", "Build",
                             "Restore", "Backend"});
}

/// The signatures of cuFFT and CUB do not say what is only read.
static bool isOnlyRead(const CallSite &Site, const ParmVarDecl &Parameter) {
  StringRef Name = nameOf(&Parameter);
  return Name == "idata" || (StringRef(Site.Name).starts_with("cub::") &&
                             !containsAny(Name, {"out", "temp", "histogram"}));
}

namespace {

class LibraryWorkModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    if (Site.Object || Site.Result || !queuesWork(Site) ||
        llvm::any_of(Site.Arguments, [](const Expr *E) {
          return E->getType()->isRecordType();
        }))
      return std::nullopt;
    std::vector<Operand> Operands(ir::LaunchArguments);
    Operand Scratch;
    for (auto [Parameter, Written] :
         llvm::zip(Site.Callee.parameters(), Site.Arguments)) {
      Operand Value = F.Exprs.evaluate(Written);
      QualType Type = Parameter->getType();
      if (isStream(Type)) {
        Operands[ir::LaunchStream] = Value;
      } else if (Parameter->getFunctionScopeIndex() == 0 &&
                 takesHandle(Site.Callee)) {
        Operands[ir::LaunchStream] = F.B.load(Value, ir::Pointer);
      } else if (Type->isReferenceType()) {
        F.Calls.handToLibrary({Value, Written->getType()});
      } else if (Type->isPointerType() &&
                 (!Type->getPointeeType()->isRecordType() ||
                  !Type->getPointeeType()->isIncompleteType())) {
        Value.ReadOnly = Type->getPointeeType().isConstQualified() ||
                         isOnlyRead(Site, *Parameter);
        Operands.push_back(Value);
        if (nameOf(Parameter) == "d_temp_storage")
          Scratch = Value;
      }
    }
    // What NCCL uses of a buffer depends on the rank.
    uint16_t Flags =
        ir::Writes |
        (StringRef(Site.Name).starts_with("nccl") ? ir::Shifted : 0);
    llvm::SaveAndRestore Macro(F.B.InMacro, Site.InMacro);
    // Given no scratch memory, CUB only says how much it needs.
    F.B.when(Scratch ? Scratch : constant(1), [&] {
      F.B.emit({.Code = Op::Launch,
                .Flags = Flags,
                .Name = F.Unit.string(ir::plainName(Site.Name)),
                .Operands = Operands});
    });
    return constant(0);
  }
};

} // namespace

std::unique_ptr<LibraryModel>
createLibraryWorkModel(const ModelRegistry &Models) {
  return std::make_unique<LibraryWorkModel>(Models);
}

} // namespace xfer::lower
