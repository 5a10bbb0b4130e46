// The effect of a row picks the instructions.

#include "checks/analysis/lower/ApiCall.h"
#include "checks/analysis/lower/ApiArguments.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Inspection.h"
#include "checks/analysis/lower/Launches.h"

using namespace clang;

namespace xfer::lower {

using ir::Effect;
using ir::Role;
using ir::Trait;

// From Linux's <sys/mman.h>.
constexpr int64_t MapAnonymous = 0x20, MapHugePages = 0x40000;
/// MAP_LOCKED and MAP_POPULATE.
constexpr int64_t MapFaultsPagesIn = 0x2000 | 0x8000;
/// MADV_HUGEPAGE, and MADV_POPULATE_READ. MADV_POPULATE_WRITE is the next.
constexpr int64_t AdviceHugePages = 14, AdvicePopulate = 22;
/// CU_MEMORYTYPE_HOST.
constexpr int64_t HostMemoryType = 1;
/// cudaMemLocationTypeDevice and cudaMemAllocationTypeManaged.
constexpr int64_t DeviceLocation = 1, ManagedAllocation = 2;
/// cudaDevAttrPageableMemoryAccess, and the same with UsesHostPageTables.
constexpr int64_t PageableAccessAttributes[] = {88, 100};

namespace {

class ApiCall {
public:
  ApiCall(FunctionLowering &F, const ir::Api &Row, const CallSite &Site)
      : F(F), B(F.B), Row(Row), Site(Site), Name(ir::plainName(Site.Name)),
        Self(Site.Object ? F.Calls.objectOf(Site) : Operand::none()),
        Args(F, Row, Site) {}

  Operand lower() {
    llvm::SaveAndRestore Macro(B.InMacro, Site.InMacro);
    if (Row.Marks != ir::Mark::None)
      B.mark(Row.Marks, get(Role::Pointer, get(Role::Value)));
    Operand Result = apply();
    if (Row.Does == Effect::Inspect)
      return Result;
    for (Operand Unmodelled : Args.all(Role::Other))
      F.Calls.handToLibrary({Unmodelled, F.Context.VoidPtrTy});
    for (Operand Escaping : Args.all(Role::Escapes))
      F.Calls.handToLibrary({Escaping, F.Context.VoidTy});
    if (Operand Out = get(Role::Out))
      B.emit(Op::Store,
             {Out, constant(Args.outSize()),
              std::exchange(Result, Operand::none())},
             givesPointer() ? ir::Pointer : 0);
    if (Site.Result && Row.Does != Effect::Assemble)
      F.Calls.handToLibrary({Site.Result, Site.ResultType});
    if (Result)
      return Result;
    if (Self && Site.ResultType->isReferenceType())
      return Self;
    // CUDA's calls are assumed to succeed, which leaves error paths out.
    return Site.ResultType->isEnumeralType() || Row.has(Trait::ReturnsErrno)
               ? constant(0)
               : F.Exprs.unknown(Site.ResultType);
  }

private:
  Operand get(Role Wanted, Operand Otherwise = {}) const {
    return Args.get(Wanted, Otherwise);
  }
  Operand stream() const { return get(Role::Stream, constant(0)); }
  Operand device() const { return get(Role::Device, Operand::unknown()); }
  Operand equals(Operand Value, int64_t Number) {
    return B.compute(Op::Eq, {Value, constant(Number)});
  }
  bool givesPointer() const {
    return Row.Memory != Allocator::Unknown || Row.Does == Effect::GetStream ||
           Row.Marks == ir::Mark::DeviceAlias;
  }

  /// A context is represented as its device plus one, so that none is null.
  Operand contextOf(Operand Device) { return B.add(Device, constant(1)); }

  ir::Instruction named(Op Code, std::vector<Operand> Operands) const {
    return {.Code = Code,
            .Memory = Row.Memory,
            .Flags = Row.Flags,
            .Name = F.Unit.string(Name),
            .Operands = std::move(Operands)};
  }

  Operand emit(Op Code, std::vector<Operand> Operands = {}) {
    B.emit(named(Code, std::move(Operands)));
    return Operand::none();
  }

