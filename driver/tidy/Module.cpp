// The checks as a module for `clang-tidy --load`. They run on the AST that
// clang-tidy has built, and leave filters and NOLINT comments to it.

#include "checks/Causes.h"
#include "checks/analysis/lower/Lower.h"
#include "checks/analysis/lower/models/Models.h"
#include "checks/analysis/starts/Analysis.h"
#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "driver/config/Config.h"
#include "driver/report/Filters.h"
#include "driver/report/Report.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/thread.h"

using namespace clang;
using namespace clang::tidy;
using clang::ast_matchers::MatchFinder;
using xfer::driver::Config;

namespace xfer::tidy {
namespace {

/// The analysis recurses as deep as the program's calls go.
constexpr std::optional<unsigned> StackBytes = 96 << 20;

/// What all checks share for one translation unit.
class UnitAnalysis {
public:
  /// If the unit cannot be analysed, it reports the reason through \p Tidy.
  UnitAnalysis(ASTContext &AST, ClangTidyContext &Tidy);

  std::vector<Finding> findings(const Check &Which);

private:
  llvm::Error analyse(ASTContext &AST);
  const Config &rulesFor(StringRef File);

  ClangTidyContext &Tidy;
  driver::ConfigFinder Configs;
  driver::SourceTexts Texts;
  const Config *MainRules = nullptr;
  ir::Module IR;
  std::optional<analysis::Facts> Program;
};

/// Clang drops `__managed__` from CUDA, which would make such a variable look
/// like host memory. xfer-tidy's own parser reads it as `__device__` too.
class ManagedAsDevice : public PPCallbacks {
public:
  explicit ManagedAsDevice(Preprocessor &PP) : PP(PP) {}

  void MacroDefined(const Token &Name, const MacroDirective *) override {
    if (!PP.getLangOpts().CUDA || PP.getLangOpts().HIP ||
        !Name.getIdentifierInfo()->isStr("__managed__"))
      return;
    if (MacroInfo *Device = PP.getMacroInfo(PP.getIdentifierInfo("__device__")))
      PP.appendDefMacroDirective(Name.getIdentifierInfo(), Device,
                                 Name.getLocation());
  }

private:
  Preprocessor &PP;
};

class XferCheck : public ClangTidyCheck {
public:
  XferCheck(const Check &Which, ClangTidyContext *Tidy,
            std::shared_ptr<std::weak_ptr<UnitAnalysis>> Current)
      : ClangTidyCheck(Which.Name, Tidy), Which(Which), Tidy(*Tidy),
        Current(std::move(Current)) {}

  void registerPPCallbacks(const SourceManager &, Preprocessor *PP,
                           Preprocessor *) override {
    PP->addPPCallbacks(std::make_unique<ManagedAsDevice>(*PP));
  }
  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }
  void check(const MatchFinder::MatchResult &Result) override;

private:
  void report(const Finding &What, const SourceManager &Sources);

  const Check &Which;
  ClangTidyContext &Tidy;
  /// clang-tidy makes new checks for each unit, so the analysis ends with it.
  std::shared_ptr<std::weak_ptr<UnitAnalysis>> Current;
  std::shared_ptr<UnitAnalysis> Analysis;
};

class XferModule : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    auto Current = std::make_shared<std::weak_ptr<UnitAnalysis>>();
    for (const Check &Each : allChecks())
      Factories.registerCheckFactory(
          Each.Name, [&Each, Current](StringRef, ClangTidyContext *Tidy) {
            return std::make_unique<XferCheck>(Each, Tidy, Current);
          });
  }
};

} // namespace

static ClangTidyModuleRegistry::Add<XferModule>
    // NOLINTNEXTLINE(bugprone-throwing-static-initialization): the only way in.
    Registration("xfer-module", "Finds slow and wrong CUDA transfers.");

static void reportError(ClangTidyContext &Tidy, llvm::Error Failure) {
  Tidy.configurationDiag("%0", DiagnosticIDs::Error)
      << llvm::toString(std::move(Failure));
}

