// The words for coverage that the output formats share.

#include "driver/report/Coverage.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace xfer::driver {

StringRef spelling(CoveredCall::Kind Is) {
  constexpr StringLiteral Kinds[] = {"transfer", "allocation", "wait"};
  return Kinds[static_cast<size_t>(Is)];
}

StringRef spelling(CoveredCall::Status Seen) {
  constexpr StringLiteral States[] = {"judged", "partly-judged", "unknown",
                                      "unreached"};
  return States[static_cast<size_t>(Seen)];
}

static std::string describe(const CoveredCall &Call) {
  std::string Text =
      formatv("{0} '{1}': {2}", spelling(Call.Is), Call.Call, Call.Detail);
  if (!Call.Wrapper.empty())
    Text +=
        formatv("; lint its file too, or describe '{0}' under 'wrappers' in "
                ".xfer-tidy",
                Call.Wrapper);
  return Text;
}

static std::string describe(const CutPlace &Cut) {
  std::string What =
      Cut.Callee.empty()
          ? "only one iteration of this loop is run"
          : "this call of '" + Cut.Callee +
                "' is not followed, so that function is judged on its own";
  return What + "; --effort raises the budget";
}

std::vector<Remark> remarksOn(const Coverage &Seen) {
  std::vector<Remark> Result;
  Result.reserve(Seen.Calls.size() + Seen.Cuts.size());
  for (const CoveredCall &Each : Seen.Calls)
    Result.push_back({Each.Where, spelling(Each.Seen), describe(Each)});
  for (const CutPlace &Each : Seen.Cuts)
    Result.push_back({Each.Where, "cut", describe(Each)});
  std::ranges::sort(Result, {}, [](const Remark &Each) {
    return std::tie(Each.Where, Each.Text);
  });
  return Result;
}

} // namespace xfer::driver
