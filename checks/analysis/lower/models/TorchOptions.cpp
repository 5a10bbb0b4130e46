// Follows `at::device(at::kCUDA).dtype(at::kInt)` and its like, through
// constants and local variables.

#include "checks/analysis/lower/models/TorchOptions.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Types.h"
#include "checks/analysis/lower/models/Syntax.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace xfer::lower {

bool isTensor(QualType Type) {
  StringRef Name = nameOf(Type);
  return (Name == "Tensor" || Name == "TensorBase") &&
         outermostNamespace(*Type->getAsCXXRecordDecl()) == "at";
}

const Expr *argumentNamed(const CallSite &Site, StringRef Name) {
  for (auto [Parameter, Given] :
       llvm::zip(Site.Callee.getFirstDecl()->parameters(), Site.Arguments))
    if (nameOf(Parameter) == Name)
      return Given;
  return nullptr;
}

static StringRef tagOf(QualType Type) {
  if (nameOf(Type) == "optional")
    Type = templateArgument(Type, 0);
  return nameOf(Type->getAsTagDecl());
}

static bool namesDevice(StringRef Tag) {
  return Tag == "Device" || Tag == "DeviceType" || Tag == "TensorOptions";
}

static bool namesType(StringRef Tag) {
  return Tag == "ScalarType" || Tag == "TypeMeta" || Tag == "TensorOptions";
}

static void readEnumerator(StringRef Tag, StringRef Name, TensorOptions &Out) {
  if (Tag == "DeviceType")
    Out.Device = llvm::StringSwitch<Placement>(Name)
                     .Case("CPU", Placement::Cpu)
                     .Case("CUDA", Placement::Cuda)
                     .Default(Placement::Unknown);
  else if (Tag == "ScalarType")
    Out.ElementBytes = llvm::StringSwitch<int64_t>(Name)
                           .Cases({"Byte", "Char", "Bool"}, 1)
                           .Cases({"Short", "Half", "BFloat16"}, 2)
                           .Cases({"Int", "Float"}, 4)
                           .Cases({"Long", "Double"}, 8)
                           .Default(0);
}

static void readPinning(const Expr *E, const ASTContext &Context,
                        TensorOptions &Out) {
  E = unwrapped(E);
  bool Value = false;
  bool IsKnown = E->getType()->isBooleanType()
                     ? E->EvaluateAsBooleanCondition(Value, Context)
                     : nameOf(E->getType()) == "nullopt_t";
  Out.Pins = IsKnown && Value;
  Out.MayPin = !IsKnown || Value;
}

static void readUnknown(StringRef Tag, TensorOptions &Out) {
  if (namesDevice(Tag)) {
    Out.Device = Placement::Unknown;
    Out.DeviceOf = nullptr;
  }
  if (namesType(Tag))
    Out.ElementBytes = 0;
  Out.MayPin |= Tag == "TensorOptions";
}

static void readLike(const Expr *Tensor, StringRef Tag, TensorOptions &Out) {
  bool MayPin = Out.MayPin;
  readUnknown(Tag, Out);
  Out.MayPin = MayPin;
  if (namesDevice(Tag) && isa<DeclRefExpr>(unwrapped(Tensor)) &&
      isTensor(unwrapped(Tensor)->getType()))
    Out.DeviceOf = unwrapped(Tensor);
}

static void read(const Expr *E, const ASTContext &Context, TensorOptions &Out) {
  E = unwrapped(E);
  StringRef Tag = tagOf(E->getType());
  if (!namesDevice(Tag) && !namesType(Tag))
    return;
  auto ReadAll = [&](const auto &Parts) {
    for (const Expr *Part : Parts)
      read(Part, Context, Out);
  };
  const auto *Name = dyn_cast<DeclRefExpr>(E);
  const auto *Call = dyn_cast<CallExpr>(E);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (Name && isa<EnumConstantDecl>(Name->getDecl())) {
    readUnknown(Tag, Out);
    readEnumerator(Tag, nameOf(Name->getDecl()), Out);
  } else if (const Expr *Value = onlyValueOf(E)) {
    // `Device Gpu = "cuda"` is unwrapped to a value that says nothing.
    if (tagOf(unwrapped(Value)->getType()).empty())
      readUnknown(Tag, Out);
    read(Value, Context, Out);
  } else if (const auto *Cast = dyn_cast<ExplicitCastExpr>(E)) {
    if (tagOf(unwrapped(Cast->getSubExpr())->getType()).empty())
      readUnknown(Tag, Out);
    read(Cast->getSubExpr(), Context, Out);
  } else if (const auto *New = dyn_cast<CXXConstructExpr>(E)) {
    if (Tag != "TensorOptions")
      readUnknown(Tag, Out);
    ReadAll(New->arguments());
  } else if (Callee && llvm::is_contained({"at", "c10", "torch"},
                                          outermostNamespace(*Callee))) {
    const auto *Method = dyn_cast<CXXMemberCallExpr>(Call);
    const Expr *Object = Method ? Method->getImplicitObjectArgument() : nullptr;
    if (Object && isTensor(Method->getObjectType()))
      return readLike(Object, Tag, Out);
    if (Object)
      read(Object, Context, Out);
    StringRef Sets = nameOf(Callee);
    if (Tag != "TensorOptions")
      readUnknown(Tag, Out);
    else if (Sets == "pinned_memory")
      readPinning(Call->getArg(0), Context, Out);
    else if (Sets == "dtype")
      readUnknown("ScalarType", Out);
    else if (Sets.starts_with("device"))
      readUnknown("Device", Out);
    ReadAll(Call->arguments());
  } else {
    readUnknown(Tag, Out);
  }
}

/// The product of `{2, 3}`, or the value of a lone `6`.
static std::optional<int64_t> productOf(const Expr *E,
                                        const ASTContext &Context) {
  E = E->IgnoreImplicit();
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(E))
    return productOf(List->getSubExpr(), Context);
  if (const auto *New = dyn_cast<CXXConstructExpr>(E))
    return New->getNumArgs() == 1 ? productOf(New->getArg(0), Context)
                                  : std::nullopt;
  if (const auto *List = dyn_cast<InitListExpr>(E)) {
    std::optional<int64_t> Product = 1;
    for (const Expr *Each : List->inits()) {
      std::optional<int64_t> Factor = productOf(Each, Context);
      Product = Product && Factor ? llvm::checkedMul(*Product, *Factor)
                                  : std::nullopt;
    }
    return Product;
  }
  Expr::EvalResult Folded;
  if (E->containsErrors() || !E->EvaluateAsInt(Folded, Context))
    return std::nullopt;
  return toInt64(Folded.Val.getInt());
}

TensorOptions readOptions(const CallSite &Site) {
  const ASTContext &Context = Site.Callee.getASTContext();
  TensorOptions Out;
  for (const Expr *E : Site.Arguments) {
    // A string or a number may be converted to a device.
    if (QualType Written = unwrapped(E)->getType();
        Written->isArrayType() || Written->isPointerType() ||
        nameOf(Written) == "basic_string" ||
        nameOf(Written) == "DeprecatedTypeProperties")
      readUnknown(tagOf(E->getType()), Out);
    read(E, Context, Out);
  }
  if (const Expr *Pins = argumentNamed(Site, "pin_memory"))
    readPinning(Pins, Context, Out);
  for (StringRef Name : {"size", "sizes"})
    if (const Expr *Sizes = argumentNamed(Site, Name))
      Out.Elements = productOf(Sizes, Context);
  return Out;
}

} // namespace xfer::lower
