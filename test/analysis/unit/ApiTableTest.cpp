// The API table against the headers of each toolkit at hand: every row fits,
// and none is missing.

#include "checks/analysis/ir/ApiTable.h"
#include "checks/analysis/lower/Types.h"
#include "test/analysis/unit/RowChecker.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/LineIterator.h"
#include <gtest/gtest.h>
#include <set>

using llvm::StringRef;
using namespace xfer;
using namespace xfer::ir;
using namespace xfer::test;

/// The newest toolkit whose functions are all in the table or in its list.
constexpr int NewestKnownVersion = 13020;

/// Whether a toolkit of this version is sure to have the function.
static bool isInVersion(StringRef Name, int Version) {
  constexpr std::pair<const char *, int> Since[] = {
      {"WithAttributesAsync", 13020},
      {"CaptureToCig", 13020},
      {"ExecutionCtx", 13020},
      {"StreamGetDevResource", 13020},
      {"MemGetDefaultMemPool", 13000},
      {"MemGetMemPool", 13000},
      {"MemDiscard", 13000},
      {"MemPrefetchBatch", 13000},
      {"MemBatchDecompress", 13000},
      {"StreamGetDevice", 13000},
      {"GreenCtxStreamCreate", 13000},
      {"BatchAsync", 12080},
      {"cuCtxRecordEvent", 12050},
      {"cuCtxWaitEvent", 12050},
      {"GreenCtx", 12040},
      {"Multicast", 12040},
      {"BeginCaptureToGraph", 12030}};
  for (auto [Part, First] : Since)
    if (Name.contains(Part))
      return Version >= First;
  return Version < 13000 || (!Name.starts_with("cudaThread") &&
                             Name != "cudaLaunchCooperativeKernelMultiDevice");
}

/// Whether the function's library comes apart from CUDA and is missing.
static bool isNotInstalled(StringRef Name, const Headers &Toolkit) {
  for (StringRef Library :
       {"cublas", "cudnn", "cufft", "curand", "cusolver", "cusparse", "MPI_"})
    if (Name.starts_with(Library))
      return llvm::none_of(Toolkit.names(), [&](StringRef Declared) {
        return Declared.starts_with(Library);
      });
  if (Name == "mbind")
    return Toolkit.find("get_mempolicy").empty();
  // test/lowering/libraries.cu runs RMM's rows on a stand-in header, and
  // test/frameworks those of MATLAB and TensorRT.
  return Name.starts_with("rmm::") || Name.starts_with("mx") ||
         Name.starts_with("nvinfer1::");
}

/// Whether the host can call it, and it gives a status. That leaves out device
/// code, and arithmetic such as `cuCadd`.
static bool isHostCall(const clang::FunctionDecl *Function) {
  const clang::SourceManager &Sources =
      Function->getASTContext().getSourceManager();
  return Function->getReturnType()->isEnumeralType() &&
         !Sources.getFilename(Function->getLocation())
              .ends_with("cuda_device_runtime_api.h") &&
         (Function->hasAttr<clang::CUDAHostAttr>() ||
          !Function->hasAttr<clang::CUDADeviceAttr>());
}

/// The functions that are known to need no row.
static llvm::StringSet<> readRowless() {
  auto File = llvm::cantFail(
      llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(XFER_ROWLESS)));
  llvm::SmallVector<StringRef> Names;
  for (llvm::line_iterator Line(*File, true, '#'); !Line.is_at_end(); ++Line)
    llvm::SplitString(*Line, Names);
  return {llvm::from_range, Names};
}

TEST(ApiTable, EachRowFitsTheHeaders) {
  ASSERT_FALSE(Headers::all().empty()) << "no CUDA toolkit in " XFER_TOOLKITS;
  for (const Headers &Toolkit : Headers::all()) {
    SCOPED_TRACE("CUDA " + std::to_string(Toolkit.version()));
    ASSERT_FALSE(Toolkit.hasErrors());
    for (const auto &[Name, Row] : apiTable())
      if (!Toolkit.find(Name).empty() ||
          (isInVersion(Name, Toolkit.version()) &&
           !isNotInstalled(Name, Toolkit)))
        EXPECT_EQ(problemsOf(Name, Row, Toolkit), "");
  }
}

TEST(ApiTable, EachCudaRowIsInSomeToolkit) {
  if (!std::getenv("XFER_SKIP_NOTHING"))
    GTEST_SKIP() << "it needs CUDA 12 and 13, which .ci/run sets up";
  for (StringRef Name : apiTable().keys())
    if ((isCudaApi(Name) || Name.starts_with("cublas")) &&
        (isInVersion(Name, 12040) || isInVersion(Name, 13000)))
      EXPECT_TRUE(llvm::any_of(Headers::all(), [&](const Headers &Toolkit) {
        return !Toolkit.find(Name).empty();
      })) << Name.str();
}

TEST(ApiTable, EachCudaFunctionHasARowOrNeedsNone) {
  llvm::StringSet<> Rowless = readRowless();
  ASSERT_FALSE(Headers::all().empty());
  for (const Headers &Toolkit : Headers::all()) {
    // A new release of CUDA fails the project's CI, and not a user's build.
    if (Toolkit.version() > NewestKnownVersion &&
        !std::getenv("XFER_SKIP_NOTHING"))
      continue;
    SCOPED_TRACE("CUDA " + std::to_string(Toolkit.version()));
    for (StringRef Name : Toolkit.names())
      if (isCudaApi(Name) && llvm::any_of(Toolkit.find(Name), isHostCall))
        EXPECT_NE(findApi(Name) != nullptr, Rowless.contains(Name))
            << Name.str() << " belongs in one of Apis.def and " XFER_ROWLESS;
  }
}

/// Without a row, the lowering takes such a call for work on its stream.
TEST(ApiTable, EachCudaFunctionThatTakesAStreamHasARow) {
  llvm::StringSet<> Rowless = readRowless();
  for (const Headers &Toolkit : Headers::all())
    for (StringRef Name : Rowless.keys())
      for (const clang::FunctionDecl *Function : Toolkit.find(Name))
        EXPECT_FALSE(lower::streamParameter(*Function)) << Name.str();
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
      {"cudaGraphAddMemcpyNode1D", [](Api &R) { R.Flags = 0; }},
      {"cuStreamWaitValue32", [](Api &R) { R.Bindings[0].Argument = 2; }},
      {"cudaMalloc", [](Api &R) { R.Memory = Allocator::Handle; }},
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
                "cuCtxSetCurrent", "cudaSetDevice", "cudaSetValidDevices"});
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
