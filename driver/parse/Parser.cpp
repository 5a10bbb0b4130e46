// Runs Clang on the host side of one source file.

#include "driver/parse/Parser.h"
#include "checks/analysis/ir/Encoding.h"
#include "driver/io/FilteredFileSystem.h"
#include "driver/parse/DialectAction.h"
#include "driver/parse/ErrorCollector.h"
#include "driver/parse/HeaderTemplate.h"
#include "driver/parse/Resources.h"
#include "driver/parse/Respelling.h"
#include "driver/version/BuildInfo.h"
#include "clang/Basic/Stack.h"
#include "clang/Basic/Version.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace xfer::driver {

constexpr llvm::StringLiteral DialectPath = "/<xfer-tidy>/nvcc-dialect.cuh";
constexpr llvm::StringLiteral PrecompiledPath = "/<xfer-tidy>/system.pch";

/// Holds the headers that are made from templates, which are the project's.
constexpr llvm::StringLiteral GeneratedDirectory = "/<generated>/";

constexpr std::pair<StringRef, StringRef> EmbeddedFiles[] = {
#include "driver/parse/Dialect.inc"
};

static void addNvccMacros(const Command &Job, std::vector<std::string> &Args) {
  std::string Major = utostr(Job.Cuda.Major), Minor = utostr(Job.Cuda.Minor);
  append_values(Args, "-D__NVCC__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__",
                "-D__CUDACC_VER_MAJOR__=" + Major,
                "-D__CUDACC_VER_MINOR__=" + Minor, "-D__CUDACC_VER_BUILD__=0",
                "-D__CUDA_API_VER_MAJOR__=" + Major,
                "-D__CUDA_API_VER_MINOR__=" + Minor, "-U__CUDA_ARCH_LIST__",
                Job.Cuda.Major >= 13 ? "-D__CUDA_ARCH_LIST__=750"
                                     : "-D__CUDA_ARCH_LIST__=520");
}

/// CUDA 13 removed the old names of these functions.
static void addRemovedCalls(std::vector<std::string> &Args) {
  for (StringRef Rest : {"Synchronize", "SetLimit", "GetLimit",
                         "SetCacheConfig", "GetCacheConfig"})
    Args.push_back(("-DcudaThread" + Rest + "=cudaDevice" + Rest).str());
  Args.emplace_back("-DcudaThreadExit=cudaDeviceReset");
}

static void addCudaDialect(std::vector<std::string> &Args) {
  append_values(Args, "-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib",
                "-U__CUDA__", "-D__CUDACC__", "-include" + DialectPath.str());
  // Clang's own search for a toolkit would only be time lost.
  append_values(Args, "--cuda-path=/<none>", "-Xclang",
                "-target-sdk-version=12.0");
  append_values(Args, "-Xclang", "-fno-cuda-host-device-constexpr");
  // In CUDA, all this does is to let device code call host functions. It must
  // where a body cannot be skipped: a lambda, or a function that returns
  // `auto`.
  append_values(Args, "-Xclang", "--hipstdpar");
}

std::vector<std::string> clangArguments(const Command &Job) {
  const Flags &Options = Job.Options;
  // Unlike `-w`, this also covers the warnings that are errors by default.
  std::vector<std::string> Args = {
      "-fsyntax-only",       "-Wno-everything",
      "-ferror-limit=0",     "-fno-spell-checking",
      "--no-default-config", "-resource-dir=" + resourceDirectory()};
  if (Job.Lang == Language::Cuda)
    addCudaDialect(Args);
  else
    Args.emplace_back(Job.Lang == Language::C ? "-xc" : "-xc++");
  if (Job.Lang == Language::Cuda || Job.ByNvcc)
    addNvccMacros(Job, Args);
  if (Job.Cuda.Major >= 13)
    addRemovedCalls(Args);
  if (Job.Lang == Language::Cuda && Job.Reading.AsClang)
    Args.emplace_back("-D__XFER_AS_CLANG__");
  if (Job.Reading.DelaysTemplates)
    Args.emplace_back("-fdelayed-template-parsing");
  // One list of flags may serve both C and C++ files.
  if (!Options.Standard.empty() &&
      StringRef(Options.Standard).contains("++") == (Job.Lang != Language::C))
    Args.push_back("-std=" + Options.Standard);
  append_range(Args, Options.Macros);
  append_range(Args, Options.Other);
  for (const std::string &Dir : Options.QuoteDirs)
    append_values(Args, "-iquote", Dir);
  for (const std::string &Dir : Options.IncludeDirs)
    append_values(Args, "-I", Dir);
  if (!Options.Templates.empty())
    append_values(Args, "-I", GeneratedDirectory.str());
  // Clang would put /usr/include before the C++ library, which needs it after.
  for (const std::string &Dir : Job.Cuda.IncludeDirs)
    if (Dir != "/usr/include")
      append_values(Args, "-isystem", Dir);
  for (const std::string &Header : Options.ForcedIncludes)
    append_values(Args, "-include", Header);
  return Args;
}

