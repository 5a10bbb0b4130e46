// The two things that a parse makes: a module of IR, or a precompiled header.

#include "driver/parse/Actions.h"
#include "checks/analysis/lower/Lower.h"
#include "checks/analysis/lower/models/Models.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Serialization/ASTWriter.h"

using namespace clang;

namespace xfer::driver {
namespace {

/// Has the body of a system header's template parsed only if it is
/// instantiated, as few are. Names in it are then looked up late, which may
/// cause an error.
class LazyLibraryTemplates : public PPCallbacks {
public:
  static void install(CompilerInstance &Compiler) {
    Compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<LazyLibraryTemplates>(Compiler.getLangOpts()));
  }

  explicit LazyLibraryTemplates(LangOptions &Options) : Options(Options) {}

  void FileChanged(SourceLocation, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    Options.DelayedTemplateParsing = SrcMgr::isSystem(Kind);
  }

private:
  LangOptions &Options;
};

class LoweringConsumer : public ASTConsumer {
public:
  LoweringConsumer(const lower::Options &Opts, Lowered &Result)
      : Opts(Opts), Result(Result) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    return lower::builtinModels().canSkipBody(*D);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    ir::Module IR = lower::lowerTranslationUnit(
        Context, *lower::createModels(Opts.Wrappers), Opts);
    if (llvm::Error Fault = EncodedModule::of(IR).moveInto(Result.IR))
      Result.Fault = toString(std::move(Fault));
    Result.Wrappers = matchWrappers(Context, Opts, IR);
  }

private:
  const lower::Options &Opts;
  Lowered &Result;
};

struct LoweringAction : ASTFrontendAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    // A parse with no precompiled header stays exact, since its errors are the
    // ones reported.
    if (Opts.SkipPrecompiled)
      LazyLibraryTemplates::install(Compiler);
    recordIncludes(Compiler.getPreprocessor(), Result.Included);
    return std::make_unique<LoweringConsumer>(Opts, Result);
  }

  lower::Options Opts;
  Lowered Result;
};

class PrecompilingConsumer : public PCHGenerator {
public:
  // Errors in device code do no harm. Without time stamps, Clang still knows a
  // header that was touched.
  PrecompilingConsumer(CompilerInstance &Compiler, PrecompiledImage &Result)
      : PCHGenerator(Compiler.getPreprocessor(), Compiler.getModuleCache(),
                     /*OutputFile=*/"", /*isysroot=*/"",
                     std::make_shared<PCHBuffer>(), Compiler.getCodeGenOpts(),
                     /*Extensions=*/{}, /*AllowASTWithErrors=*/true,
                     /*IncludeTimestamps=*/false),
        Result(Result) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    return lower::builtinModels().canSkipBody(*D);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    PCHGenerator::HandleTranslationUnit(Context);
    if (!hasEmittedPCH())
      return;
    Result.Bytes.assign(getPCH().data(), getPCH().size());
    for (const auto &Entry : getPreprocessor().getIdentifierTable())
      Result.Identifiers.emplace_back(Entry.getKey());
    for (const DirectoryLookup &Dir :
         getPreprocessor().getHeaderSearchInfo().search_dir_range())
      Result.SearchPath.emplace_back(Dir.getName());
  }

private:
  PrecompiledImage &Result;
};

struct PrecompilingAction : ASTFrontendAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    // The list of includes is no file that a later parse could read.
    SourceManager &Sources = Compiler.getSourceManager();
    Sources.setFileIsTransient(
        *Sources.getFileEntryRefForID(Sources.getMainFileID()));
    LazyLibraryTemplates::install(Compiler);
    return std::make_unique<PrecompilingConsumer>(Compiler, Result);
  }

  bool BeginInvocation(CompilerInstance &Compiler) override {
    Compiler.getLangOpts().CompilingPCH = true;
    return true;
  }

  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  PrecompiledImage Result;
};

} // namespace

Lowered lowerFile(const Command &Job, ArrayRef<lower::Wrapper> Wrappers,
                  FileSystemRef FS, const ParseOptions &Opts) {
  LoweringAction Action;
  Action.Opts = {.Wrappers = Wrappers,
                 .SkipPrecompiled = !Opts.Precompiled.empty()};
  ParseOptions WithKernels = Opts;
  WithKernels.DeviceBodies = true;
  ParseOutcome Outcome = parse(Job, std::move(FS), Action, WithKernels);
  Action.Result.Errors = std::move(Outcome.Errors);
  Action.Result.Alternative = Outcome.Alternative;
  return std::move(Action.Result);
}

PrecompiledImage precompile(Command Job, ArrayRef<std::string> Headers,
                            FileSystemRef FS) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  for (StringRef Name : Headers)
    Out << "#if __has_include(<" << Name << ">)\n#include <" << Name
        << ">\n#endif\n";
  Job.File = (EmbeddedDirectory + "system.h").str();
  PrecompilingAction Action;
  if (!parse(Job, std::move(FS), Action, {.Text = Text}).Errors.empty())
    return {};
  return std::move(Action.Result);
}

} // namespace xfer::driver
