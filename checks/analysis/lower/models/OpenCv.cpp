// OpenCV's Mat, and cv::cuda's GpuMat, HostMem and Stream. Programs read the
// field `data`, so the matrices keep their pointer there.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/OwnerModel.h"
#include "checks/analysis/lower/models/Syntax.h"

using namespace clang;

namespace xfer::lower {

/// Whether this file gives the class an allocator of its own choosing.
static bool hasOwnAllocator(QualType Type) {
  const CXXRecordDecl &Class = *Type->getAsCXXRecordDecl();
  return llvm::any_of(
      Class.lookup(&Class.getASTContext().Idents.get("setDefaultAllocator")),
      [](const NamedDecl *Setter) { return Setter->isReferenced(); });
}

/// The argument of a constructor that lends a matrix its memory, or null.
static const Expr *lentMemory(Arguments Given) {
  const auto *Found = llvm::find_if(
      Given, [](const Expr *E) { return E->getType()->isVoidPointerType(); });
  return Found == Given.end() ? nullptr : *Found;
}

/// Whether \p Mat is a local variable whose memory OpenCV allocates. A
/// parameter or a member may be a header over pinned memory.
static bool allocatesItself(const Expr *Mat) {
  const Expr *Value = onlyValueOf(Mat);
  if (!Value || hasOwnAllocator(Mat->getType()))
    return false;
  Value = unwrapped(Value);
  if (const auto *Call = dyn_cast<CallExpr>(Value))
    return llvm::is_contained(
        {"imread", "imdecode", "clone", "zeros", "ones", "blobFromImage"},
        nameOf(Call->getDirectCallee()));
  const auto *New = dyn_cast<CXXConstructExpr>(Value);
  return New && llvm::all_of(New->arguments(), [](const Expr *E) {
           return E->getType()->isIntegerType() ||
                  llvm::is_contained({"Size_", "Scalar_"},
                                     nameOf(E->getType()));
         });
}

static bool isMat(QualType Type) { return className(Type) == "cv::Mat"; }

namespace {
class OpenCvModel final : public OwnerModel {
public:
  using OwnerModel::OwnerModel;

  bool claims(QualType Class) const override {
    return llvm::is_contained({"GpuMat", "HostMem", "Stream"}, nameOf(Class)) &&
           StringRef(className(Class)).starts_with("cv::cuda::");
  }

  bool isGpuLibrary(StringRef Name) const override {
    return Name.starts_with("cv::cuda") || Name.starts_with("cv::dnn::Net");
  }

  void noteField(FunctionLowering &F, const MemberExpr &Member,
                 Operand Address) const override {
    const Expr *Object = Member.getBase();
    if (nameOf(Member.getMemberDecl()) == "data" && isMat(Object->getType()) &&
        allocatesItself(Object))
      F.Memory.describe(F.B.load(Address, ir::Pointer), Allocator::Container,
                        "cv::Mat");
  }

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    if (Site.Name == "cv::cuda::StreamAccessor::getStream")
      return data(F, F.Exprs.locate(Given[0]));
    if (Site.Name == "cv::cuda::Stream::Null") {
      Located Null{F.Memory.temporary(Site.ResultType->getPointeeType()),
                   Site.ResultType->getPointeeType()};
      create(F, Null);
      return Null.Address;
    }
    if (Site.Name == "cv::Mat::Mat" && lentMemory(Given)) {
      Located Self{Site.Result, Site.ObjectType};
      setNumbers(F, Self);
      Operand Data = lend(F, Given);
      F.B.store(fieldNamed(F, Self, "data"), Data, ir::Pointer);
      return Operand::none();
    }
    if (Site.Name == "cv::Mat::ptr" && !Site.ThroughPointer &&
        isMat(Site.ObjectType))
      return row(F, hostData(F, Site.Object), Given);
    // Each function of cv::cuda allocates an output that is empty.
    if (Site.isConstruction() && nameOf(Site.ObjectType) == "_OutputArray" &&
        Given.size() == 1 && nameOf(Given[0]->getType()) == "GpuMat" &&
        !Given[0]->getType().isConstQualified()) {
      fill(F, F.Exprs.locate(Given[0]));
      return Operand::none();
    }
    return std::nullopt;
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    if (Modelled Copied = copyOrMove(F, Site))
      return Copied;
    if (Site.isConstruction())
      return construct(F, Site);
    StringRef Name = nameOf(&Site.Callee);
    auto Self = [&] {
      return Located{F.Calls.objectOf(Site), Site.ObjectType};
    };
    if (Name == "cudaPtr" || Name == "ptr")
      return row(F, data(F, Self()), Site.Arguments);
    if (Name == "createMatHeader") {
      Located Header{Site.Result, Site.ResultType};
      Operand Data = data(F, Self());
      setNumbers(F, Header);
      F.B.store(fieldNamed(F, Header, "data"), Data, ir::Pointer);
      return Site.Result;
    }
    if (Name == "waitForCompletion") {
      F.B.emit({.Code = Op::Wait,
                .Name = F.Unit.string(Site.Name),
                .Operands = {data(F, Self())}});
    } else if (Name == "create") {
      discard(F, Site.Arguments);
      fill(F, Self());
    } else if (Name == "release") {
      Located Object = Self();
      destroy(F, Object);
      create(F, Object);
    } else if (Name == "upload" || Name == "download") {
      transfer(F, Site, Self(), /*Uploads=*/Name == "upload");
    } else {
      return std::nullopt;
    }
    return Operand::none();
  }

