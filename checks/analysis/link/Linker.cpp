// Without a link line, a definition is chosen by how near its file lies to the
// one that needs it. Where that leaves a doubt, the call stays unresolved.

#include "checks/analysis/link/Linker.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace xfer::analysis {

namespace {
enum class Linkage : uint8_t {
  Needed,
  Defined,
  /// Several modules may define it alike, as they do an inline function or an
  /// instance of a template.
  Shared,
};
} // namespace

static Linkage linkageOf(const ir::Symbol &S) {
  if (!S.Defined)
    return Linkage::Needed;
  return S.Shared ? Linkage::Shared : Linkage::Defined;
}

static auto names(const ir::Module &Unit, Linkage Wanted) {
  return map_range(make_filter_range(Unit.Symbols,
                                     [Wanted](const ir::Symbol &S) {
                                       return S.LinkName &&
                                              linkageOf(S) == Wanted;
                                     }),
                   [&Unit](const ir::Symbol &S) -> StringRef {
                     return Unit.Strings[S.LinkName];
                   });
}

/// How many folders the paths of two modules have in common, and whether they
/// lie in the very same one.
static std::pair<size_t, bool> nearness(const ir::Module &A,
                                        const ir::Module &B) {
  StringRef First = sys::path::parent_path(A.MainFile),
            Second = sys::path::parent_path(B.MainFile);
  auto Begin = sys::path::begin(First);
  auto Common = std::mismatch(Begin, sys::path::end(First),
                              sys::path::begin(Second), sys::path::end(Second));
  return {std::distance(Begin, Common.first), First == Second};
}

/// An inline function is taken from the first module that has it. Where
/// programs take it from the same, they can share what is learnt of its
/// callers.
static void putSharedFirst(MutableArrayRef<ModuleList> Programs) {
  DenseMap<const ir::Module *, int> Users;
  for (const ModuleList &Members : Programs)
    for (const ir::Module *Unit : Members)
      ++Users[Unit];
  for (ModuleList &Members : Programs)
    std::ranges::sort(Members, {}, [&](const ir::Module *Unit) {
      return std::pair(-Users[Unit], StringRef(Unit->MainFile));
    });
}

namespace {

class Draft {
public:
  ModuleList Members;

  bool defines(StringRef Name) const { return Defined.contains(Name); }
  bool shares(StringRef Name) const { return Shared.contains(Name); }
  bool accepts(const ir::Module &Unit) const {
    return none_of(names(Unit, Linkage::Defined),
                   [&](StringRef Name) { return defines(Name); });
  }
  void add(const ir::Module &Unit) {
    Members.push_back(&Unit);
    Defined.insert_range(names(Unit, Linkage::Defined));
    Shared.insert_range(names(Unit, Linkage::Shared));
  }

private:
  DenseSet<StringRef> Defined, Shared;
};

class Linker {
public:
  explicit Linker(ModuleList Sorted) : Modules(std::move(Sorted)) {
    for (const ir::Module *Unit : Modules)
      for (StringRef Name : names(*Unit, Linkage::Defined))
        Definers[Name].push_back(Unit);
  }

  std::vector<ModuleList> run() {
    if (all_of(Definers, [](const auto &E) { return E.second.size() == 1; }))
      return {Modules};
    // An explicit instance of a template is needed like any other definition.
    for (const ir::Module *Unit : Modules)
      for (StringRef Name : names(*Unit, Linkage::Shared))
        Definers[Name].push_back(Unit);
    for (const ir::Module *Unit : Definers.lookup("main"))
      pull(Drafts.emplace_back(), *Unit);
    for (const ir::Module *Unit : Modules)
      if (!Placed.contains(Unit))
        pull(homeOf(*Unit), *Unit);

    std::vector<ModuleList> Programs;
    Programs.reserve(Drafts.size());
    for (Draft &Program : Drafts)
      Programs.push_back(std::move(Program.Members));
    putSharedFirst(Programs);
    return Programs;
  }

private:
  /// Adds \p First, and the modules that define what it needs.
  void pull(Draft &Program, const ir::Module &First) {
    size_t Next = Program.Members.size();
    for (Program.add(First); Next < Program.Members.size(); ++Next) {
      const ir::Module &Needy = *Program.Members[Next];
      Placed.insert(&Needy);
      for (StringRef Name : names(Needy, Linkage::Needed))
        if (const ir::Module *Found = definerOf(Name, Needy, Program))
          Program.add(*Found);
    }
  }

  const ir::Module *definerOf(StringRef Name, const ir::Module &Needy,
                              const Draft &Program) const {
    auto Known = Definers.find(Name);
    if (Known == Definers.end() || Program.defines(Name) ||
        Program.shares(Name))
      return nullptr;
    const ir::Module *Best = nullptr;
    std::optional<std::pair<size_t, bool>> Nearest;
    for (const ir::Module *Unit : Known->second) {
      auto Distance = nearness(Needy, *Unit);
      if (Distance >= Nearest)
        Best = Distance > Nearest ? Unit : nullptr;
      Nearest = std::max(Nearest, std::optional(Distance));
    }
    return Best && Program.accepts(*Best) ? Best : nullptr;
  }

  /// A module that nothing needs joins the one program that starts in its
  /// folder or above it, or else the first that has a module which it needs.
  Draft &homeOf(const ir::Module &Unit) {
    SmallVector<Draft *, 2> Homes;
    for (Draft &Program : Drafts) {
      const ir::Module &Start = *Program.Members.front();
      if (nearness(Start, Unit).first == nearness(Start, Start).first)
        Homes.push_back(&Program);
    }
    if (Homes.size() == 1 && Homes[0]->accepts(Unit))
      return *Homes[0];
    for (StringRef Name : names(Unit, Linkage::Needed))
      if (const ir::Module *Needed = definerOf(Name, Unit, Draft()))
        for (Draft &Program : Drafts)
          if (is_contained(Program.Members, Needed) && Program.accepts(Unit))
            return Program;
    return Drafts.emplace_back();
  }

  ModuleList Modules;
  StringMap<ModuleList> Definers;
  DenseSet<const ir::Module *> Placed;
  std::vector<Draft> Drafts;
};

} // namespace

std::vector<ModuleList> findPrograms(ArrayRef<const ir::Module *> Modules) {
  ModuleList Sorted(Modules.begin(), Modules.end());
  sort(Sorted, [](const ir::Module *A, const ir::Module *B) {
    return A->MainFile < B->MainFile;
  });
  return Linker(std::move(Sorted)).run();
}

} // namespace xfer::analysis
