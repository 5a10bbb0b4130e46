// The C library, POSIX threads and OpenMP, beyond their rows in the API table.

#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/lower/models/Text.h"
#include "checks/analysis/lower/models/Threads.h"
#include "clang/AST/FormatString.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace xfer::lower {

namespace {

/// Finds what a format of `printf` does with each argument after it.
struct FormatUses : analyze_format_string::FormatStringHandler {
  bool HandlePrintfSpecifier(const analyze_printf::PrintfSpecifier &Specifier,
                             const char *, unsigned,
                             const TargetInfo &) override {
    using Conversion = analyze_format_string::ConversionSpecifier;
    Conversion::Kind Kind = Specifier.getConversionSpecifier().getKind();
    if (Kind == Conversion::sArg || Kind == Conversion::SArg)
      Uses[Specifier.getArgIndex()] = 'r';
    else if (Kind == Conversion::nArg)
      Uses[Specifier.getArgIndex()] = 'w';
    return true;
  }

  llvm::SmallDenseMap<unsigned, char> Uses;
};

class CLibraryModel final : public LibraryModel {
public:
  using LibraryModel::LibraryModel;

  Modelled call(FunctionLowering &F, const CallSite &Site) const override {
    Arguments Given = Site.Arguments;
    if (Site.Name == "pthread_once") {
      runOnce(F, F.Exprs.value(Given[0]), Given.drop_front());
      return constant(0);
    }
    std::string Uses = usesOf(F.Context, Site);
    if (Uses.empty())
      return std::nullopt;
    Operand First = accessText(F, Given, Uses);
    if (!Site.ResultType->isPointerType())
      return F.B.compute(Op::Unknown, {});
    return Site.Name == "fgets" ? F.B.compute(Op::Select, {Operand::unknown(),
                                                           First, constant(0)})
                                : First;
  }

  std::optional<ir::Behavior> behaviorOf(StringRef Name) const override {
    if (Name == "pthread_create")
      return ir::Behavior::StartsThread;
    if (llvm::is_contained({"bcopy", "mempcpy", "qsort", "qsort_r"}, Name))
      return ir::Behavior::Reorders;
    if (Name.starts_with("pthread_") || Name.starts_with("omp_"))
      return ir::Behavior::None;
    return std::nullopt;
  }

private:
  /// For a function on text, the letters that `accessText` takes. Else empty.
  static std::string usesOf(const ASTContext &Context, const CallSite &Site) {
    std::string Uses = llvm::StringSwitch<const char *>(Site.Name)
                           .Cases({"printf", "scanf", "puts", "fputs"}, "r")
                           .Cases({"strlen", "atoi", "atol", "atof"}, "r")
                           .Cases({"fprintf", "fscanf"}, "-r")
                           .Cases({"sscanf", "strcmp", "strncmp"}, "rr")
                           .Cases({"sprintf", "strcpy", "strncpy"}, "wr")
                           .Cases({"strcat", "strncat"}, "wr")
                           .Case("snprintf", "w-r")
                           .Case("fgets", "w")
                           .Default("");
    size_t Fixed = Uses.size(), Count = Site.Arguments.size();
    if (Uses.empty() || Count < Fixed)
      return "";
    if (!Site.Callee.isVariadic())
      return Uses;
    if (StringRef(Site.Name).ends_with("scanf"))
      return Uses.append(Count - Fixed, 'w');

    const auto *Format = dyn_cast<StringLiteral>(
        Site.Arguments[Fixed - 1]->IgnoreParenImpCasts());
    if (!Format)
      return "";
    FormatUses Found;
    StringRef Text = Format->getBytes();
    analyze_format_string::ParsePrintfString(
        Found, Text.begin(), Text.end(), Context.getLangOpts(),
        Context.getTargetInfo(), /*isFreeBSDKPrintf=*/false);
    for (size_t Index = 0; Index < Count - Fixed; ++Index)
      Uses += Found.Uses.lookup_or(Index, '-');
    return Uses;
  }
};

} // namespace

std::unique_ptr<LibraryModel> createCLibraryModel(const ModelRegistry &Models) {
  return std::make_unique<CLibraryModel>(Models);
}

} // namespace xfer::lower