  Modelled streamOf(FunctionLowering &F, Located Object) const override {
    return nameOf(Object.Type) == "Stream" ? Modelled(data(F, Object))
                                           : std::nullopt;
  }

private:
  Layout layoutOf(FunctionLowering &F, Located Object) const override {
    if (nameOf(Object.Type) == "Stream")
      return OwnerModel::layoutOf(F, Object);
    return {fieldNamed(F, Object, "data"), fieldNamed(F, Object, "refcount")};
  }

  Allocator memoryIn(QualType Class) const override {
    if (nameOf(Class) == "GpuMat")
      return hasOwnAllocator(Class) ? Allocator::Pool : Allocator::Device;
    return nameOf(Class) == "Stream" ? Allocator::Stream : Allocator::Pinned;
  }

  static Operand lend(FunctionLowering &F, Arguments Given) {
    Operand Data;
    for (const Expr *E : Given)
      if (Operand Value = F.Exprs.evaluate(E); E == lentMemory(Given))
        Data = Value;
    return Data;
  }

  static Operand row(FunctionLowering &F, Operand Data, Arguments Indices) {
    for (const Expr *Index : Indices)
      Data = F.B.add(Data,
                     F.B.multiply(F.Exprs.evaluate(Index), Operand::unknown()));
    return Data;
  }

  /// The memory of what is given as an `InputArray` or an `OutputArray`.
  Operand hostData(FunctionLowering &F, const Expr *Array) const {
    const Expr *Written = unwrapped(Array);
    if (nameOf(Written->getType()) == "HostMem")
      return data(F, F.Exprs.locate(Written));
    if (!isMat(Written->getType())) {
      F.Calls.handToLibrary(F.Exprs.locate(Array));
      return F.B.unknownPointer();
    }
    Operand Data =
        F.B.load(fieldNamed(F, F.Exprs.locate(Written), "data"), ir::Pointer);
    return allocatesItself(Written)
               ? F.Memory.describe(Data, Allocator::Container, "cv::Mat")
               : Data;
  }

  /// A matrix is allocated anew only when its shape changes.
  void fill(FunctionLowering &F, Located Matrix) const {
    allocateIfEmpty(F, Matrix);
    setNumbers(F, Matrix);
  }

  void transfer(FunctionLowering &F, const CallSite &Site, Located Matrix,
                bool Uploads) const {
    Operand Host = hostData(F, Site.Arguments[0]);
    Operand Stream = constant(0);
    if (Site.Callee.getNumParams() == 2 && !Site.isConstruction())
      Stream = data(F, F.Exprs.locate(Site.Arguments[1]));
    if (Uploads)
      fill(F, Matrix);
    Operand Device = data(F, Matrix);
    Direction Way = Uploads ? Direction::HostToDevice : Direction::DeviceToHost;
    F.Memory.transfer(Uploads ? Device : Host, Uploads ? Host : Device,
                      F.B.compute(Op::Unknown, {}),
                      constant(llvm::to_underlying(Way)), Stream,
                      /*IsAsync=*/!Stream.isConstant(), Site.Name);
  }

  Modelled construct(FunctionLowering &F, const CallSite &Site) const {
    Arguments Given = Site.writtenArguments();
    auto Takes = [&](auto Test) {
      return llvm::any_of(Given,
                          [&](const Expr *E) { return Test(E->getType()); });
    };
    Located Self{Site.Result, Site.ObjectType};
    bool IsStream = nameOf(Self.Type) == "Stream";
    // These share another's memory, or bring their own allocator.
    if (!lentMemory(Given) && Takes([&](QualType Type) {
          return Type->isPointerType() || claims(Type) || nameOf(Type) == "Ptr";
        })) {
      for (const Expr *E : Given)
        if (claims(E->getType()))
          disown(F, F.Exprs.locate(E));
      setNumbers(F, Self);
      borrow(F, Self, F.B.unknownPointer());
      return Operand::none();
    }
    create(F, Self);
    if (lentMemory(Given)) {
      setNumbers(F, Self);
      borrow(F, Self, lend(F, Given));
    } else if (nameOf(Self.Type) == "GpuMat" && Takes([](QualType Type) {
                 return nameOf(Type) == "_InputArray";
               })) {
      transfer(F, Site, Self, /*Uploads=*/true);
    } else if (IsStream ||
               Takes([](QualType Type) { return !Type->isEnumeralType(); })) {
      discard(F, Given);
      fill(F, Self);
    }
    return Operand::none();
  }
};
} // namespace

std::unique_ptr<LibraryModel> createOpenCvModel(const ModelRegistry &Models) {
  return std::make_unique<OpenCvModel>(Models);
}

} // namespace xfer::lower
