// Tests how a trace is joined with findings, on made-up traces and on one that
// was recorded from docs/examples/frames.cu on a GPU.

#include "runtime-verify/io/Error.h"
#include "runtime-verify/io/Files.h"
#include "runtime-verify/plan/Patterns.h"
#include "runtime-verify/report/Report.h"
#include <gtest/gtest.h>

using namespace xfer;

static Site copies(std::vector<Frame> Stack, Route Way, uint64_t Calls = 10) {
  Site S{"cudaMemcpyAsync",
         CallKind::Copy,
         Memory::Device,
         std::move(Stack),
         {.Calls = Calls, .CallNanoseconds = Calls * 1'000'000}};
  S.Sum.on(Way) = {Calls, Calls * MiB, 1000};
  return S;
}

static Site allocations(std::vector<Frame> Stack, uint64_t Calls) {
  return {"cudaMalloc",
          CallKind::Allocate,
          Memory::Device,
          std::move(Stack),
          {.Calls = Calls, .Bytes = Calls * KiB}};
}

static Finding findingAt(Check Id, unsigned Line,
                         std::vector<Place> Calls = {}) {
  return {.Check = toWord(Id),
          .Where = {"src/a.cu", Line, Line},
          .Calls = std::move(Calls)};
}

static Frame at(unsigned Line) { return {"/app/src/a.cu", Line}; }

/// The result's lists of sites are not to be followed.
static Attribution join(const Finding &F, std::vector<Site> Sites) {
  return attribute({"/app", {F}}, {.Seconds = 0.5, .Sites = std::move(Sites)});
}

static Observation observe(const Finding &F, std::vector<Site> Sites) {
  return join(F, std::move(Sites)).Observations[0];
}

TEST(Attribution, AWrapperIsBilledToTheCallerThatWasFlagged) {
  Attribution A =
      join(findingAt(Check::AsyncPageable, 20, {{"src/a.cu", 5, 5}}),
           {copies({at(5), at(20)}, Route::ToPageable, 3),
            copies({at(5), at(30)}, Route::ToPageable, 7),
            copies({at(40)}, Route::ToPageable, 1)});
  const Observation &O = A.Observations[0];
  EXPECT_EQ(O.Status, TraceVerdict::Confirmed);
  EXPECT_EQ(O.Seen.Iterations, 3u);
  EXPECT_EQ(O.Seen.Bytes, MiB);
  EXPECT_EQ(O.Seen.Way, Direction::ToHost);
  ASSERT_EQ(A.Unflagged.size(), 1u);
  EXPECT_EQ(A.Unflagged[0].Where.File, "src/a.cu");
  EXPECT_EQ(A.Unflagged[0].Sum.Calls, 7u);
}

TEST(Attribution, OnlyThePageableCallersOfALineCount) {
  Observation O = observe(findingAt(Check::AsyncPageable, 5),
                          {copies({at(5), at(20)}, Route::FromPinned, 3),
                           copies({at(5), at(30)}, Route::FromPageable, 7)});
  EXPECT_EQ(O.Sum.Calls, 7u);
}

TEST(Attribution, OnlyTheNamedAllocationsOfACalleeCount) {
  Observation O = observe(
      findingAt(Check::AllocInLoop, 20, {{"src/a.cu", 5, 5}}),
      {allocations({at(5), at(20)}, 50), allocations({at(3), at(20)}, 1)});
  EXPECT_EQ(O.Sum.Calls, 50u);
}

TEST(Attribution, OtherCallsUnderTheSameStatementConfirmNothing) {
  Finding F = findingAt(Check::AllocInLoop, 20, {{"src/a.cu", 5, 5}});
  EXPECT_EQ(observe(F, {allocations({at(3), at(20)}, 50)}).Status,
            TraceVerdict::NotReached);

  // One wrapper, line 1, serves the flagged line 5 and the other.
  F.Chains = {{{"src/a.cu", 1, 1}, {"src/a.cu", 5, 5}, F.Where}};
  EXPECT_EQ(observe(F, {allocations({at(1), at(3), at(20)}, 50),
                        allocations({at(1), at(5), at(20), at(90)}, 7)})
                .Sum.Calls,
            7u);
}

TEST(Attribution, APlaceOfTheChainMayLackAFrame) {
  Finding F = findingAt(Check::AllocInLoop, 20);
  F.Chains = {
      {{"src/a.cu", 1, 1}, {"src/a.cu", 5, 5}, F.Where, {"src/a.cu", 80, 80}}};
  EXPECT_EQ(observe(F, {allocations({at(1), at(20), at(90)}, 7)}).Sum.Calls,
            7u);
}

TEST(Hotspots, StandAboveAWrapperOnceForEachLine) {
  Frame Wrapper{"/app/src/a.cu", 5, "send"};
  Site Blocking = copies({Wrapper, at(30)}, Route::FromPageable, 7);
  Blocking.Call = "cudaMemcpy";
  Attribution A = attribute(
      {"/app"}, {.Seconds = 0.5,
                 .Sites = {copies({Wrapper, at(20)}, Route::FromPinned, 9),
                           Blocking, allocations({at(30)}, 1)}});
  ASSERT_EQ(A.Unflagged.size(), 2u);
  EXPECT_EQ(A.Unflagged[0].Where.Line, 20u);
  EXPECT_FALSE(A.Unflagged[0].Matches);
  EXPECT_EQ(A.Unflagged[1].Where.Line, 30u);
  EXPECT_EQ(A.Unflagged[1].Sum.Calls, 8u);
  EXPECT_EQ(A.Unflagged[1].Matches, Check::PageableInLoop);
}