UnitAnalysis::UnitAnalysis(ASTContext &AST, ClangTidyContext &Tidy)
    : Tidy(Tidy),
      Configs(AST.getSourceManager().getFileManager().getVirtualFileSystem(),
              {}),
      Texts(AST.getSourceManager().getFileManager().getVirtualFileSystem()) {
  if (llvm::Error Failure = analyse(AST))
    reportError(Tidy, std::move(Failure));
}

llvm::Error UnitAnalysis::analyse(ASTContext &AST) {
  if (AST.getLangOpts().CUDAIsDevice)
    return llvm::createStringError(
        "the xfer checks look at host code, and this run sees the device side; "
        "add --extra-arg=--cuda-host-only");
  std::string File = driver::realPath(
      AST.getSourceManager().getFileManager().getVirtualFileSystem(),
      Tidy.getCurrentFile());
  Expected<const Config &> Rules = Configs.forFile(File);
  if (!Rules)
    return Rules.takeError();
  MainRules = &*Rules;
  if (!Rules->excludes(File))
    llvm::thread(StackBytes, [&] {
      IR = lower::lowerTranslationUnit(AST,
                                       *lower::createModels(Rules->Wrappers),
                                       {.Wrappers = Rules->Wrappers});
      Program = analysis::analyse({&IR});
    }).join();
  return llvm::Error::success();
}

/// A header with no config above it follows the source.
const Config &UnitAnalysis::rulesFor(StringRef File) {
  Expected<const Config &> Own = Configs.forFile(File);
  if (Own)
    return Own->Path.empty() ? *MainRules : *Own;
  reportError(Tidy, Own.takeError());
  return *MainRules;
}

std::vector<Finding> UnitAnalysis::findings(const Check &Which) {
  if (!Program)
    return {};
  std::vector<Occurrence> All = runCheck(Which, *Program, MainRules->Tuning);
  auto IsExcluded = [&](const Place &Where) {
    return rulesFor(Where.File).excludes(Where.File);
  };
  // clang-tidy looks for a comment only where a warning stands.
  driver::Suppressions Comments(Texts, All);
  std::vector<const Occurrence *> Left;
  for (Occurrence &Each : All) {
    if (!IsExcluded(Each.Alone.Where) && !Comments.suppresses(Each))
      Left.push_back(&Each);
    withdrawHomes(Each, IsExcluded);
  }
  std::vector<Finding> Found;
  for (Group &Each : groupByCause(Left))
    if (Each.What.Weight >= rulesFor(Each.What.Where.File).MinImpact)
      Found.push_back(std::move(Each.What));
  return Found;
}

static CharSourceRange rangeOf(const Place &Where,
                               const SourceManager &Sources) {
  OptionalFileEntryRef File =
      Sources.getFileManager().getOptionalFileRef(Where.File);
  if (!File || !Where.isValid())
    return {};
  FileID Text = Sources.translateFile(*File);
  return CharSourceRange::getCharRange(
      Sources.translateLineCol(Text, Where.Line, Where.Column),
      Sources.translateLineCol(Text, Where.EndLine, Where.EndColumn));
}

void XferCheck::report(const Finding &What, const SourceManager &Sources) {
  auto Say = [&](const Place &Where, DiagnosticIDs::Level Level,
                 StringRef Text) {
    CharSourceRange Range = rangeOf(Where, Sources);
    if (Range.isInvalid())
      Range = rangeOf(What.Where, Sources);
    diag(Range.getBegin(), "%0", Level) << Text << Range;
  };
  Say(What.Where, DiagnosticIDs::Warning, What.Message);
  for (const Note &Each : driver::abridgedNotes(What))
    Say(Each.Where, DiagnosticIDs::Note, Each.Text);
  Say(What.Where, DiagnosticIDs::Note, driver::adviceNote(What));
}

void XferCheck::check(const MatchFinder::MatchResult &Result) {
  Analysis = Current->lock();
  if (!Analysis)
    *Current = Analysis = std::make_shared<UnitAnalysis>(*Result.Context, Tidy);
  for (const Finding &Each : Analysis->findings(Which))
    report(Each, *Result.SourceManager);
}

} // namespace xfer::tidy
