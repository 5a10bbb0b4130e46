// Types alone cannot tell a size from a pitch, or one CUdeviceptr from another,
// so the names of the parameters are used too.

#include "test/analysis/unit/RowChecker.h"
#include "checks/analysis/ir/Module.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Types.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using llvm::is_contained;
using xfer::ir::Effect;
using xfer::ir::Role;
using xfer::ir::Trait;

namespace xfer::test {

static StringRef tagOf(QualType Type) {
  return Type.isNull() ? "" : lower::nameOf(Type->getAsTagDecl());
}

/// The struct that a handle points to.
static StringRef handleOf(QualType Type) {
  return Type.isNull() ? "" : tagOf(Type->getPointeeType());
}

static bool isArray(QualType Type) {
  return is_contained({"cudaArray", "CUarray_st"}, handleOf(Type));
}

static bool isDevicePointer(QualType Type) {
  return lower::isAddress(Type) && Type->isIntegerType();
}

/// cuFFT numbers its plans.
static bool isPlan(QualType Type) {
  const auto *Alias = Type->getAs<TypedefType>();
  return Alias && Alias->getDecl()->getName() == "cufftHandle";
}

static bool isNumber(QualType Type) {
  return Type->isIntegerType() && !Type->isEnumeralType() &&
         !isDevicePointer(Type);
}

namespace {

/// The parameter or the member that a role is bound to.
struct Bound {
  Role Is;
  QualType Type;
  /// The parameter's name, or else the path.
  std::string Name;

  bool mentions(std::initializer_list<StringRef> Words) const {
    return llvm::any_of(Words, [&](StringRef Word) {
      return StringRef(Name).contains_insensitive(Word);
    });
  }
  bool pointsToConst() const {
    return Type->isPointerType() && Type->getPointeeType().isConstQualified();
  }
  bool isSymbol() const { return Name == "symbol"; }
  bool isOnDevice() const {
    return isDevicePointer(Type) || isArray(Type) || isSymbol() ||
           mentions({"devicePtr"});
  }
};

class RowChecker {
public:
  RowChecker(StringRef Name, const ir::Api &Row, const FunctionDecl &Function,
             const Headers &Toolkit)
      : Name(Name), Row(Row), Function(Function), Toolkit(Toolkit) {}

  std::string run() {
    for (const ir::Binding &Entry : Row.Bindings) {
      std::optional<Bound> Target = resolve(Entry);
      expect(Target.has_value(), "a role is bound to nothing");
      if (Target)
        expect(fits(Roles.emplace_back(*Target)),
               "'" + Target->Name + "' does not fit its role");
    }
    checkEffect();
    checkFamily();
    checkTraits();
    if (Row.Does == Effect::Copy)
      checkCopy();
    if (!Row.Twin.empty() && Function.isExternC())
      checkTwin();
    if (!Row.ReleasedBy.empty())
      checkRelease();
    return Problems;
  }

private:
  void expect(bool Holds, const Twine &Problem) {
    if (!Holds)
      Problems += (Function.getNameAsString() + ": " + Problem + "\n").str();
  }

  const Bound *get(Role Wanted) const {
    auto Found = llvm::find_if(Roles, [&](auto &R) { return R.Is == Wanted; });
    return Found == Roles.end() ? nullptr : &*Found;
  }

  bool takes(llvm::function_ref<bool(QualType)> Test) const {
    return llvm::any_of(Function.parameters(),
                        [&](auto *P) { return Test(P->getType()); });
  }

  std::optional<Bound> resolve(const ir::Binding &Entry) const {
    unsigned Count = Function.getNumParams();
    unsigned Index = Entry.Argument == ir::Binding::LastArgument
                         ? Count - 1
                         : Entry.Argument;
    if (Index >= Count)
      return std::nullopt;
    const ParmVarDecl &Parameter = *Function.getParamDecl(Index);
    Bound Target{Entry.Is, Parameter.getType(), Parameter.getNameAsString()};
    if (Entry.Path.empty())
      return Target;
    if (Target.Type->isPointerType())
      Target.Type = Target.Type->getPointeeType();
    else if (Entry.Path == "*")
      return std::nullopt;
    if (Entry.Path == "*")
      return Target;
    Target.Name = Entry.Path;
    for (StringRef Member : llvm::split(Entry.Path, '.')) {
      const RecordDecl *Record = Target.Type->getAsRecordDecl();
      const FieldDecl *Field =
          Record ? Record->lookup(&Function.getASTContext().Idents.get(Member))
                       .find_first<FieldDecl>()
                 : nullptr;
      if (!Field)
        return std::nullopt;
      Target.Type = Field->getType();
    }
    return Target;
  }