  /// Emits the effect. Returns the function's result, or the value for its
  /// `out` argument.
  Operand apply() {
    Operand Pointer = get(Role::Pointer);
    switch (Row.Does) {
    case Effect::Nothing:
    case Effect::Mark:
      return Operand::none();
    case Effect::Allocate:
      return B.compute(
          named(Op::Allocate,
                {Args.size(), get(Role::Flags, constant(0)), get(Role::Device),
                 get(Role::Pool), get(Role::Stream)}));
    case Effect::Reallocate:
      emit(Op::Release, {Pointer});
      return F.Memory.allocate(Row.Memory, Args.size(), ir::Writes, Name);
    case Effect::Map:
      return map();
    case Effect::Advise:
      return advise();
    case Effect::CreatePool:
      return B.compute(
          named(Op::Allocate, {Operand::unknown(), memoryOfPool(), device()}));
    case Effect::Import:
      B.emit({.Code = Op::EnablePeer,
              .Memory = Allocator::Device,
              .Operands = {Operand::unknown()}});
      return B.compute(named(Op::Allocate, {Operand::unknown(), Operand::none(),
                                            B.compute(Op::Unknown, {})}));
    case Effect::MapPhysical:
      return emit(Op::Map, {Pointer, get(Role::Value)});
    case Effect::Release:
      return emit(Op::Release, {Pointer, get(Role::Stream)});
    case Effect::Register:
      return emit(Op::Register, {Pointer, Args.size()});
    case Effect::Unregister:
      return emit(Op::Unregister, {Pointer});
    case Effect::DestroyContext:
      emit(Op::Wait, {Operand::none()});
      return emit(Op::Unregister, {Operand::none()});
    case Effect::Copy:
      return copy();
    case Effect::Set:
      return emit(Op::Fill,
                  {withElementSize(Pointer, Role::Pointer), Args.size(),
                   stream(), get(Role::ToPitch), Args.width()});
    case Effect::Enqueue:
      return enqueue();
    case Effect::Callback:
      return callback();
    case Effect::GetBuffer: {
      Operand Buffer = B.load(Pointer, ir::Pointer);
      emit(Op::Describe, {Buffer});
      return Buffer;
    }
    case Effect::SetStream:
      B.store(Pointer, stream(), ir::Pointer);
      return Operand::none();
    case Effect::GetStream:
      return B.load(Pointer, ir::Pointer);
    case Effect::Wait:
      return emit(Op::Wait, {Pointer ? Operand::unknown()
                                     : get(Role::Event, get(Role::Stream))});
    case Effect::Query:
      return B.compute(named(Op::Query, {get(Role::Event, stream())}));
    case Effect::RecordEvent:
      return emit(Op::Record, {get(Role::Event), get(Role::Stream)});
    case Effect::AwaitEvent:
      return emit(Op::Await,
                  {get(Role::Stream), get(Role::Event, Operand::unknown())});
    case Effect::BeginCapture:
      return emit(Op::BeginCapture, {stream(), get(Role::Value)});
    case Effect::EndCapture:
      return emit(Op::EndCapture, {stream()});
    case Effect::AskCapture:
      return B.compute(named(Op::AskCapture, {stream()}));
    case Effect::SetDevice:
      return emit(Op::SetDevice, {device()});
    case Effect::GetDevice:
      return B.compute(Op::GetDevice, {});
    case Effect::GetContext:
      return contextOf(B.compute(Op::GetDevice, {}));
    case Effect::CreateContext:
      emit(Op::SetDevice, {device()});
      [[fallthrough]];
    case Effect::RetainContext:
      return contextOf(device());
    case Effect::EnablePeer:
      return emit(Op::EnablePeer, {device(), Pointer});
    case Effect::CanAccessPeer:
      return B.compute(Op::CanAccessPeer, {});
    case Effect::AskDevice:
      if (Operand Asked = get(Role::Value);
          Asked.isConstant() &&
          llvm::is_contained(PageableAccessAttributes, Asked.Value))
        B.mark(ir::Mark::AsksPageableAccess);
      return Operand::none();
    case Effect::Inspect:
      return lowerInspection(F, {get(Role::Other), Args.pointeeOf(Role::Other)},
                             Pointer, get(Role::Value));
    case Effect::Access:
    case Effect::Fill:
      return access();
    case Effect::Identity:
      return get(Role::Value);
    case Effect::Assemble:
      for (auto [Field, Value] : llvm::zip(
               Site.ResultType->getAsRecordDecl()->fields(), Args.given()))
        F.Memory.store({F.Memory.field(Site.Result, *Field), Field->getType()},
                       Value);
      return Site.Result;
    case Effect::Minimum:
    case Effect::Maximum:
      return extreme();
    case Effect::ThreadNumber:
      return B.compute(Op::ThreadNumber, {});
    }
    llvm_unreachable("every effect is handled");
  }