TEST(Hotspots, LeaveOutTheWaitForKernels) {
  Site Behind = copies({at(20)}, Route::ToPageable, 100);
  Behind.Sum.WaitNanoseconds = Behind.Sum.CallNanoseconds - 1000;
  EXPECT_TRUE(attribute({"/app"}, {.Seconds = 0.5, .Sites = {Behind}})
                  .Unflagged.empty());
}

TEST(Attribution, ALoopThatRanOnceProvesNothing) {
  Observation O =
      observe(findingAt(Check::AllocInLoop, 5), {allocations({at(5)}, 1)});
  EXPECT_EQ(O.Status, TraceVerdict::NotReached);
}

TEST(Attribution, PeerCopiesAreJudgedByTheirRoute) {
  auto StatusVia = [](Route Way) {
    return observe(findingAt(Check::MissingPeerAccess, 5),
                   {copies({at(5)}, Way)})
        .Status;
  };
  EXPECT_EQ(StatusVia(Route::Peer), TraceVerdict::Refuted);
  EXPECT_EQ(StatusVia(Route::ToPinned), TraceVerdict::Confirmed);
  EXPECT_EQ(StatusVia(Route::WithinGpu), TraceVerdict::NotReached);
}

TEST(Attribution, AStagedCopyIsBilledBothLegs) {
  Observation O = observe(findingAt(Check::HostStagedCopy, 9,
                                    {{"src/a.cu", 5, 5}, {"src/a.cu", 9, 9}}),
                          {copies({at(5)}, Route::ToPageable),
                           copies({at(9)}, Route::FromPageable)});
  EXPECT_EQ(O.Sum.Calls, 20u);
  EXPECT_EQ(O.Seen.Iterations, 10u);
  EXPECT_EQ(O.Seen.Bytes, MiB);
}

TEST(Attribution, FilesMatchAcrossCheckoutsButNotByNameAlone) {
  auto Matches = [](const char *File) {
    return observe(findingAt(Check::AsyncPageable, 5),
                   {copies({{File, 5}}, Route::ToPageable)})
               .Status == TraceVerdict::Confirmed;
  };
  EXPECT_TRUE(Matches("/app/build/../src/a.cu"));
  EXPECT_TRUE(Matches("/ci/job/src/a.cu"));
  EXPECT_TRUE(Matches("./src/a.cu"));
  EXPECT_FALSE(Matches("/ci/job/lib/a.cu"));
  EXPECT_FALSE(Matches("/app/vendor/src/a.cu"));
}

TEST(Attribution, ACallInAMacroIsFoundOnTheMacrosLine) {
  TemporaryDirectory Root;
  writeFile(Root.path() + "/a.cu", "copy(A);\nCHECK(\n    copy(B));\n");
  Finding F{.Check = "xfer-async-pageable", .Where = {"a.cu", 3, 3}};
  Trace Run{.Sites = {copies({{"a.cu", 1}}, Route::ToPageable, 1),
                      copies({{"a.cu", 2}}, Route::ToPageable, 2)}};
  EXPECT_EQ(attribute({Root.path(), {F}}, Run).Observations[0].Sum.Calls, 2u);
}

TEST(Attribution, ARaceIsNotJudgedByTheCopiesOnItsLine) {
  EXPECT_EQ(observe(findingAt(Check::StreamRace, 5),
                    {copies({at(5)}, Route::FromPageable)})
                .Status,
            TraceVerdict::NotJudged);
}

TEST(TraceFile, ANewerOneIsRefused) {
  EXPECT_THROW(parseTrace(R"({"version": 2, "sites": []})", "t"), Error);
}

TEST(RecordedExample, HasTheCountsOfItsSource) {
  FindingsFile Input =
      parseFindings(readFile(XFER_RECORDED "/frames-findings.json"), "");
  Trace Run = parseTrace(readFile(XFER_RECORDED "/frames-trace.json"), "");
  Attribution A = attribute(Input, Run);
  std::map<std::string, std::tuple<TraceVerdict, uint64_t, uint64_t>> Seen;
  for (size_t I = 0; I < Input.Findings.size(); ++I) {
    const Observation &O = A.Observations[I];
    Seen[Input.Findings[I].Check] = {O.Status, O.Sum.Calls, bytesOf(O.Sum)};
  }
  decltype(Seen) Expected{
      {"xfer-async-pageable", {TraceVerdict::Confirmed, 1000, 8000 * MiB}},
      {"xfer-alloc-in-loop", {TraceVerdict::Confirmed, 1000, 8000 * MiB}},
      {"xfer-register-untouched", {TraceVerdict::Confirmed, 1, 512 * MiB}},
      {"xfer-small-copies-in-loop", {TraceVerdict::Confirmed, 1024, 4096}},
      {"xfer-host-staged-copy", {TraceVerdict::NotReached, 0, 0}},
      {"xfer-missing-peer-access", {TraceVerdict::NotReached, 0, 0}}};
  EXPECT_EQ(Seen, Expected);
  // The uploads of the clip, which are as they should be but take their time.
  EXPECT_EQ(A.Unflagged.at(0).Sum.on(Route::FromPinned).Count, 1000u);
}
