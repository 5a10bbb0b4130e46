// Holds, emits and compiles the pattern programs.

#include "runtime-verify/run/Programs.h"
#include "runtime-verify/io/Error.h"
#include "runtime-verify/io/Files.h"
#include "runtime-verify/io/Process.h"
#include "runtime-verify/io/Text.h"
#include <algorithm>
#include <filesystem>

using namespace xfer;

namespace fs = std::filesystem;

namespace {
struct Source {
  std::string_view Name, Text;
};
} // namespace

static constexpr Source Sources[] = {
#include "runtime-verify/run/PatternSources.inc"
};

static constexpr double CompileLimitSeconds = 600;

static std::vector<Source> sourcesOf(const std::string &Program) {
  std::vector<Source> Needed;
  for (const Source &File : Sources)
    if (File.Name.ends_with(".h") || File.Name == Program + ".cu")
      Needed.push_back(File);
  return Needed;
}

static std::vector<std::string> flagsFor(const std::string &Program) {
  std::vector<std::string> Flags{"-std=c++17", "-O2", "-ldl", "-lpthread"};
  if (Program != MachineProgram)
    Flags.emplace_back("-lcuda");
  return Flags;
}

static std::string scriptFor(const std::vector<Experiment> &Experiments) {
  std::vector<std::string> Lines{"#!/bin/sh", "set -e",
                                 "cd \"$(dirname \"$0\")\""};
  auto AddOnce = [&](const std::vector<std::string> &Words) {
    std::string Line = join(Words, " ");
    if (std::find(Lines.begin(), Lines.end(), Line) == Lines.end())
      Lines.push_back(std::move(Line));
  };
  for (const Experiment &E : Experiments) {
    std::string Program = patternFor(E.Id).program();
    AddOnce({"nvcc -arch=native", Program + ".cu", "-o", Program,
             join(flagsFor(Program), " ")});
    AddOnce({"./" + Program, join(E.arguments(), " ")});
  }
  return join(Lines, "\n") + "\n";
}

void xfer::emitPrograms(const std::vector<Experiment> &Experiments,
                        const std::string &Directory) {
  std::string Script = scriptFor(Experiments);
  std::vector<Source> Files{{"run.sh", Script}};
  for (const Experiment &E : Experiments)
    for (const Source &File : sourcesOf(patternFor(E.Id).program()))
      Files.push_back(File);

  fs::path Root = Directory;
  for (const Source &File : Files)
    if (auto Old = tryReadFile(Root / File.Name); Old && *Old != File.Text)
      throw Error(
          "'" + (Root / File.Name).string() +
          "' exists with other contents; remove it or name another directory");
  createDirectories(Directory);
  for (const Source &File : Files)
    writeFile(Root / File.Name, File.Text);
  fs::permissions(Root / "run.sh", fs::perms::owner_exec,
                  fs::perm_options::add);
}

std::optional<std::string> xfer::findNvcc(const std::string &Given) {
  if (!Given.empty())
    return findProgram(Given);
  if (const char *Home = std::getenv("CUDA_HOME"))
    if (auto Found = findProgram(std::string(Home) + "/bin/nvcc"))
      return Found;
  if (auto Found = findProgram("nvcc"))
    return Found;
  return findProgram("/usr/local/cuda/bin/nvcc");
}

std::string xfer::toolkitOf(const std::string &Nvcc) {
  constexpr std::string_view Marker = "#$ _HERE_=";
  Captured DryRun = capture({Nvcc, "-dryrun", "-E", "-x", "cu", "/dev/null"},
                            CompileLimitSeconds);
  for (const std::string &Line : split(DryRun.Errors, '\n'))
    if (Line.starts_with(Marker))
      return fs::weakly_canonical(fs::path(Line.substr(Marker.size())) / "nvcc")
          .parent_path()
          .parent_path();
  return fs::canonical(Nvcc).parent_path().parent_path();
}

static std::string defaultCache() {
  if (const char *Base = std::getenv("XDG_CACHE_HOME"); Base && *Base)
    return std::string(Base) + "/xfer-tidy/patterns";
  if (const char *Home = std::getenv("HOME"); Home && *Home)
    return std::string(Home) + "/.cache/xfer-tidy/patterns";
  throw Error("HOME is not set; name a place for the cache with --cache-dir");
}

static std::string runNvcc(const Command &Line, const std::string &Task) {
  Captured Result = capture(Line, CompileLimitSeconds);
  if (!Result.End.succeeded())
    throw Error("nvcc " + Result.End.describe() + " " + Task + ": " +
                join(split(Result.Errors, '\n'), "; "));
  return Result.Output;
}

Compiler::Compiler(const std::string &GivenNvcc, const std::string &GivenCache)
    : Cache(fs::absolute(GivenCache.empty() ? defaultCache() : GivenCache)) {
  std::optional<std::string> Found = findNvcc(GivenNvcc);
  if (!Found)
    throw Error("no nvcc" +
                (GivenNvcc.empty() ? "" : " at '" + GivenNvcc + "'") +
                ": install the CUDA toolkit, or name its nvcc with --nvcc");
  Nvcc = *Found;
  Version = runNvcc({Nvcc, "--version"}, "when asked for its version");
}

std::string Compiler::build(const std::string &Program,
                            unsigned Architecture) const {
  std::vector<std::string> Flags = flagsFor(Program);
  if (Architecture)
    Flags.push_back("-arch=sm_" + std::to_string(Architecture));
  std::string Inputs = Nvcc + Version + join(Flags, " ");
  for (const Source &File : sourcesOf(Program))
    Inputs += File.Text;
  std::string Binary = Cache + "/" + Program + "-" +
                       std::to_string(std::hash<std::string>()(Inputs));
  if (findProgram(Binary))
    return Binary;

  fs::path Root = Scratch->path() + "/" + fs::path(Binary).filename().string();
  if (findProgram(Root / Program))
    return Root / Program;
  createDirectories(Root);
  for (const Source &File : sourcesOf(Program))
    writeFile(Root / File.Name, File.Text);
  Command Line{Nvcc, Root / (Program + ".cu"), "-o", Root / Program};
  Line.insert(Line.end(), Flags.begin(), Flags.end());
  runNvcc(Line, "on " + Program + ".cu");
  // A cache that cannot be written is done without.
  try {
    createDirectories(Cache);
    writeFile(Binary, readFile(Root / Program), /*NewMode=*/0777);
    return Binary;
  } catch (const Error &) {
    return Root / Program;
  }
}
