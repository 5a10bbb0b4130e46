// The words and the conventions of frameworks that tell each role.

#include "checks/Roles.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <fnmatch.h>

using namespace llvm;

namespace xfer {

using analysis::Entity;

static StringRef unqualified(StringRef Name) {
  return Name.contains("::") ? Name.rsplit("::").second : Name;
}

/// The words of `loadHDF5_file`, in lower case.
static SmallVector<std::string> wordsOf(StringRef Name) {
  std::string Snake = convertToSnakeFromCamelCase(Name);
  SmallVector<StringRef> Words;
  SplitString(Snake, Words, "_-.0123456789");
  return {Words.begin(), Words.end()};
}

static bool hasAnyWord(const Entity &Function, ArrayRef<StringRef> Sought) {
  return any_of(wordsOf(unqualified(Function.name())),
                [&](StringRef Word) { return is_contained(Sought, Word); });
}

bool isUnitTest(const analysis::Site &At) {
  // GoogleTest, Boost.Test, Catch2 and doctest.
  StringRef Name = unqualified(At.function());
  if (Name == "TestBody" || Name == "test_method" ||
      Name.starts_with("CATCH2_INTERNAL_TEST") || Name.contains("C_A_T_C_H") ||
      Name.starts_with("DOCTEST_ANON_"))
    return true;
  auto Words = wordsOf(sys::path::stem(At.place().File));
  return Words.size() > 1 &&
         is_contained({"test", "tests", "unittest"}, Words.back());
}

bool isOccasional(const Entity &Function) {
  return hasAnyWord(Function, {"init", "initialise", "initialize", "setup",
                               "parse", "warmup", "debug", "dump", "print",
                               "save", "export", "checkpoint"});
}

bool isSetUp(const Entity &Function) {
  auto [Scope, Name] = Function.name().rsplit("::");
  return isOccasional(Function) || Name == unqualified(Scope) ||
         Name.starts_with("~") ||
         hasAnyWord(Function, {"create", "make", "load", "restore", "configure",
                               "resize", "destroy", "finalize", "cleanup"});
}

bool checksOrTimes(const Entity &Function) {
  return hasAnyWord(Function, {"assert", "check", "debug", "error", "bench",
                               "benchmark", "profile", "timer", "timing"});
}

bool isForPinnedMemory(const Entity &Function) {
  return hasAnyWord(Function, {"pinned"});
}

bool belongsToAllocator(const Entity &Function) {
  auto [Scope, Name] = Function.name().rsplit("::");
  return !Name.empty() &&
         any_of(wordsOf(unqualified(Scope)), [](StringRef Word) {
           return is_contained({"allocator", "arena", "cache", "pool"}, Word);
         });
}

bool isNamedForChunks(StringRef Variable) {
  return Variable.contains_insensitive("chunk") ||
         Variable.contains_insensitive("slab");
}

bool isHook(const Entity &Function) {
  auto Words = wordsOf(unqualified(Function.name()));
  if (!Words.empty() &&
      is_contained({"enqueue", "forward", "backward"}, Words.front()))
    return true;
  // The mangled names of at::Tensor, of TensorFlow's OpKernelContext, and of
  // PyObject.
  StringRef Mangled = Function.Home->Code->Strings[Function.Symbol->LinkName];
  return Mangled.contains("N2at6TensorE") ||
         Mangled.contains("15OpKernelContext") || Mangled.contains("P7_object");
}

bool bindsFunctions(const Entity &Function) {
  StringRef Name = unqualified(Function.name());
  return Name.starts_with("pybind11_") || Name.starts_with("nanobind_") ||
         Name.starts_with("TORCH_LIBRARY");
}

bool isListed(const analysis::Site &At, ArrayRef<std::string> Globs,
              StringRef Directory) {
  return any_of(Globs, [&](StringRef Glob) {
    auto Matches = [&](StringRef Text, int Flags) {
      return fnmatch(Glob.str().c_str(), Text.str().c_str(), Flags) == 0;
    };
    for (StringRef Name = At.function(); !Name.empty();
         Name = Name.split("::").second)
      if (Matches(Name, 0))
        return true;
    std::string File = At.place().File;
    StringRef Path = File;
    if (!Glob.starts_with("/") &&
        !Path.consume_front(Directory.rtrim('/').str() + "/"))
      return false;
    Glob.consume_front("./");
    Glob = Glob.rtrim('/');
    return Matches(Path, FNM_LEADING_DIR);
  });
}

} // namespace xfer