  Operand map() {
    Operand Bytes = Args.size(), Flags = get(Role::Flags),
            Mapping = B.slot(Builder::WordSize);
    Operand Bits =
        B.compute(Op::And, {Flags, constant(MapAnonymous | MapFaultsPagesIn)});
    B.when(
        equals(Bits, MapAnonymous),
        [&] {
          B.store(Mapping,
                  F.Memory.allocate(Allocator::AnonymousMap, Bytes, 0, Name));
        },
        [&] {
          B.store(Mapping, F.Memory.allocate(Allocator::FileMap, Bytes,
                                             ir::Writes, Name));
        });
    Operand Result = B.load(Mapping);
    B.when(B.compute(Op::And, {Flags, constant(MapHugePages)}),
           [&] { B.mark(ir::Mark::HugePages, Result); });
    return Result;
  }

  Operand advise() {
    Operand Advice = get(Role::Value), Pointer = get(Role::Pointer);
    if (!Advice.isConstant() || Advice.Value >= AdvicePopulate)
      B.emit(Op::Access, {Pointer, Args.size()}, ir::Touches);
    else if (Advice.Value == AdviceHugePages)
      B.mark(ir::Mark::HugePages, Pointer);
    return Operand::none();
  }

  Operand memoryOfPool() {
    auto Number = [](Allocator Memory) { return constant(int64_t(Memory)); };
    Operand OnDevice =
        equals(get(Role::Location, constant(DeviceLocation)), DeviceLocation);
    return B.compute(Op::Select,
                     {equals(get(Role::Kind, constant(0)), ManagedAllocation),
                      Number(Allocator::ManagedPool),
                      B.compute(Op::Select, {OnDevice, Number(Allocator::Pool),
                                             Number(Allocator::HostPool)})});
  }

  Operand withElementSize(Operand Address, Role Is) const {
    Address.Extent =
        sizeOf(F.Context, F.Context.getBaseElementType(Args.pointeeOf(Is)));
    return Address;
  }

  Operand side(Role Address, Role Host, Role Type, Role Offset) {
    if (!get(Type))
      return withElementSize(
          B.add(get(Address, Operand::unknown()), get(Offset, constant(0))),
          Address);
    return B.compute(Op::Select, {equals(get(Type), HostMemoryType), get(Host),
                                  get(Address)});
  }

  void markOverwritten(Located Object) {
    const RecordDecl *Record =
        F.Context.getBaseElementType(Object.Type)->getAsRecordDecl();
    if (!hasLayout(Record) || F.Models.isLibrary(*Record))
      return;
    for (const FieldDecl *Field : Record->fields())
      if (isAddress(Field->getType()))
        B.mark(ir::Mark::Overwritten, F.Memory.field(Object.Address, *Field));
      else
        markOverwritten({Object.Address, Field->getType()});
  }

  Operand copy() {
    bool HasRows = get(Role::ToPitch) || get(Role::FromPitch);
    ir::Instruction Copy = named(
        Op::Copy,
        {side(Role::To, Role::ToHost, Role::ToType, Role::ToOffset),
         side(Role::From, Role::FromHost, Role::FromType, Role::FromOffset),
         Args.size(), get(Role::Way, constant(static_cast<int64_t>(Row.Way))),
         stream(), get(Role::ToDevice), get(Role::FromDevice),
         HasRows ? Args.width() : Operand::none(), get(Role::ToPitch),
         get(Role::FromPitch), get(Role::Order)});
    if (mayHoldPointers(Args.pointeeOf(Role::To)))
      Copy.Flags |= ir::Pointer;
    if (Operand Way = Copy.Operands[ir::CopyWay];
        !Way.isConstant() || Way.Value == int64_t(Direction::DeviceToHost) ||
        (Way.Value == int64_t(Direction::Inferred) &&
         !Row.has(Trait::ToSymbol)))
      markOverwritten({Copy.Operands[ir::CopyTo], Args.pointeeOf(Role::To)});
    if (Args.hasBareSize())
      Copy.Flags |= ir::Bare;
    B.emit(std::move(Copy));
    return Operand::none();
  }

