// Picks checks by a list of globs, as clang-tidy does.

#include "driver/config/CheckFilter.h"
#include "checks/Registry.h"
#include "driver/io/Spelling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace xfer::driver {

static SmallVector<StringRef> splitGlobs(StringRef Globs) {
  SmallVector<StringRef> Result;
  SplitString(Globs, Result, ", \t\r\n");
  return Result;
}

static bool matches(StringRef Glob, StringRef Name) {
  std::optional Pattern = expectedToOptional(GlobPattern::create(Glob));
  return Pattern && Pattern->match(Name);
}

std::optional<bool> matchGlobs(StringRef Globs, StringRef Name) {
  std::optional<bool> Verdict;
  for (StringRef Glob : splitGlobs(Globs))
    if (bool Negative = Glob.consume_front("-"); matches(Glob, Name))
      Verdict = !Negative;
  return Verdict;
}

bool matchesAnyGlob(StringRef Globs, StringRef Name) {
  return any_of(splitGlobs(Globs), [&](StringRef Glob) {
    return !Glob.starts_with("-") && matches(Glob, Name);
  });
}

static Error noSuchCheck(StringRef Name) {
  return createStringError("'" + Name + "' matches no check; did you mean '" +
                           nearestName(allChecks(), Name) +
                           "'? --list-checks --checks='*' names them all");
}

Error validateCheckGlobs(StringRef Globs) {
  for (StringRef Glob : splitGlobs(Globs)) {
    Glob.consume_front("-");
    if (none_of(allChecks(),
                [&](const Check &Each) { return matches(Glob, Each.Name); }))
      return noSuchCheck(Glob);
  }
  return Error::success();
}

Expected<const Check &> findCheck(StringRef Name) {
  for (const Check &Each : allChecks())
    if (Each.Name == Name)
      return Each;
  return noSuchCheck(Name);
}

} // namespace xfer::driver
