// ATen's tensors. One is a word that points to what its copies share. Its
// memory comes from caching allocators, which order its reuse themselves, so it
// is never released here.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/OwnerModel.h"
#include "checks/analysis/lower/models/TorchOptions.h"
#include "checks/analysis/lower/models/TorchStreams.h"

using namespace clang;

namespace xfer::lower {

static Operand constant(Placement Where) {
  return Where == Placement::Unknown ? Operand::unknown()
                                     : constant(llvm::to_underlying(Where));
}

namespace {
struct Tensor {
  Operand Data, Device, Bytes;
};

/// Lowers one call that takes or gives tensors.
class TensorCall {
public:
  TensorCall(FunctionLowering &F, const CallSite &Site)
      : F(F), B(F.B), Site(Site), Name(nameOf(&Site.Callee)) {}

  Modelled method() {
    if (Site.isConstruction() ||
        Site.Callee.getOverloadedOperator() == OO_Equal)
      return constructOrAssign();
    if (Name == "item")
      return item();
    if (Name == "copy_")
      return copyInto();
    if (Name == "to" || Name == "cpu" || Name == "cuda")
      return moveToDevice();
    if (Name == "pin_memory")
      return give(allocate(Allocator::HostPool, self().Bytes));
    if (Name.ends_with("data_ptr") ||
        (Name == "data" && Site.ResultType->isPointerType()))
      return self().Data;
    if (Name == "is_cuda" || Name == "is_cpu")
      return isOn(self(), Name == "is_cpu" ? Placement::Cpu : Placement::Cuda);
    if (llvm::is_contained({"view", "detach", "squeeze", "unsqueeze"}, Name) ||
        Site.Callee.getOverloadedOperator() == OO_Subscript ||
        llvm::is_contained({"select", "narrow", "slice"}, Name))
      return view();
    if (Name == "accessor" || Name.contains("packed_accessor"))
      return accessor();
    if (isTensor(Site.ResultType.getNonReferenceType()) ||
        Site.ResultType->isVoidType() || Name == "equal" ||
        Name == "allclose" || Name == "is_nonzero" || Name == "storage")
      return operate();
    return ask();
  }

  Modelled function() {
    if (isTensor(Site.ResultType) && Name == "from_blob") {
      Operand Data = F.Exprs.value(Site.Arguments[0]);
      discard(F, Site.Arguments.drop_front());
      TensorOptions Options = readOptions(Site);
      return give({Data, deviceOf(Options, constant(Placement::Cpu)),
                   bytesOf(Options)});
    }
    bool TakesTensor = llvm::any_of(
        Site.Arguments, [](const Expr *E) { return isTensor(E->getType()); });
    if (isTensor(Site.ResultType) && !TakesTensor &&
        argumentNamed(Site, "options") && !argumentNamed(Site, "tensors"))
      return create();
    if (Name == "device_of")
      return ask();
    return TakesTensor && !Site.isConstruction() ? operate() : std::nullopt;
  }

private:
  enum Word { DataWord, DeviceWord, BytesWord, Words };

  Tensor load(Operand Object) {
    Operand Shared = B.load(Object, ir::Pointer);
    return {B.load(B.word(Shared, DataWord), ir::Pointer),
            B.load(B.word(Shared, DeviceWord)),
            B.load(B.word(Shared, BytesWord))};
  }
  Tensor self() { return load(F.Calls.objectOf(Site)); }

  void store(Operand Shared, const Tensor &Value) {
    B.store(B.word(Shared, DataWord), Value.Data, ir::Pointer);
    B.store(B.word(Shared, DeviceWord), Value.Device);
    B.store(B.word(Shared, BytesWord), Value.Bytes);
  }

  Operand give(const Tensor &Value) {
    Operand Shared =
        F.Memory.allocate(Allocator::Container,
                          constant(Words * Builder::WordSize), 0, "at::Tensor");
    store(Shared, Value);
    B.store(Site.Result, Shared, ir::Pointer);
    return Site.Result;
  }

  /// A copy may convert the elements, so the buffer is given no size that the
  /// copy's could be held against.
  Tensor allocate(Allocator Memory, Operand Bytes) {
    return {
        F.Memory.allocate(Memory, Operand::unknown(), ir::Writes, "at::Tensor"),
        constant(Memory == Allocator::Pool ? Placement::Cuda : Placement::Cpu),
        Bytes};
  }

  Operand isOn(const Tensor &Which, Placement Where) {
    return B.compute(Op::Eq, {Which.Device, constant(Where)});
  }

  Operand deviceOf(const TensorOptions &Options, Operand Default) {
    if (Options.DeviceOf)
      return load(F.Exprs.address(Options.DeviceOf)).Device;
    return Options.Device ? constant(*Options.Device) : Default;
  }

  /// With no type a tensor holds floats.
  static Operand bytesOf(const TensorOptions &Options) {
    int64_t Bytes =
        Options.Elements.value_or(0) * Options.ElementBytes.value_or(4);
    return Bytes > 0 ? constant(Bytes) : Operand::unknown();
  }

