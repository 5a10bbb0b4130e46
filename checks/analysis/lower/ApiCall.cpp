// The arguments are bound to their roles, and the row's effect picks the
// instructions.

#include "checks/analysis/lower/ApiCall.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Inspection.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace xfer::lower {

using ir::Binding;
using ir::Effect;
using ir::Role;
using ir::Trait;

// From Linux's <sys/mman.h>.
constexpr int64_t MapAnonymous = 0x20;
/// MAP_LOCKED and MAP_POPULATE.
constexpr int64_t MapFaultsPagesIn = 0x2000 | 0x8000;
/// MADV_POPULATE_READ. MADV_POPULATE_WRITE is the next.
constexpr int64_t AdvicePopulate = 22;
/// CU_MEMORYTYPE_HOST.
constexpr int64_t HostMemoryType = 1;

namespace {

class ApiCall {
public:
  ApiCall(FunctionLowering &F, const ir::Api &Row, const CallSite &Site)
      : F(F), B(F.B), Row(Row), Site(Site), Name(ir::plainName(Site.Name)) {}

  Operand lower() {
    Operand Self = Site.Object ? F.Calls.objectOf(Site) : Operand::none();
    for (const Expr *E : Site.Arguments)
      Given.push_back(F.Exprs.evaluate(E));
    for (const Binding &Entry : Row.Bindings)
      bind(Entry);
    if (auto Stream = streamParameter(Site.Callee);
        Stream && *Stream < Given.size() && !get(Role::Stream))
      Bound.emplace_back(Role::Stream, Given[*Stream]);

    llvm::SaveAndRestore Macro(B.InMacro, Site.InMacro);
    Operand Result = apply();
    if (Row.Does == Effect::Inspect)
      return Result;
    if (Operand Unmodelled = get(Role::Other))
      F.Calls.handToLibrary({Unmodelled, F.Context.VoidPtrTy});
    if (Operand Out = get(Role::Out))
      B.emit(Op::Store,
             {Out, constant(OutSize), std::exchange(Result, Operand::none())},
             Row.Does == Effect::Allocate ? ir::Pointer : 0);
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
  void bind(const Binding &Entry) {
    size_t Index = Entry.Argument == Binding::LastArgument ? Given.size() - 1
                                                           : Entry.Argument;
    if (Index >= Given.size())
      return;
    const Expr &Argument = *Site.Arguments[Index];
    Located Object{Given[Index], Argument.getType()};
    if (Object.Type->isPointerType() && !Argument.isGLValue())
      Object.Type = Object.Type->getPointeeType();
    Operand Value = Given[Index];
    if (!Entry.Path.empty())
      Value = follow(Object, Entry.Path);
    else if (Entry.Is == Role::Out)
      OutSize = std::min<int64_t>(F.Memory.stride(Object.Type).Value, OutSize);
    // A symbol is passed by reference, and the copy uses its address.
    else if (Argument.isGLValue() && !hasSymbol())
      Value = F.Memory.load(Object);

    if (Row.has(Trait::TakesContexts) &&
        llvm::is_contained({Role::Device, Role::ToDevice, Role::FromDevice},
                           Entry.Is))
      Value = deviceOf(Value);
    Bound.emplace_back(Entry.Is, Value);
  }

  Operand follow(Located Object, StringRef Path) {
    if (Path == "*")
      return F.Memory.load(
          {F.Memory.element(Object.Address, Operand::unknown(), Object.Type),
           Object.Type});
    for (StringRef Member : llvm::split(Path, '.')) {
      const RecordDecl *Record = Object.Type->getAsRecordDecl();
      const FieldDecl *Field =
          Record ? Record->lookup(&F.Context.Idents.get(Member))
                       .find_first<FieldDecl>()
                 : nullptr;
      if (!Field)
        return Operand::unknown();
      Object = {F.Memory.field(Object.Address, *Field), Field->getType()};
    }
    return F.Memory.load(Object);
  }

  auto all(Role Wanted) const {
    return llvm::make_second_range(llvm::make_filter_range(
        Bound, [Wanted](const auto &Entry) { return Entry.first == Wanted; }));
  }

  Operand get(Role Wanted, Operand Otherwise = {}) const {
    auto Values = all(Wanted);
    return Values.empty() ? Otherwise : *Values.begin();
  }

  Operand size() {
    Operand Product = get(Role::Size) ? constant(1) : Operand::unknown();
    for (Operand Factor : all(Role::Size))
      Product = B.multiply(Product, Factor);
    for (Operand Array : all(Role::Array))
      Product = B.compute(Op::Select, {B.compute(Op::Eq, {Array, constant(0)}),
                                       Product, Operand::unknown()});
    return Product;
  }

  Operand stream() const { return get(Role::Stream, constant(0)); }
  Operand device() const { return get(Role::Device, Operand::unknown()); }
  bool hasSymbol() const {
    return Row.has(Trait::ToSymbol | Trait::FromSymbol);
  }

  /// A context is represented as its device plus one, so that none is null.
  Operand contextOf(Operand Device) { return B.add(Device, constant(1)); }
  Operand deviceOf(Operand Context) { return B.add(Context, constant(-1)); }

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
      return Operand::none();
    case Effect::Allocate:
      return B.compute(
          named(Op::Allocate, {size(), get(Role::Flags, constant(0))}));
    case Effect::Reallocate:
      emit(Op::Release, {Pointer});
      return F.Memory.allocate(Row.Memory, size(), ir::Writes, Name);
    case Effect::Map:
      return map();
    case Effect::Advise:
      if (Operand Advice = get(Role::Value);
          !Advice.isConstant() || Advice.Value >= AdvicePopulate)
        B.emit(Op::Access, {Pointer, size()}, ir::Touches);
      return Operand::none();
    case Effect::Release:
      return emit(Op::Release, {Pointer});
    case Effect::Register:
      return emit(Op::Register, {Pointer, size()});
    case Effect::Unregister:
      return emit(Op::Unregister, {Pointer});
    case Effect::DestroyContext:
      emit(Op::Wait, {Operand::none()});
      return emit(Op::Unregister, {Operand::none()});
    case Effect::Copy:
      return copy();
    case Effect::Enqueue: {
      std::vector<Operand> Operands{stream()};
      llvm::append_range(Operands, all(Role::Pointer));
      return emit(Op::Launch, std::move(Operands));
    }
    case Effect::Wait:
      return emit(Op::Wait, {get(Role::Event, get(Role::Stream))});
    case Effect::Query:
      return B.compute(named(Op::Query, {get(Role::Event, stream())}));
    case Effect::RecordEvent:
      return emit(Op::Order, {get(Role::Event), stream()});
    case Effect::AwaitEvent:
      return emit(Op::Order, {stream(), get(Role::Event)});
    case Effect::BeginCapture:
      return emit(Op::BeginCapture);
    case Effect::EndCapture:
      return emit(Op::EndCapture);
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
      return emit(Op::EnablePeer, {device()});
    case Effect::CanAccessPeer:
      return B.compute(Op::CanAccessPeer, {});
    case Effect::Inspect:
      return lowerInspection(F, {get(Role::Other), pointeeOf(Role::Other)},
                             Pointer, get(Role::Value));
    case Effect::Access:
    case Effect::Fill:
      return access();
    case Effect::Identity:
      return get(Role::Value);
    case Effect::Assemble:
      for (auto [Field, Value] :
           llvm::zip(Site.ResultType->getAsRecordDecl()->fields(), Given))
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
    Operand Bytes = size(), Mapping = B.slot(Builder::WordSize);
    Operand Bits = B.compute(
        Op::And, {get(Role::Flags), constant(MapAnonymous | MapFaultsPagesIn)});
    B.when(
        B.compute(Op::Eq, {Bits, constant(MapAnonymous)}),
        [&] {
          B.store(Mapping,
                  F.Memory.allocate(Allocator::AnonymousMap, Bytes, 0, Name));
        },
        [&] {
          B.store(Mapping, F.Memory.allocate(Allocator::FileMap, Bytes,
                                             ir::Writes, Name));
        });
    return B.load(Mapping);
  }

