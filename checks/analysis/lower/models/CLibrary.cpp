// The C library, POSIX threads and OpenMP, beyond their rows in the API table.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/models/Models.h"

using namespace clang;

namespace xfer::lower {

namespace {

class CLibraryModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  /// Printing an address with `%p` does not touch the memory behind it.
  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    auto PrintsAddress = [](const Expr *E) {
      const auto *Format = dyn_cast<StringLiteral>(E->IgnoreParenImpCasts());
      return Format && Format->getBytes().contains("%p");
    };
    if ((Site.Name != "printf" && Site.Name != "fprintf") ||
        llvm::none_of(Site.Arguments, PrintsAddress))
      return std::nullopt;
    for (const Expr *E : Site.Arguments)
      F.Exprs.evaluate(E);
    return Operand::unknown();
  }

  std::optional<ir::Behavior> behaviorOf(StringRef Name) const override {
    if (Name == "pthread_create")
      return ir::Behavior::StartsThread;
    if (Name.starts_with("pthread_") || Name.starts_with("omp_"))
      return ir::Behavior::None;
    return std::nullopt;
  }
};

} // namespace

std::unique_ptr<LibraryModel> createCLibraryModel(const ModelRegistry &Models) {
  return std::make_unique<CLibraryModel>(Models);
}

} // namespace xfer::lower