  /// None unless the call names its kernel.
  Operand kernel() {
    std::optional<unsigned> Index = Row.argumentFor(Role::Kernel);
    const auto *Named =
        Index ? dyn_cast_if_present<FunctionDecl>(
                    Site.Arguments[*Index]->getReferencedDeclOfCallee())
              : nullptr;
    return Named ? F.Unit.deviceCode(*Named) : Operand::none();
  }

  Operand enqueue() {
    std::vector<Operand> Operands{get(Role::Stream, Operand::unknown()),
                                  kernel()};
    llvm::append_range(Operands, Args.all(Role::Pointer));
    if (std::optional<unsigned> First = Row.argumentFor(Role::Arguments))
      for (auto [Written, Value] :
           llvm::drop_begin(llvm::zip(Site.Arguments, Args.given()), *First))
        Operands.push_back(kernelArgument(F, *Written, Value));
    return emit(Op::Launch, std::move(Operands));
  }

  Operand callback() {
    const auto *Signature =
        Site.Callee.getParamDecl(*Row.argumentFor(Role::Kernel))
            ->getType()
            ->getPointeeType()
            ->getAs<FunctionProtoType>();
    std::vector<Operand> Operands(Signature ? Signature->getNumParams() : 1,
                                  Operand::unknown());
    Operands.back() = get(Role::Pointer);
    emit(Op::BeginCallback, {stream()});
    F.Calls.emitCall(get(Role::Kernel), std::move(Operands), F.Context.VoidTy,
                     {});
    return emit(Op::EndCallback);
  }

  Operand access() {
    Operand Bytes = Args.size(), Byte = get(Role::Value, constant(0));
    Operand Target = get(Role::To);
    bool HoldsPointers = Target && mayHoldPointers(Args.pointeeOf(Role::To));
    uint16_t Space = Row.Flags & ir::AnySpace;
    if (HoldsPointers && get(Role::From) && !Space) {
      B.emit(named(Op::Move, {Target, get(Role::From), Bytes}));
      return Target;
    }
    auto Access = [&](Operand Address, uint16_t Flags) {
      B.emit({.Code = Op::Access,
              .Flags = uint16_t(Flags | Space),
              .Name = F.Unit.string(Name),
              .Operands = {Address, Bytes}});
    };
    for (Operand Source : Args.all(Role::From))
      Access(Source, ir::Reads);
    uint16_t Flags = Row.Flags & ir::Touches ? ir::Touches : ir::Writes;
    if (Row.Does == Effect::Fill && Byte.isConstant() && Byte.Value == 0)
      Flags |= ir::Zeroes;
    if (Target)
      Access(Target, Flags | (HoldsPointers ? ir::Pointer : 0));
    return Site.ResultType->isPointerType() ? Target : Operand::none();
  }

  Operand extreme() {
    SmallVector<Operand, 2> Values = Args.all(Role::Value);
    if (Args.given().size() != 2 || !Site.ResultType->isIntegerType())
      return Operand::none();
    Operand Ascending = B.compute(Op::Lt, {Values[0], Values[1]});
    if (Row.Does == Effect::Maximum)
      std::swap(Values[0], Values[1]);
    return B.compute(Op::Select, {Ascending, Values[0], Values[1]});
  }

  FunctionLowering &F;
  Builder &B;
  const ir::Api &Row;
  const CallSite &Site;
  StringRef Name;
  Operand Self;
  ApiArguments Args;
};

} // namespace

Operand lowerApiCall(FunctionLowering &F, const ir::Api &Row,
                     const CallSite &Site) {
  return ApiCall(F, Row, Site).lower();
}

} // namespace xfer::lower