std::string clangIdentity() {
  std::string Identity = clang::getClangFullVersion();
  for (StringRef Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    Identity += '\n' + sys::Process::GetEnv(Name).value_or("");
  return Identity;
}

std::string identityOf(const Command &Job) {
  const auto &Templates = Job.Options.Templates;
  return encodeKey(clangIdentity(), Job.File, Job.MayBeCuda, Job.Reading,
                   Job.Options.HostCompiler,
                   std::vector(Templates.begin(), Templates.end()),
                   clangArguments(Job));
}

static FileSystemRef parserView(const Command &Job, FileSystemRef FS,
                                const ParseOptions &Opts) {
  if (Job.Lang != Language::C)
    FS = makeIntrusiveRefCnt<FilteredFileSystem>(
        FS, [&Job](StringRef Path, StringRef,
                   std::unique_ptr<MemoryBuffer> &Contents) {
          if (any_of(Job.Cuda.IncludeDirs, [&](StringRef Dir) {
                return pathBelow(Dir, Path).has_value();
              }))
            return;
          auto Apply = [&](auto Respell) {
            if (auto Text = Respell(Contents->getBuffer()))
              Contents = MemoryBuffer::getMemBufferCopy(*Text, Path);
          };
          Apply(respellSuffixes);
          if (Job.Lang == Language::Cuda)
            Apply(respellLaunches);
        });
  auto Memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (auto [Name, Text] : EmbeddedFiles)
    Memory->addFileNoOwn(EmbeddedDirectory + Name, 0, {Text, Name});
  for (const auto &[Header, Template] : Job.Options.Templates)
    if (std::optional<std::string> Text =
            expectedToOptional(readText(*FS, Template)))
      Memory->addFile(GeneratedDirectory + Header, 0,
                      MemoryBuffer::getMemBufferCopy(fillTemplate(*Text)));
  if (!Opts.Precompiled.empty())
    Memory->addFileNoOwn(PrecompiledPath, 0,
                         {Opts.Precompiled, PrecompiledPath});
  if (Opts.Text)
    Memory->addFile(Job.File, 0, MemoryBuffer::getMemBufferCopy(*Opts.Text));
  auto View = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(FS);
  View->pushOverlay(Memory);
  return View;
}

static std::shared_ptr<clang::CompilerInvocation>
createInvocation(const Command &Job, const FileSystemRef &FS,
                 clang::DiagnosticConsumer &Errors) {
  std::vector<std::string> Args = clangArguments(Job);
  // Clang looks for the C++ library relative to its own executable.
  std::vector<const char *> Words = {build::ClangProgram.data()};
  for (const std::string &Arg : Args)
    Words.push_back(Arg.c_str());
  Words.push_back(Job.File.c_str());
  clang::DiagnosticOptions Defaults;
  return clang::createInvocation(
      Words, {.Diags = clang::CompilerInstance::createDiagnostics(
                  *FS, Defaults, &Errors, /*ShouldOwnClient=*/false),
              .VFS = FS,
              .RecoverOnError = true});
}

static void configure(clang::CompilerInvocation &Invocation,
                      const ParseOptions &Opts) {
  Invocation.getFrontendOpts().SkipFunctionBodies = true;
  Invocation.getFrontendOpts().DisableFree = Opts.LeakAST;
  Invocation.getLangOpts().PCHInstantiateTemplates = true;
  // With carets on, Clang prints its own count of errors.
  Invocation.getDiagnosticOpts().ShowCarets = false;
  // These headers need Clang's CUDA wrapper, which is not included.
  erase_if(Invocation.getHeaderSearchOpts().UserEntries, [](const auto &Dir) {
    return StringRef(Dir.Path).ends_with("/cuda_wrappers");
  });
  clang::PreprocessorOptions &Preprocessor = Invocation.getPreprocessorOpts();
  Preprocessor.WriteCommentListToPCH = false;
  if (!Opts.Precompiled.empty()) {
    // The caller has checked it, by contents where Clang would go by times.
    Preprocessor.ImplicitPCHInclude = PrecompiledPath;
    Preprocessor.DisablePCHOrModuleValidation =
        clang::DisableValidationForModuleKind::PCH;
    Preprocessor.AllowPCHWithCompilerErrors = true;
  }
}

ParseOutcome parse(const Command &Job, FileSystemRef FS,
                   clang::FrontendAction &Action, const ParseOptions &Opts) {
  clang::noteBottomOfStack();
  FileSystemRef View = parserView(Job, std::move(FS), Opts);
  ErrorCollector Errors(*View);
  auto Invocation = createInvocation(Job, View, Errors);
  if (!Invocation)
    return {Errors.take()};
  configure(*Invocation, Opts);

  clang::CompilerInstance Compiler(std::move(Invocation));
  Compiler.setVirtualFileSystem(View);
  Compiler.createDiagnostics(&Errors, /*ShouldOwnClient=*/false);
  // After a fatal error, such as a missing header, Clang instantiates nothing.
  Compiler.getDiagnostics().setFatalsAsError(true);
  Errors.watch(
      [&] { return Compiler.hasSema() ? &Compiler.getSema() : nullptr; });
  DialectAction Steered(Action, Job, Opts.DeviceBodies);
  Compiler.ExecuteAction(Steered);
  ParseOutcome Result{Errors.take()};
  if (Result.Errors.empty())
    return Result;
  // GCC checks less of a template than Clang does before it is instantiated.
  // And the code may pick extensions that only GCC has, or overload on
  // `__device__`.
  if (!Job.Reading.DelaysTemplates && Errors.startInTemplate())
    Result.Alternative = {Job.Reading.AsClang, /*DelaysTemplates=*/true};
  else if (!Job.Reading.AsClang &&
           (Steered.readCompilerMacros() ||
            (Job.Lang == Language::Cuda && Errors.sawClash())))
    Result.Alternative = {/*AsClang=*/true, Job.Reading.DelaysTemplates};
  return Result;
}

} // namespace xfer::driver