  Operand side(Role Address, Role Host, Role Type, Role Offset) {
    if (!get(Type))
      return B.add(get(Address, Operand::unknown()), get(Offset, constant(0)));
    Operand IsHost = B.compute(Op::Eq, {get(Type), constant(HostMemoryType)});
    return B.compute(Op::Select, {IsHost, get(Host), get(Address)});
  }

  Operand copy() {
    Operand Way = get(Role::Way, constant(static_cast<int64_t>(Row.Way)));
    // A symbol is always on the device, even with `cudaMemcpyDefault`.
    if (Way.isConstant() && Way.Value == int64_t(Direction::Inferred) &&
        hasSymbol())
      Way = constant(static_cast<int64_t>(Row.Way));
    return emit(
        Op::Copy,
        {side(Role::To, Role::ToHost, Role::ToType, Role::ToOffset),
         side(Role::From, Role::FromHost, Role::FromType, Role::FromOffset),
         size(), Way, stream(), get(Role::ToDevice), get(Role::FromDevice)});
  }

  /// What an argument points to before any cast, or `void`.
  QualType pointeeOf(Role Wanted) const {
    std::optional<unsigned> Index = Row.argumentFor(Wanted);
    if (!Index || *Index >= Site.Arguments.size())
      return F.Context.VoidTy;
    QualType Type = Site.Arguments[*Index]->IgnoreParenCasts()->getType();
    return Type->isPointerType() ? Type->getPointeeType() : Type;
  }

  Operand access() {
    Operand Bytes = size(), Byte = get(Role::Value, constant(0));
    Operand Target = get(Role::To);
    bool HoldsPointers = Target && mayHoldPointers(pointeeOf(Role::To));
    if (HoldsPointers && get(Role::From)) {
      B.emit(Op::Move, {Target, get(Role::From), Bytes});
      return Target;
    }
    for (Operand Source : all(Role::From))
      B.emit(Op::Access, {Source, Bytes}, ir::Reads);
    uint16_t Flags = Row.Flags ? Row.Flags : uint16_t(ir::Writes);
    if (Row.Does == Effect::Fill && Byte.isConstant() && Byte.Value == 0)
      Flags |= ir::Zeroes;
    if (Target)
      B.emit(Op::Access, {Target, Bytes},
             Flags | (HoldsPointers ? ir::Pointer : 0));
    return Site.ResultType->isPointerType() ? Target : Operand::none();
  }

  Operand extreme() {
    if (Given.size() != 2 || !Site.ResultType->isIntegerType())
      return Operand::none();
    Operand First = Bound[0].second, Second = Bound[1].second;
    Operand Ascending = B.compute(Op::Lt, {First, Second});
    if (Row.Does == Effect::Maximum)
      std::swap(First, Second);
    return B.compute(Op::Select, {Ascending, First, Second});
  }

  FunctionLowering &F;
  Builder &B;
  const ir::Api &Row;
  const CallSite &Site;
  StringRef Name;
  SmallVector<Operand> Given;
  SmallVector<std::pair<Role, Operand>> Bound;
  int64_t OutSize = Builder::WordSize;
};

} // namespace

Operand lowerApiCall(FunctionLowering &F, const ir::Api &Row,
                     const CallSite &Site) {
  return ApiCall(F, Row, Site).lower();
}

} // namespace xfer::lower
