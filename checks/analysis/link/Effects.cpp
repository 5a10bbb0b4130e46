// What a call may do, as far as that is known without following it.

#include "checks/analysis/link/Effects.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace xfer::analysis {

using SymbolKind = ir::Symbol::Kind;

/// Whether a word of \p Name, in any style of writing, starts with a \p Stem.
static bool speaksOf(StringRef Name, std::initializer_list<StringRef> Stems) {
  for (size_t Index = 0; Index < Name.size(); ++Index) {
    bool StartsWord =
        Index == 0 || !isAlpha(Name[Index - 1]) || isUpper(Name[Index]);
    if (StartsWord && any_of(Stems, [&](StringRef Stem) {
          return Name.substr(Index).starts_with_insensitive(Stem);
        }))
      return true;
  }
  return false;
}

/// Whether this library function may wake another thread, or wait for one.
static bool signalsThreads(StringRef Name) {
  return !Name.ends_with("_init") &&
         any_of(ArrayRef<StringRef>{"atomic", "barrier", "condition_variable",
                                    "future", "latch", "promise",
                                    "pthread_cond_", "sem_", "semaphore"},
                [&](StringRef Part) { return Name.contains(Part); });
}

/// Whether this library function moves elements about.
static bool reorders(StringRef Name) {
  return Name == StringRef(ir::ReorderingCode) ||
         (Name.consume_front("std::") && !Name.contains("::") &&
          speaksOf(Name,
                   {"erase", "heap", "nth", "partition", "remove", "reverse",
                    "rotate", "shuffle", "sort", "swap", "unique"}));
}

/// Whether this library function searches a set or a map for its last argument.
static bool looksUp(StringRef Name) {
  auto [Class, Method] = Name.rsplit("::");
  return Class.starts_with("std::") &&
         (Class.ends_with("set") || Class.ends_with("map")) &&
         is_contained({"at", "contains", "count", "find"}, Method);
}

Effects effectsOf(const Entity *Callee, StringRef Name) {
  bool HasBody = Callee && Callee->Body;
  bool IsGpuLibrary = Callee && Callee->is(SymbolKind::GpuLibraryFunction);
  bool IsUnseen = !Callee || (!HasBody && Callee->is(SymbolKind::Function));
  bool NameTells = !HasBody && !Name.starts_with("std::") &&
                   !Name.starts_with("pthread_") && !Name.starts_with("omp_") &&
                   !Name.starts_with("cuda");
  bool MayUseCuda = IsUnseen || (HasBody && Callee->IsRelevant) ||
                    (NameTells && speaksOf(Name, {"sync", "wait", "finish"}));
  bool Inspects =
      Name.contains("PointerGetAttribute") || Name.contains("HostGetFlags");
  return {.IsUnseen = IsUnseen,
          .Keeps = !HasBody || Callee->MovesPointers,
          .StoresPointers =
              IsUnseen || (HasBody ? Callee->MovesPointers : reorders(Name)),
          .Inserts = Name.starts_with("std::") &&
                     speaksOf(Name, {"emplace", "insert", "push"}),
          .LooksUp = looksUp(Name),
          .StartsThread = Name == "pthread_create",
          .SignalsThreads = !HasBody && !IsUnseen && signalsThreads(Name),
          .Registers =
              Inspects ||
              (HasBody
                   ? Callee->Registers
                   : NameTells && speaksOf(Name, {"pin", "lock", "regist",
                                                  "mlock", "unpin", "unlock",
                                                  "unregist", "pagelock"})),
          .Inspects = Inspects,
          .Waits = MayUseCuda || IsGpuLibrary,
          .ChangesDevice =
              MayUseCuda && (HasBody || speaksOf(Name, {"device", "gpu", "cuda",
                                                        "context", "ctx"})),
          .EnablesPeers = IsUnseen && speaksOf(Name, {"peer", "p2p"}),
          .Launches = IsGpuLibrary || (HasBody && MayUseCuda)};
}

} // namespace xfer::analysis