  bool fits(const Bound &Target) const {
    QualType Type = Target.Type;
    bool IsAddress = lower::isAddress(Type);
    bool IsTo = is_contained(
        {Role::To, Role::ToHost, Role::ToType, Role::ToDevice}, Target.Is);
    bool IsFrom = is_contained(
        {Role::From, Role::FromHost, Role::FromType, Role::FromDevice},
        Target.Is);
    if ((IsTo && Target.mentions({"src"})) ||
        (IsFrom && Target.mentions({"dst", "dest"})))
      return false;
    switch (Target.Is) {
    case Role::Out:
    case Role::Other:
      return Type->isPointerType() && !Target.pointsToConst();
    case Role::Pointer:
      return IsAddress || Row.Memory == Allocator::Physical || isPlan(Type);
    case Role::Escapes:
      return IsAddress;
    case Role::ToPitch:
    case Role::FromPitch:
      return isNumber(Type) && Target.mentions({"pitch"}) &&
             !Target.mentions(
                 Target.Is == Role::ToPitch
                     ? std::initializer_list<StringRef>{"src", "spitch"}
                     : std::initializer_list<StringRef>{"dst", "dpitch"});
    case Role::Order:
      return tagOf(Type).contains_insensitive("SrcAccessOrder");
    case Role::Location:
      return tagOf(Type).contains_insensitive("MemLocationType");
    case Role::Kind:
      return tagOf(Type).contains_insensitive("MemAllocationType");
    case Role::Pool:
      return lower::isMemoryPool(Type);
    case Role::Kernel:
      return Type->isFunctionPointerType() ||
             (Row.Does == Effect::Enqueue && handleOf(Type) == "CUkern_st");
    case Role::Arguments:
      return isa<PackExpansionType>(Type);
    case Role::To:
    case Role::ToHost:
      return IsAddress && (!Target.pointsToConst() || Target.isSymbol() ||
                           (Row.Flags & ir::Touches));
    case Role::From:
    case Role::FromHost:
      // The structs of 3D copies use one member type for both sides.
      return IsAddress && (Target.pointsToConst() || Target.isOnDevice() ||
                           Target.mentions({"src"}));
    case Role::Size:
      return isNumber(Type) && !Target.mentions({"pitch", "offset", "align",
                                                 "flags", "inc", "ld", "fd"});
    case Role::ToOffset:
    case Role::FromOffset:
      return isNumber(Type) && Target.mentions({"offset"}) &&
             Row.has(Target.Is == Role::ToOffset ? Trait::ToSymbol
                                                 : Trait::FromSymbol);
    case Role::ToType:
    case Role::FromType:
      return tagOf(Type) == "CUmemorytype_enum";
    case Role::Way:
      return tagOf(Type) == "cudaMemcpyKind";
    case Role::Stream:
      return lower::isStream(Type);
    case Role::Event:
      return handleOf(Type) == "CUevent_st";
    case Role::ToDevice:
    case Role::FromDevice:
    case Role::Device:
      return Row.has(Trait::TakesContexts)
                 ? handleOf(Type) == "CUctx_st"
                 : isNumber(Type) && (Target.mentions({"dev"}) ||
                                      StringRef(Target.Name).ends_with("id"));
    case Role::Flags:
      return isNumber(Type) && Target.mentions({"flags"});
    case Role::Value:
      // An identity's value may have any type, but is never an alignment.
      return Row.Does == Effect::Identity
                 ? !Target.mentions({"align", "size"})
                 : Type->isArithmeticType() || Type->isEnumeralType();
    case Role::Array:
      return isArray(Type);
    }
    llvm_unreachable("every role is handled");
  }

  /// The type of what an allocation gives.
  QualType allocated() const {
    const Bound *Out = get(Role::Out);
    return Out ? Out->Type->getPointeeType() : Function.getReturnType();
  }

