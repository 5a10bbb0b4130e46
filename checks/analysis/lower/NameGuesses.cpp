// The words that suggest each behaviour.

#include "checks/analysis/lower/NameGuesses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;
using xfer::ir::Behavior;

namespace xfer::lower {

bool hasWord(StringRef Name, llvm::ArrayRef<StringRef> Stems) {
  for (size_t Index = 0; Index < Name.size(); ++Index) {
    bool StartsWord = Index == 0 || !llvm::isAlpha(Name[Index - 1]) ||
                      llvm::isUpper(Name[Index]);
    if (StartsWord && llvm::any_of(Stems, [&](StringRef Stem) {
          return Name.substr(Index).starts_with_insensitive(Stem);
        }))
      return true;
  }
  return false;
}

Behavior guessBehavior(StringRef Name, bool MayWrapCuda) {
  auto Contains = [&](llvm::ArrayRef<StringRef> Parts) {
    return llvm::any_of(Parts,
                        [&](StringRef Part) { return Name.contains(Part); });
  };
  Behavior May = Behavior::None;
  if (MayWrapCuda && hasWord(Name, {"sync", "wait", "finish"}))
    May |= Behavior::Waits;
  if (MayWrapCuda && hasWord(Name, {"pin", "lock", "regist", "mlock", "unpin",
                                    "unlock", "unregist", "pagelock"}))
    May |= Behavior::Registers;
  if (hasWord(Name, {"device", "gpu", "cuda", "context", "ctx"}))
    May |= Behavior::ChangesDevice;
  if (hasWord(Name, {"peer", "p2p"}))
    May |= Behavior::EnablesPeer;
  // CUDA's own functions, and those of other libraries that are named after
  // them.
  if (Contains({"PointerGetAttribute", "HostGetFlags"}))
    May |= Behavior::InspectsPointer;
  // POSIX, the standard library, Boost and the compiler's builtins share these
  // words.
  if (!Name.ends_with("_init") &&
      Contains({"atomic", "barrier", "condition_variable", "future", "latch",
                "promise", "pthread_cond_", "sem_", "semaphore"}))
    May |= Behavior::SignalsThreads;
  return May;
}

ir::Mark guessPurpose(StringRef Name) {
  if (Name.ends_with("clock::now") || Name.ends_with("EventElapsedTime") ||
      llvm::is_contained({"clock", "clock_gettime", "gettimeofday",
                          "omp_get_wtime", "MPI_Wtime"},
                         Name))
    return ir::Mark::ReadsClock;
  if (Name.ends_with("fstream::open") || Name.ends_with("fstream") ||
      llvm::is_contained({"fopen", "fopen64", "open", "open64", "cv::imwrite",
                          "H5Dwrite", "H5Fcreate"},
                         Name))
    return ir::Mark::UsesFile;
  return ir::Mark::None;
}

bool mayRetainBuffer(StringRef Name) {
  constexpr llvm::StringLiteral Parts[] = {
      "free",   "alloc",  "delete", "register", "_ptr",  "thread", "setvbuf",
      "setbuf", "putenv", "munmap", "madvise",  "MPI_I", "span",   "view"};
  return llvm::any_of(
      Parts, [&](StringRef Part) { return Name.contains_insensitive(Part); });
}

} // namespace xfer::lower
