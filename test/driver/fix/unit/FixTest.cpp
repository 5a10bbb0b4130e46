// What a shell cannot arrange: a file that changes in the middle of a run, text
// that is not saved, and diffs of any shape.

#include "driver/fix/Diff.h"
#include "driver/fix/Fixes.h"
#include "driver/fix/Output.h"
#include "driver/io/UnsavedFiles.h"
#include "llvm/Support/FileUtilities.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xfer::driver;

namespace {

class FixTest : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(sys::fs::createTemporaryFile("fix", "c", Path));
    Path = realPath(*Disk, Path);
    Cleanup.setFile(Path);
  }

  void save(StringRef Text) {
    std::error_code Failure;
    raw_fd_ostream(Path, Failure) << Text;
  }

  FileSystemRef Disk = vfs::getRealFileSystem();
  SmallString<128> Path;
  FileRemover Cleanup;
};

} // namespace

TEST_F(FixTest, LeavesAFileThatChangedBeforeItIsWritten) {
  save("edited meanwhile");
  EXPECT_FALSE(cantFail(replaceFile(Path, {"as read", "fixed"})));
  EXPECT_EQ(cantFail(readText(*Disk, Path)), "edited meanwhile");
  EXPECT_TRUE(cantFail(replaceFile(Path, {"edited meanwhile", "fixed"})));
  EXPECT_EQ(cantFail(readText(*Disk, Path)), "fixed");
}

TEST_F(FixTest, FixesUnsavedTextButNotTextThatHasChanged) {
  StringRef Text = "#include <cuda_runtime_api.h>\n"
                   "void f() { void *P; cudaMalloc(&P, 8); cudaFreeHost(P); }";
  auto Editor = makeIntrusiveRefCnt<UnsavedFiles>(Disk);
  Editor->add(Path, Text);
  SessionOptions Opts{
      .Project = {.Directory = "/", .FixedFlags = std::vector<std::string>()}};
  Session Run(Opts, Editor);
  Report Found = cantFail(Run.lint(Path.str().str()));
  findFixes(Found, Run);
  ASSERT_EQ(Found.Warnings.size(), 1U);
  ASSERT_TRUE(Found.Warnings[0].TheFix);
  const Edit &Change = Found.Warnings[0].TheFix->Edits.at(0);
  EXPECT_EQ(Text.substr(Change.Offset, Change.Length), "cudaFreeHost(P)");
  EXPECT_EQ(Change.Text, "cudaFree(P)");

  save("\n" + Text.str());
  DryRun Plan = cantFail(dryRun(Found, Session(Opts, Disk), {}));
  EXPECT_TRUE(Plan.Files.empty());
  EXPECT_EQ(Plan.Results.at(0).Text, "the file has changed since it was read");
}

static std::string hunks(StringRef Before, StringRef After) {
  std::string Text;
  raw_string_ostream Out(Text);
  printDiff("f", Before, After, Out);
  return Text.substr(Text.find('@'));
}

TEST(Diff, HandlesTheEndsOfAFile) {
  EXPECT_EQ(hunks("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
  EXPECT_EQ(hunks("a\nb", "a\n"),
            "@@ -1,2 +1,1 @@\n a\n-b\n\\ No newline at end of file\n");
}

TEST(Diff, ReplacesMoreLinesThanOneSearchCovers) {
  std::string Before, Removed;
  for (int Line = 0; Line < 1000; ++Line) {
    Before += "old\n";
    Removed += "-old\n";
  }
  EXPECT_EQ(hunks(Before, ""), "@@ -1,1000 +0,0 @@\n" + Removed);
  EXPECT_EQ(hunks("end\n" + Before, "end\n"),
            "@@ -1,1001 +1,1 @@\n end\n" + Removed);
}

TEST(Diff, JoinsHunksWhoseContextsMeet) {
  EXPECT_EQ(hunks("x\n1\n2\n3\n4\n5\n6\ny\n", "1\n2\n3\n4\n5\n6\n"),
            "@@ -1,8 +1,6 @@\n-x\n 1\n 2\n 3\n 4\n 5\n 6\n-y\n");
  EXPECT_EQ(
      hunks("x\n1\n2\n3\n4\n5\n6\n7\n", "1\n2\n3\n4\n5\n6\n7\ny\n"),
      "@@ -1,4 +1,3 @@\n-x\n 1\n 2\n 3\n@@ -6,3 +5,4 @@\n 5\n 6\n 7\n+y\n");
}