  /// The direction is stated only where both devices are known.
  void transfer(const Tensor &To, const Tensor &From, bool IsAsync) {
    auto Way = [&](Placement Target, Placement Source, Direction Then,
                   Operand Else) {
      return B.compute(Op::Select, {B.compute(Op::And, {isOn(To, Target),
                                                        isOn(From, Source)}),
                                    constant(llvm::to_underlying(Then)), Else});
    };
    Operand Stated =
        Way(Placement::Cuda, Placement::Cpu, Direction::HostToDevice,
            Way(Placement::Cpu, Placement::Cuda, Direction::DeviceToHost,
                constant(llvm::to_underlying(Direction::Inferred))));
    F.Memory.transfer(To.Data, From.Data, From.Bytes, Stated,
                      currentTorchStream(F), IsAsync,
                      ("at::Tensor::" + Name).str());
  }

  /// Nothing if only the run can tell.
  std::optional<bool> isNonBlocking() const {
    const Expr *Flag = argumentNamed(Site, "non_blocking");
    bool Value = false;
    if (Flag && !Flag->EvaluateAsBooleanCondition(Value, F.Context))
      return std::nullopt;
    return Value;
  }

  Modelled constructOrAssign() {
    if (Site.Arguments.empty()) {
      B.store(Site.Result, constant(0), ir::Pointer);
      return Operand::none();
    }
    // An assignment to a temporary, as in `a[0] = b`, copies the elements.
    if (Site.Object && !Site.ThroughPointer && !Site.Object->isLValue())
      return operate();
    if (!isTensor(Site.Arguments[0]->getType()))
      return std::nullopt;
    Operand Shared = B.load(F.Exprs.address(Site.Arguments[0]), ir::Pointer);
    Operand Self = F.Calls.objectOf(Site);
    B.store(Self, Shared, ir::Pointer);
    return Self;
  }

  Operand create() {
    discard(F, Site.Arguments);
    TensorOptions Options = readOptions(Site);
    Placement Where = Options.Device.value_or(Placement::Cpu);
    Operand Bytes = bytesOf(Options);
    if (Where == Placement::Cuda)
      return give(allocate(Allocator::Pool, Bytes));
    if (Where == Placement::Cpu && Options.Pins == Options.MayPin)
      return give(allocate(
          Options.Pins ? Allocator::HostPool : Allocator::Container, Bytes));
    return give(
        {B.unknownPointer(), deviceOf(Options, constant(Where)), Bytes});
  }

  Operand item() {
    Tensor From = self();
    // Unless the tensor is known to be on a GPU, the copy has no size to be
    // judged by.
    From.Bytes =
        B.compute(Op::Select, {isOn(From, Placement::Cuda),
                               Site.Result ? constant(Builder::WordSize)
                                           : F.Memory.size(Site.ResultType),
                               B.compute(Op::Unknown, {})});
    // A destination on the host would make any copy to it a download.
    Tensor To{B.unknownPointer(), constant(Placement::Cpu)};
    B.when(
        isOn(From, Placement::Cpu),
        [&] { B.emit(Op::Access, {From.Data, constant(1)}, ir::Reads); },
        [&] { transfer(To, From, /*IsAsync=*/false); });
    return unknownResult();
  }

  Modelled copyInto() {
    std::optional<bool> IsAsync = isNonBlocking();
    if (!IsAsync)
      return operate();
    Operand Self = F.Calls.objectOf(Site);
    Tensor From = load(F.Exprs.address(Site.Arguments[0])), To = load(Self);
    B.when(
        B.compute(Op::Eq, {To.Device, From.Device}),
        [&] { work({To.Data, From.Data}); },
        [&] { transfer(To, From, *IsAsync); });
    return Self;
  }

  Modelled moveToDevice() {
    TensorOptions Options{.Device =
                              Name == "cpu" ? Placement::Cpu : Placement::Cuda};
    if (Name == "to")
      Options = readOptions(Site);
    Placement Target = Options.Device.value_or(Placement::Unknown);
    std::optional<bool> IsAsync = isNonBlocking();
    if (Target == Placement::Unknown || !IsAsync)
      return operate();
    Tensor From = self();
    discard(F, Site.Arguments);
    // What a download that does not block returns is pinned.
    Allocator Memory = *IsAsync ? Allocator::HostPool : Allocator::Container;
    if (Target == Placement::Cuda)
      Memory = Allocator::Pool;
    Operand Data = B.slot(Builder::WordSize);
    B.when(
        isOn(From, Target),
        [&] {
          // With a type or `copy` it may be a new tensor.
          B.store(Data, Name == "to" ? B.unknownPointer() : From.Data,
                  ir::Pointer);
        },
        [&] {
          Tensor To = allocate(Memory, From.Bytes);
          transfer(To, From, *IsAsync);
          B.store(Data, To.Data, ir::Pointer);
        });
    return give({B.load(Data, ir::Pointer), constant(Target),
                 Options.ElementBytes ? Operand::unknown() : From.Bytes});
  }

