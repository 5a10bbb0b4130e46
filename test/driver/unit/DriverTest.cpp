// The parts of the driver that have too many cases to test from a shell.

#include "driver/cache/PrecompiledHeaders.h"
#include "driver/parse/IncludeScanner.h"
#include "driver/parse/Respelling.h"
#include "driver/report/LineHashes.h"
#include "driver/session/Session.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xfer::driver;
using Strings = std::vector<std::string>;

namespace {

TEST(WorkerLimits, OnlyTheDefaultTimeGrowsWithTheFiles) {
  using namespace std::chrono_literals;
  EXPECT_EQ(WorkerLimits().timeFor(1), 300s);
  EXPECT_EQ(WorkerLimits().timeFor(200), 2000s);
  EXPECT_EQ(WorkerLimits{.Timeout = 2s}.timeFor(200), 2s);
}

class DriverTest : public testing::Test {
protected:
  void addFile(const Twine &Path, StringRef Text) {
    FS->addFile(Path, 0, MemoryBuffer::getMemBufferCopy(Text));
  }

  Flags translate(StringRef Line, FlagSyntax Syntax = FlagSyntax::Nvcc) {
    Flags Result;
    Complaint =
        toString(translateFlags(splitWords(Line), Syntax, "/b", *FS, Result));
    return Result;
  }

  IntrusiveRefCntPtr<vfs::InMemoryFileSystem> FS =
      makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  std::string Complaint;
};

} // namespace

