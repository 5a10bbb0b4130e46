// Every row of the API table, against the headers of each toolkit at hand.

#include "checks/analysis/ir/ApiTable.h"
#include "test/analysis/unit/RowChecker.h"
#include <gtest/gtest.h>
#include <set>

using llvm::StringRef;
using namespace xfer;
using namespace xfer::ir;
using namespace xfer::test;

/// Whether the toolkit's version has the function.
static bool isInVersion(StringRef Name, int Version) {
  if (Name.ends_with("BatchAsync"))
    return Version >= 12080;
  if (Name.ends_with("MemGetDefaultMemPool") || Name.ends_with("MemGetMemPool"))
    return Version >= 13000;
  if (Name == "cuCtxRecordEvent" || Name == "cuCtxWaitEvent")
    return Version >= 12050;
  if (Name.ends_with("BeginCaptureToGraph"))
    return Version >= 12030;
  if (Name.starts_with("cudaThread"))
    return Version < 13000;
  return true;
}

/// Whether the function's library comes apart from CUDA and is missing.
static bool isNotInstalled(StringRef Name, const Headers &Toolkit) {
  if (Name.starts_with("cublas"))
    return Toolkit.find("cublasCreate").empty();
  if (Name == "mbind")
    return Toolkit.find("get_mempolicy").empty();
  // test/lowering/libraries.cu runs RMM's rows on a stand-in header.
  return Name.starts_with("rmm::");
}

TEST(ApiTable, EachRowFitsTheHeaders) {
  ASSERT_FALSE(Headers::all().empty()) << "no CUDA toolkit in " XFER_TOOLKITS;
  for (const Headers &Toolkit : Headers::all()) {
    SCOPED_TRACE("CUDA " + std::to_string(Toolkit.version()));
    ASSERT_FALSE(Toolkit.hasErrors());
    for (const auto &[Name, Row] : apiTable()) {
      if (!isInVersion(Name, Toolkit.version()))
        EXPECT_TRUE(Toolkit.find(Name).empty()) << Name.str();
      else if (!isNotInstalled(Name, Toolkit))
        EXPECT_EQ(problemsOf(Name, Row, Toolkit), "");
    }
  }
}

TEST(ApiTable, EachCudaRowIsInSomeToolkit) {
  if (!std::getenv("XFER_SKIP_NOTHING"))
    GTEST_SKIP() << "it needs CUDA 12 and 13, which .ci/run sets up";
  for (StringRef Name : apiTable().keys())
    if (Name.starts_with("cu"))
      EXPECT_TRUE(llvm::any_of(Headers::all(), [&](const Headers &Toolkit) {
        return !Toolkit.find(Name).empty();
      })) << Name.str();
}

TEST(ApiTable, AWrongRowIsCaught) {
  static constexpr auto SwapSides = [](Api &R) {
    std::swap(R.Bindings[0].Is, R.Bindings[1].Is);
  };
  const std::pair<StringRef, void (*)(Api &)> Faults[] = {
      {"cudaMemcpy", SwapSides},
      {"cuMemcpyDtoD", SwapSides},
      {"cudaMemcpy3D", SwapSides},
      {"cudaMalloc", SwapSides},
      {"memcpy", SwapSides},
      {"cudaMemcpy", [](Api &R) { R.Bindings[2].Argument = 4; }},
      {"cudaMemcpy2D", [](Api &R) { R.Bindings[2].Argument = 1; }},
      {"cudaMemcpy2D", [](Api &R) { R.Flags = 0; }},
      {"cuMemcpy2D", [](Api &R) { R.Bindings[0].Path = "dstPointer"; }},
      {"cuMemcpyHtoD", [](Api &R) { R.Way = Direction::DeviceToHost; }},
      {"cudaMemcpyPeer", [](Api &R) { R.Traits |= Trait::TakesContexts; }},
      {"cuMemcpyPeer", [](Api &R) { R.Traits ^= Trait::TakesContexts; }},
      {"cudaMemcpyToSymbol", [](Api &R) { R.Traits ^= Trait::ToSymbol; }},
      {"cudaMemcpyAsync", [](Api &R) { R.Traits |= Trait::Blocks; }},
      {"cudaMemcpyAsync", [](Api &R) { R.Twin = "cudaMemcpy2D"; }},
      {"cudaStreamQuery", [](Api &R) { R.Traits ^= Trait::TakesStream; }},
      {"cudaEventSynchronize", [](Api &R) { R.Bindings.clear(); }},
      {"cuMemAllocHost", [](Api &R) { R.Memory = Allocator::Device; }},
      {"cudaMallocHost", [](Api &R) { R.ReleasedBy = "cudaFree"; }},
      {"cudaMallocArray", [](Api &R) { R.ReleasedBy = "cudaFree"; }},
      {"cuMemAlloc", [](Api &R) { R.ReleasedBy = "cudaFree"; }},
      {"aligned_alloc", [](Api &R) { R.Bindings[0].Argument = 0; }}};
  ASSERT_FALSE(Headers::all().empty());
  const Headers &Toolkit = Headers::all().front();
  for (auto [Index, Fault] : llvm::enumerate(Faults)) {
    Api Row = *findApi(Fault.first);
    Fault.second(Row);
    EXPECT_NE(problemsOf(Fault.first, Row, Toolkit), "") << "fault " << Index;
  }
  EXPECT_NE(problemsOf("cudaMemcpyBatch", *findApi("cudaMemcpy"), Toolkit), "");
}

/// No declaration shows these traits.
TEST(ApiTable, KnowsWhatChangesOrResetsAContext) {
  auto With = [](Trait Wanted) {
    std::set<std::string> Names;
    for (const auto &[Name, Row] : apiTable())
      if (Row.has(Wanted))
        Names.insert(Name.str());
    return Names;
  };
  std::set<std::string> Names{"cuCtxDestroy", "cuDevicePrimaryCtxReset",
                              "cudaDeviceReset", "cudaThreadExit"};
  EXPECT_EQ(With(Trait::ResetsContext), Names);
  Names.insert({"cuCtxCreate", "cuCtxPopCurrent", "cuCtxPushCurrent",
                "cuCtxSetCurrent", "cudaSetDevice"});
  EXPECT_EQ(With(Trait::ChangesDevice), Names);
}

TEST(ApiTable, FallsBackOnTheNamingConvention) {
  EXPECT_EQ(findApi("cudaLaunchRocket"), nullptr);
  EXPECT_EQ(traitsOf("cudaLaunchRocket"), Trait::Launches | Trait::QueuesWork);
  EXPECT_EQ(traitsOf("cudaGetErrorString"), Trait::SetsUp);
  EXPECT_EQ(traitsOf("gpu::copyToSymbol"), Trait::ToSymbol);
  EXPECT_EQ(traitsOf("LaunchRocket"), Trait::None);
  EXPECT_EQ(spelling(familyOf("cudaGraphLaunch")), "runtime");
  EXPECT_EQ(spelling(familyOf("cuGraphLaunch")), "driver");
  EXPECT_EQ(spelling(familyOf("cublasSetVector")), "library");
  EXPECT_EQ(plainName("cuMemcpyHtoD_v2_ptds"), "cuMemcpyHtoD");
}