  /// Whether values of \p Type can refer to the row's kind of memory.
  bool suitsMemory(QualType Type) const {
    if (Type.isNull() ||
        lower::isStream(Type) != (Row.Memory == Allocator::Stream) ||
        (handleOf(Type) == "CUevent_st") != (Row.Memory == Allocator::Event))
      return false;
    if (isArray(Type) || Row.Memory == Allocator::Array)
      return isArray(Type) && Row.Memory == Allocator::Array;
    if (Row.Memory == Allocator::MipmappedArray)
      return handleOf(Type).contains_insensitive("MipmappedArray");
    if (Row.Memory == Allocator::Physical)
      return isNumber(Type);
    if (isPlan(Type) || Row.Memory == Allocator::Handle)
      return Row.Memory == Allocator::Handle &&
             (isPlan(Type) || handleOf(Type).ends_with("Context") ||
              handleOf(Type) == "curandGenerator_st");
    bool MayBeOnDevice = is_contained({Allocator::Device, Allocator::Managed,
                                       Allocator::Pool, Allocator::Imported},
                                      Row.Memory);
    if (isDevicePointer(Type) || tagOf(Type) == "cudaPitchedPtr")
      return MayBeOnDevice;
    return Type->isPointerType() &&
           !(MayBeOnDevice && ir::familyOf(Name) == ir::ApiFamily::Driver);
  }

  void checkEffect() {
    auto Needs = [&](std::initializer_list<Role> Wanted) {
      expect(llvm::all_of(Wanted, [&](Role Is) { return get(Is); }),
             "the effect lacks a role");
    };
    if (Row.Does == Effect::Allocate)
      expect(suitsMemory(allocated()), "it cannot allocate this memory");
    if (Row.Does == Effect::Release)
      expect(get(Role::Pointer) && suitsMemory(get(Role::Pointer)->Type),
             "it cannot release this memory");
    if (Row.Does == Effect::Copy)
      Needs({Role::To, Role::From, Role::Size});
    if (is_contained({Effect::Register, Effect::Reallocate}, Row.Does))
      Needs({Role::Pointer, Role::Size});
    if (is_contained({Effect::Wait, Effect::Query, Effect::RecordEvent,
                      Effect::AwaitEvent},
                     Row.Does) &&
        takes([](QualType T) { return handleOf(T) == "CUevent_st"; }))
      Needs({Role::Event});
    if (Row.Does == Effect::Assemble) {
      const RecordDecl *Result = Function.getReturnType()->getAsRecordDecl();
      expect(Result && llvm::equal(Result->fields(), Function.parameters(),
                                   [](auto *Field, auto *Parameter) {
                                     return ASTContext::hasSameType(
                                         Field->getType(),
                                         Parameter->getType());
                                   }),
             "its arguments are not the members of its result");
    }
  }

  void checkFamily() {
    StringRef Status = tagOf(Function.getReturnType());
    ir::ApiFamily Family = Status == "cudaError" ? ir::ApiFamily::Runtime
                           : Status == "cudaError_enum"
                               ? ir::ApiFamily::Driver
                               : ir::ApiFamily::Library;
    expect(ir::familyOf(Name) == Family, "it returns another API's status");
  }

  void checkTraits() {
    auto Check = [&](Trait Which, bool Declared, StringRef Spelling) {
      expect(Row.has(Which) == Declared,
             (Declared ? "it needs Trait::" : "it cannot have Trait::") +
                 Spelling);
    };
    auto IsKind = [](const ValueDecl *D) {
      return tagOf(D->getType()) == "cudaMemcpyKind";
    };
    auto HoldsKind = [&](QualType Type) {
      const CXXRecordDecl *Record = Type->getPointeeCXXRecordDecl();
      return Record && llvm::any_of(Record->fields(), IsKind);
    };
    auto IsSymbol = [&](Role Side) {
      return get(Side) && get(Side)->isSymbol();
    };
    auto IsArrayOrOut = [](QualType Type) {
      return isArray(Type) || isArray(Type->getPointeeType());
    };
    bool TakesStream = takes(lower::isStream);
    bool IsAsync = Name.ends_with("Async");
    bool IsCuda = ir::isCudaApi(Name);
    Check(Trait::TakesStream, TakesStream, "TakesStream");
    Check(Trait::Async, IsAsync, "Async");
    Check(Trait::TakesKind,
          llvm::any_of(Function.parameters(), IsKind) || takes(HoldsKind),
          "TakesKind");
    Check(Trait::ToSymbol, IsSymbol(Role::To), "ToSymbol");
    Check(Trait::FromSymbol, IsSymbol(Role::From), "FromSymbol");
    Check(Trait::CudaArray, takes(IsArrayOrOut), "CudaArray");
    Check(Trait::TakesContexts,
          llvm::any_of(Roles,
                       [](auto &R) { return handleOf(R.Type) == "CUctx_st"; }),
          "TakesContexts");
    Check(Trait::Launches, Name.contains("Launch") || Name.contains("Callback"),
          "Launches");
    Check(Trait::ReturnsErrno,
          (get(Role::Out) || Name.starts_with("MPI_")) &&
              isNumber(Function.getReturnType()),
          "ReturnsErrno");
    Check(Trait::QueuesWork,
          IsAsync || Row.has(Trait::Launches) || Name.contains("Memset") ||
              (TakesStream && Row.Does == Effect::Enqueue),
          "QueuesWork");
    // Only a form that takes a stream can leave a copy or a release to it.
    if ((Row.Does == Effect::Copy && !(Row.Flags & ir::Deferred)) ||
        (IsCuda && Row.Does == Effect::Release &&
         Row.Memory != Allocator::Physical &&
         Row.Memory != Allocator::Imported))
      Check(Trait::Blocks, !TakesStream, "Blocks");
    expect((Row.Does == Effect::Wait) == Name.ends_with("Synchronize"),
           "only the functions named Synchronize are waits");
  }