  Operand view() {
    Tensor Whole = self();
    discard(F, Site.Arguments);
    if (Name.empty() || Name == "select" || Name == "narrow" ||
        Name == "slice") {
      Whole.Data = B.add(Whole.Data, B.compute(Op::Unknown, {}));
      Whole.Bytes = Operand::unknown();
    }
    return give(Whole);
  }

  /// What an accessor or a kernel then does with the elements is not followed.
  Operand accessor() {
    Operand Data = self().Data;
    B.emit(Op::Call, {F.Unit.libraryCode(), Data});
    return unknownResult();
  }

  /// A question about a tensor's shape or type.
  Operand ask() {
    if (Site.Object)
      F.Calls.objectOf(Site);
    discard(F, Site.Arguments);
    return unknownResult();
  }

  Operand unknownResult() {
    if (!isAggregate(Site.ResultType))
      return F.Exprs.unknown(Site.ResultType);
    return F.Calls.emitCall(F.Unit.libraryCode(), {}, Site.ResultType,
                            Site.Result);
  }

  /// An operator may run on the host or on the current stream, and may wait.
  void work(ArrayRef<Operand> Buffers) {
    Operand Stream = currentTorchStream(F);
    ir::StringId Called = F.Unit.string(Site.Name);
    B.emit({.Code = Op::Launch,
            .Name = Called,
            .Operands = {Stream, Operand::none()}});
    B.emit({.Code = Op::Wait,
            .Flags = ir::Maybe,
            .Name = Called,
            .Operands = {Stream}});
    std::vector<Operand> Operands{F.Unit.libraryCode()};
    llvm::append_range(Operands, Buffers);
    B.emit(Op::Call, std::move(Operands));
  }

  /// Any other operator. Its result lies with its first operand, unless an
  /// argument says otherwise.
  Modelled operate() {
    SmallVector<Operand> Objects, Buffers;
    if (Site.Object && isTensor(Site.ObjectType))
      Objects.push_back(F.Calls.objectOf(Site));
    else if (Site.Object)
      Buffers.push_back(F.Calls.objectOf(Site));
    for (const Expr *E : Site.Arguments)
      (isTensor(E->getType()) ? Objects : Buffers)
          .push_back(F.Calls.argument(E));
    for (Operand Object : Objects)
      Buffers.push_back(load(Object).Data);
    work(Buffers);
    Operand Device = load(Objects.front()).Device;
    bool ReturnsOperand = Site.ResultType->isReferenceType() &&
                          isTensor(Site.ResultType->getPointeeType());
    if (ReturnsOperand && (Name.contains("resize") || Name == "set_"))
      store(B.load(Objects.front(), ir::Pointer),
            {B.unknownPointer(), Device, Operand::unknown()});
    if (ReturnsOperand && !Name.ends_with("_outf") && !Name.contains("grad"))
      return Objects.front();
    if (!isTensor(Site.ResultType))
      return unknownResult();
    if (argumentNamed(Site, "other") && (Name == "to" || Name == "type_as"))
      Device = load(Objects.back()).Device;
    return give({B.unknownPointer(), deviceOf(readOptions(Site), Device),
                 Operand::unknown()});
  }

  FunctionLowering &F;
  Builder &B;
  const CallSite &Site;
  StringRef Name;
};

class TorchTensorsModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  bool claims(QualType Class) const override { return isTensor(Class); }
  bool isPartial() const override { return true; }
  bool needsDestruction(FunctionLowering &, QualType) const override {
    return false;
  }
  bool isGpuLibrary(StringRef Name) const override {
    return Name.starts_with("at::") || Name.starts_with("torch::");
  }

  Modelled callOnObject(FunctionLowering &F,
                        const CallSite &Site) const override {
    return TensorCall(F, withResult(F, Site)).method();
  }
  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    return TensorCall(F, withResult(F, Site)).function();
  }

  bool copy(FunctionLowering &F, Located To, Operand From) const override {
    F.B.store(To.Address, F.B.load(From, ir::Pointer), ir::Pointer);
    return true;
  }

  Modelled ambientStreamOf(FunctionLowering &F) const override {
    return currentTorchStream(F);
  }
  StringRef ambientStreamName() const override {
    return "at::cuda::getCurrentCUDAStream()";
  }

private:
  static CallSite withResult(FunctionLowering &F, CallSite Site) {
    if (!Site.Result && isTensor(Site.ResultType))
      Site.Result = F.Memory.temporary(Site.ResultType);
    return Site;
  }
};
} // namespace

std::unique_ptr<LibraryModel>
createTorchTensorsModel(const ModelRegistry &Models) {
  return std::make_unique<TorchTensorsModel>(Models);
}

} // namespace xfer::lower
