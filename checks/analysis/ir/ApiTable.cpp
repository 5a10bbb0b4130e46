// Reads the rows of Apis.def, and holds CUDA's naming convention for the
// functions that have no row.

#include "checks/analysis/ir/ApiTable.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace xfer::ir {

/// In the order of Role.
constexpr StringLiteral RoleNames[] = {
    "out",         "pointer",   "size",       "to",          "from",
    "to-host",     "from-host", "to-type",    "from-type",   "to-offset",
    "from-offset", "to-pitch",  "from-pitch", "way",         "order",
    "location",    "kind",      "pool",       "kernel",      "arguments",
    "stream",      "event",     "to-device",  "from-device", "device",
    "flags",       "value",     "array",      "escapes",     "other"};
static_assert(std::size(RoleNames) == static_cast<size_t>(Role::Other) + 1);

std::optional<unsigned> Api::argumentFor(Role Wanted) const {
  for (const Binding &Entry : Bindings)
    if (Entry.Is == Wanted && Entry.Path.empty())
      return Entry.Argument;
  return std::nullopt;
}

static SmallVector<Binding, 4> parseRoles(StringRef Roles) {
  SmallVector<Binding, 4> Bindings;
  unsigned Index = 0;
  for (StringRef Argument : split(Roles, ' ')) {
    if (Argument.consume_front("..."))
      Index = Binding::LastArgument;
    for (StringRef Part : split(Argument, ',')) {
      auto [Name, Path] = Part.split('=');
      if (Name.empty() || Name == "-")
        continue;
      const auto *Known = find(RoleNames, Name);
      if (Known == std::end(RoleNames))
        reportFatalInternalError("unknown role in Apis.def: " + Name);
      Bindings.push_back({static_cast<Role>(Known - RoleNames), Index, Path});
    }
    ++Index;
  }
  return Bindings;
}

/// The traits that follow from the rest of a row.
static Trait impliedTraits(const Api &Row) {
  Trait Traits = Trait::None;
  if (Row.has(Trait::Async))
    Traits |= Trait::TakesStream | Trait::QueuesWork;
  if (any_of(Row.Bindings, [](const Binding &B) { return B.Is == Role::Way; }))
    Traits |= Trait::TakesKind;
  switch (Row.Does) {
  case Effect::Allocate:
  case Effect::Register:
    return Traits | Trait::SetsUp;
  case Effect::Copy:
    return Row.has(Trait::Async) || (Row.Flags & Deferred)
               ? Traits
               : Traits | Trait::Blocks;
  case Effect::Set:
  case Effect::Enqueue:
  case Effect::Callback:
    return Traits | Trait::QueuesWork;
  case Effect::Wait:
    return Traits | Trait::Blocks;
  case Effect::SetDevice:
  case Effect::CreateContext:
    return Traits | Trait::ChangesDevice;
  case Effect::DestroyContext:
    return Traits | Trait::Blocks | Trait::ChangesDevice | Trait::ResetsContext;
  default:
    return Traits;
  }
}

static StringMapEntry<Api> &addRow(StringMap<Api> &Table, StringRef Name,
                                   Api Row) {
  Row.Traits |= impliedTraits(Row);
  if (Row.has(Trait::Async))
    Row.Flags |= Flag::Async;
  auto [Entry, IsNew] = Table.try_emplace(Name, std::move(Row));
  if (!IsNew)
    reportFatalInternalError("two rows in Apis.def for " + Name);
  return *Entry;
}

static void addRows(StringMap<Api> &Table, StringRef Names, StringRef Roles,
                    Api Row, bool HasTwin) {
  Row.Bindings = parseRoles(Roles);
  for (StringRef Name : split(Names, ' ')) {
    StringMapEntry<Api> &Plain = addRow(
        Table,
        Name.consume_front("operator_") ? "operator " + Name.str() : Name.str(),
        Row);
    if (!HasTwin)
      continue;
    Api Twin = Row;
    Twin.Traits |= Trait::Async;
    Twin.Twin = Plain.getKey();
    Plain.second.Twin = addRow(Table, Name.str() + "Async", Twin).getKey();
  }
}

static StringMap<Api> readTable() {
  using enum Allocator;
  using enum Direction;
  using enum Trait;
  StringMap<Api> Table;
#define API(Names, What, Roles, ...)                                           \
  addRows(Table, Names, Roles, {.Does = Effect::What, __VA_ARGS__}, false);
#define TWINS(Names, What, Roles, ...)                                         \
  addRows(Table, Names, Roles, {.Does = Effect::What, __VA_ARGS__}, true);
#include "checks/analysis/ir/Apis.def"
  return Table;
}

const StringMap<Api> &apiTable() {
  static const StringMap<Api> Table = readTable();
  return Table;
}

const Api *findApi(StringRef Name) {
  auto Found = apiTable().find(Name);
  return Found == apiTable().end() ? nullptr : &Found->second;
}

StringRef plainName(StringRef Name) {
  Name.consume_front("__builtin_");
  if (Name.starts_with("cu"))
    for (StringRef Suffix : {"_ptsz", "_ptds", "_v2", "_v3", "_v4", "_64"})
      Name.consume_back(Suffix);
  return Name;
}

ApiFamily familyOf(StringRef Name) {
  bool IsRuntime = Name.consume_front("cuda");
  if ((!IsRuntime && !Name.consume_front("cu")) || Name.empty() ||
      !isUpper(Name.front()))
    return ApiFamily::Library;
  return IsRuntime ? ApiFamily::Runtime : ApiFamily::Driver;
}

StringRef spelling(ApiFamily Family) {
  constexpr StringLiteral Names[] = {"runtime", "driver", "library"};
  return Names[static_cast<size_t>(Family)];
}

Trait traitsOf(StringRef Name) {
  if (const Api *Row = findApi(Name))
    return Row->Traits;
  auto If = [&](std::initializer_list<StringRef> Words, Trait Then) {
    auto IsInName = [&](StringRef Word) { return Name.contains(Word); };
    return any_of(Words, IsInName) ? Then : Trait::None;
  };
  // GPU libraries and a project's wrappers copy these words from CUDA.
  Trait Traits = If({"Async", "async"}, Trait::Async) |
                 If({"ToSymbol"}, Trait::ToSymbol) |
                 If({"FromSymbol"}, Trait::FromSymbol);
  if (!isCudaApi(Name))
    return Traits;
  return Traits | If({"Launch"}, Trait::Launches) |
         If({"Async", "Launch", "Memset", "Callback"}, Trait::QueuesWork) |
         If({"Malloc", "Create", "Error"}, Trait::SetsUp);
}

} // namespace xfer::ir