  void checkCopy() {
    const Bound *To = get(Role::To), *From = get(Role::From);
    if (!To || !From)
      return;
    auto Way = static_cast<unsigned>(Row.Way);
    // The driver API has a type for device pointers, and `void *` is the
    // host's.
    bool TypesTell = ir::familyOf(Name) == ir::ApiFamily::Driver;
    for (auto [Side, OnDevice] :
         {std::pair{To, (Way & 1) != 0}, {From, Way & 2}})
      expect(Row.Way == Direction::Inferred ||
                 (Side->isOnDevice() ? OnDevice : !(OnDevice && TypesTell)),
             "'" + Side->Name + "' contradicts the direction");
    size_t Sizes =
        llvm::count_if(Roles, [](auto &R) { return R.Is == Role::Size; });
    expect((Sizes > 1) == bool(Row.Flags & ir::Strided),
           "a copy is strided if it has several sizes");
    expect(bool(Row.Flags & ir::Deferred) == Name.contains("Graph"),
           "only a graph's copies are deferred");
    expect(bool(Row.Flags & ir::Async) == Row.has(Trait::Async),
           "the instruction and the traits disagree on Async");
    for (const ParmVarDecl *Parameter : Function.parameters())
      if (is_contained({"count", "width", "height", "rows", "cols", "elemSize"},
                       Parameter->getName()))
        expect(llvm::any_of(Roles,
                            [&](auto &R) {
                              return R.Is == Role::Size &&
                                     R.Name == Parameter->getName();
                            }),
               "'" + Parameter->getName() + "' is not bound as a size");
  }

  void checkTwin() {
    auto IsTwin = [&](const FunctionDecl *Other) {
      auto Blocking = Function.parameters(), Async = Other->parameters();
      if (Row.has(Trait::Async))
        std::swap(Blocking, Async);
      return !Async.empty() && lower::isStream(Async.back()->getType()) &&
             llvm::equal(Blocking, Async.drop_back(), [](auto *A, auto *B) {
               return ASTContext::hasSameType(A->getType(), B->getType());
             });
    };
    expect(llvm::any_of(Toolkit.find(Row.Twin), IsTwin),
           "its twin differs by more than a stream");
  }

  void checkRelease() {
    const ir::Api *Release = ir::findApi(Row.ReleasedBy);
    ArrayRef<const FunctionDecl *> Declared = Toolkit.find(Row.ReleasedBy);
    if (!Release || Declared.empty())
      return expect(false, "its release does not exist");
    Effect Wanted = Row.Does == Effect::Register     ? Effect::Unregister
                    : Row.Memory == Allocator::Event ? Effect::Nothing
                                                     : Effect::Release;
    QualType Taken = Declared.front()->getParamDecl(0)->getType();
    expect(Release->Does == Wanted &&
               ir::familyOf(Row.ReleasedBy) == ir::familyOf(Name) &&
               (Release->Memory == Allocator::Pinned) ==
                   (Row.Memory == Allocator::Pinned) &&
               handleOf(Taken) == handleOf(allocated()),
           "'" + Row.ReleasedBy + "' does not release this");
  }

  StringRef Name;
  const ir::Api &Row;
  const FunctionDecl &Function;
  const Headers &Toolkit;
  std::vector<Bound> Roles;
  std::string Problems;
};

} // namespace

std::string problemsOf(StringRef Name, const ir::Api &Row,
                       const Headers &Toolkit) {
  if (Toolkit.find(Name).empty())
    return (Name + ": it is not declared\n").str();
  std::string Problems;
  for (const FunctionDecl *Function : Toolkit.find(Name))
    Problems += RowChecker(Name, Row, *Function, Toolkit).run();
  return Problems;
}

} // namespace xfer::test