TEST(Words, AreSplitAsByAShell) {
  EXPECT_EQ(splitWords(R"( a\ b "c \"d\" \e" 'f\'g '' )"),
            (Strings{"a b", R"(c "d" \e)", R"(f\g)", ""}));
}

TEST_F(DriverTest, NvccSplitsListsAtCommas) {
  EXPECT_EQ(translate(R"(-DA,B=2 -D C '-DD="x,y"' '-DE=a\,b' -UF,G)").Macros,
            (Strings{"-DA", "-DB=2", "-DC", R"(-DD="x,y")", "-DE=a,b", "-UF",
                     "-UG"}));
  EXPECT_EQ(translate("-Ia,/c -I=d --include-path e").IncludeDirs,
            (Strings{"/b/a", "/c", "/b/d", "/b/e"}));
}

TEST_F(DriverTest, DefinitionsThatNvccCouldNotSplitStayWhole) {
  EXPECT_EQ(translate("-DSHAPE=1,2 '-DF=f(a,b,c),G'").Macros,
            (Strings{"-DSHAPE=1,2", "-DF=f(a,b,c)", "-DG"}));
  EXPECT_EQ(translate("-DA=x,B", FlagSyntax::Host).Macros, Strings{"-DA=x,B"});
}

TEST_F(DriverTest, SystemDirectoriesInEverySpelling) {
  EXPECT_EQ(translate("-isystem=a -isystem c -isystem/d").Other,
            (Strings{"-isystem/b/a", "-isystem/b/c", "-isystem/d"}));
}

TEST_F(DriverTest, HostFlagsInEverySpelling) {
  Flags Result = translate(
      R"(-Xcompiler -DA,-Wall -Xcompiler=-DB --compiler-options '-DC -fopenmp' )"
      R"('-Xcompiler="-DD,-DE"' -Xcompiler -I -Xcompiler dir -Wp,-DF)");
  EXPECT_EQ(Result.Macros, (Strings{"-DA", "-DB", "-DC", "-DD", "-DE", "-DF"}));
  EXPECT_EQ(Result.Other, Strings{"-fopenmp"});
  EXPECT_EQ(Result.IncludeDirs, Strings{"/b/dir"});
}

TEST_F(DriverTest, HostFlagsComeBeforeNvccsOwn) {
  Flags Result =
      translate("-DA -Ia -Xcompiler -DB,-Ib,-std=c++14 -UB -std=c++20");
  EXPECT_EQ(Result.Macros, (Strings{"-DB", "-DA", "-UB"}));
  EXPECT_EQ(Result.IncludeDirs, (Strings{"/b/b", "/b/a"}));
  EXPECT_EQ(Result.Standard, "c++14");
}

TEST_F(DriverTest, FlagsThatDefineMacros) {
  using Names = std::set<std::string>;
  EXPECT_EQ(
      translate("-G -rdc=false -rdc=true --default-stream per-thread").Implied,
      (Names{"__CUDACC_DEBUG__", "__CUDACC_RDC__",
             "CUDA_API_PER_THREAD_DEFAULT_STREAM"}));
  EXPECT_EQ(translate("-rdc=true -rdc false --default-stream per-thread "
                      "--default-stream=legacy")
                .Implied,
            Names{});
  Flags Result =
      translate("-arch=sm_70 -arch sm_90a -gencode arch=compute_80,code=sm_86 "
                "-gencode=code=sm_70,arch=compute_60");
  EXPECT_EQ(Result.Architecture, 900U);
  EXPECT_EQ(Result.OtherArchitectures, (std::set<unsigned>{600, 800}));
  EXPECT_EQ(translate("-arch=sm_70 -arch=native").Architecture, std::nullopt);
}

TEST_F(DriverTest, WhatDoesNotAffectParsingIsDropped) {
  Flags Result = translate(
      "-Werror all-warnings -Werror -DA -O -DB -Xptxas -DNO -ccbin g++-11 -O3 "
      "-lineinfo -Xclang -load -Xclang x.so -Xclang -include-pch -Xclang p.pch "
      "-MD -MT a.o -MF a.d -o a.o -c a.cu -x cu --std c++20");
  EXPECT_EQ(Result.Macros, (Strings{"-DA", "-DB"}));
  EXPECT_EQ(Result.Other, Strings{});
  EXPECT_EQ(Result.ForcedIncludes, Strings{});
  EXPECT_EQ(Result.Lang, Language::Cuda);
  EXPECT_EQ(Result.Standard, "c++20");
}

TEST_F(DriverTest, OptionsFiles) {
  addFile("/b/outer.rsp", "\xEF\xBB\xBF-I\"a dir\"\r\n-optf sub/inner.rsp");
  addFile("/b/sub/inner.rsp", "-Iother");
  addFile("/b/self.rsp", "@self.rsp");
  EXPECT_EQ(translate("--options-file outer.rsp").IncludeDirs,
            (Strings{"/b/a dir", "/b/other"}));
  translate("@self.rsp");
  EXPECT_EQ(Complaint,
            "more than 64 options files; does '/b/self.rsp' name itself?");
  translate("-I");
  EXPECT_EQ(Complaint, "the compiler flag '-I' needs a value");
}

TEST(Launches, AreRespelledInPlace) {
  EXPECT_EQ(respellLaunches("k << <a >> 1, b >> > (x);"),
            "k <<< a >> 1, b >>>  (x);");
  EXPECT_EQ(respellLaunches("k<<<{1, f({2})}, {3,}, {}>>>(S{4});"),
            "k<<<(1, f({2})), (3 ),  0>>>(S{4});");
  EXPECT_EQ(respellLaunches("k <<\n<1, n<int>>> >();"),
            "k <<<\n1, n<int>>>> ();");
}

TEST(Suffixes, ArePartedFromTheirStrings) {
  EXPECT_EQ(respellSuffixes(R"(extern "C"__global__ void k();)"),
            R"(extern"C" __global__ void k();)");
  EXPECT_EQ(respellSuffixes(R"(f("at "__FILE__"in\n"__DATE__);)"),
            R"(f("at" __FILE__"i\n" __DATE__);)");
  for (const char *Text : {R"(f("__FILE__");)", R"("a"_km "b"__x)",
                           R"(// "a"__FILE__)", R"-(R"(a)"__FILE__)-"})
    EXPECT_EQ(respellSuffixes(Text), std::nullopt) << Text;
}

TEST(Launches, OtherTextIsLeftAlone) {
  for (const char *Text :
       {"k<<<dim3{1, 2}, 3>>>();", "f(\"k << <1, 1>> >()\"); // << <1>> >",
        "operator<< <A<B<int>> >(x);", "<<<<<<< HEAD", "k << <1; a >> > b"})
    EXPECT_EQ(respellLaunches(Text), std::nullopt) << Text;
}

/// The values are those that github/codeql-action expects of itself.
TEST(LineHashes, AreGitHubs) {
  EXPECT_EQ(lineHashes(""), Strings{"c129715d7a2bc9a3:1"});
  for (StringRef Text : {" a\nb\n  \t\tc\n d", "a\r\nb\rc \r\nd"})
    EXPECT_EQ(lineHashes(Text),
              (Strings{"271789c17abda88f:1", "54703d4cd895b18:1",
                       "180aee12dab6264:1", "a23a3dc5e078b07b:1"}));
  Strings Repeated =
      lineHashes(join(Strings(10, "Lorem ipsum dolor sit amet.\n"), ""));
  EXPECT_EQ(Repeated[5], "a7f2ff13bc495cf2:6");
  EXPECT_EQ(Repeated[6], "a7f2ff1481e87703:1");
}

TEST(StrictUtf8, KeepsEveryByte) {
  StringRef Mixed = "gr\xF6\xDF\x65 \xE4\xB8\xAD \xF4\xFF\xE4";
  EXPECT_EQ(toStrictUtf8(Mixed).find('\xF6'), std::string::npos);
  EXPECT_EQ(fromStrictUtf8(toStrictUtf8(Mixed)), Mixed);
}

TEST_F(DriverTest, TheScannerExpectsOnlyUnconditionalSystemHeaders) {
  addFile("/p/a.cu", "#include <cstdio>\n#include \"own.h\"\n#if X\n"
                     "#include <map>\n#endif\n#include <table.def>\n"
                     "#define LATE\n#include COMPUTED\n#include <set>\n");
  addFile("/p/own.h", "#ifndef OWN\n#define OWN\n#include <vector>\n#endif\n");
  Command Job{.File = "/p/a.cu"};
  HeaderPlan Plan =
      planHeaders(&Job, {IncludeScanner(*FS).survey(Job).Libraries},
                  /*ExpectRepeat=*/true)
          .front();
  EXPECT_EQ(Plan.Worthwhile, Strings{"vector"});
  EXPECT_EQ(Plan.Expected.Macros, Strings{"OWN"});
}

TEST_F(DriverTest, FilesShareTheHeadersThatEnoughOfThemInclude) {
  std::vector<Command> Jobs;
  std::vector<LibraryIncludes> Expected;
  for (unsigned I = 0; I < 12; ++I) {
    Jobs.push_back({.File = "/p/" + utostr(I) + ".cu"});
    addFile(Jobs.back().File, "#include <rare" + utostr(I) + ">\n" +
                                  (I < 11 ? "#include <vector>\n" : "") +
                                  (I < 5 ? "#include <map>\n" : ""));
    Expected.push_back(IncludeScanner(*FS).survey(Jobs.back()).Libraries);
  }
  std::vector<HeaderPlan> Plans = planHeaders(
      to_vector_of<const Command *>(make_pointer_range(Jobs)), Expected,
      /*ExpectRepeat=*/false);
  EXPECT_EQ(Plans[0].Worthwhile, (Strings{"map", "vector"}));
  EXPECT_EQ(Plans[5].Worthwhile, Strings{"vector"});
  EXPECT_EQ(Plans[11].Worthwhile, Strings{});
}

TEST_F(DriverTest, ASessionLintsTextThatIsNotOnDisk) {
  addFile("/unsaved/a.cu", "void f(int N, void *P) {\n  while (N--) {\n"
                           "    cudaMalloc(&P, 4096);\n    cudaFree(P);\n}}");
  auto Overlay =
      makeIntrusiveRefCnt<vfs::OverlayFileSystem>(vfs::getRealFileSystem());
  Overlay->pushOverlay(FS);
  Session Run({.Project = {.Directory = "/unsaved"}}, Overlay);
  Expected<Report> Result = Run.lint({"a.cu"});
  ASSERT_TRUE(static_cast<bool>(Result)) << toString(Result.takeError());
  ASSERT_EQ(Result->Warnings.size(), 1U);
  EXPECT_EQ(Result->Warnings[0].What.Where.File, "/unsaved/a.cu");
  EXPECT_EQ(Result->Warnings[0].What.Where.Line, 3U);
}
