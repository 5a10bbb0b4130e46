// Tests verdicts, ranking, and what the reports make of foreign text.

#include "runtime-verify/report/Report.h"
#include "runtime-verify/io/Text.h"
#include <gtest/gtest.h>

using namespace xfer;

static Point point(uint64_t Bytes, double Flagged, double Remedy) {
  auto Total = [](double Time) {
    return std::vector<Metric>{{"total", {Time, Time, Time, 0.96, 20}}};
  };
  return {.Bytes = Bytes,
          .Forms = {{"flagged", "", Total(Flagged)},
                    {"remedy", "flagged", Total(Remedy)}}};
}

static Benchmark benchmark(std::vector<Point> Points,
                           std::optional<uint64_t> Iterations = {}) {
  return {{.Run = Experiment{Check::AsyncPageable}, .Iterations = Iterations},
          {std::move(Points)}};
}

TEST(Verdicts, FollowTheAdvisedRemedy) {
  EXPECT_EQ(benchmark({point(4, 2, 1)}).verdict(), Verdict::Confirmed);
  EXPECT_EQ(benchmark({point(4, 1, 1)}).verdict(), Verdict::NoDifference);
  EXPECT_EQ(benchmark({point(4, 1, 2)}).verdict(), Verdict::RemedySlower);
  EXPECT_FALSE(benchmark({point(4, 1, 2)}).saving());
}

TEST(Verdicts, ARelatedExperimentConfirmsNothing) {
  Benchmark B = benchmark({point(4, 2, 1)});
  B.Planned.WhyUnmeasurable = "needs 2 GPUs";
  EXPECT_EQ(B.verdict(), Verdict::NotMeasured);
  EXPECT_FALSE(B.saving());
}

TEST(Verdicts, ACallThatWaitsForAKernelIsConfirmed) {
  Point P = point(4, 1e-5, 1e-5);
  P.Forms[0].Metrics.push_back({"call behind kernel", {2e-3}});
  P.Forms[1].Metrics.push_back({"call behind kernel", {4e-6}});
  EXPECT_EQ(verdictAt(P), Verdict::Confirmed);
}

TEST(Verdicts, ASweepHasAHeadlineAndCrossovers) {
  Benchmark B = benchmark({point(4, 1, 2), point(8, 1, 1), point(16, 2, 1),
                           point(32, 3, 1), point(64, 4, 1)});
  EXPECT_EQ(B.headline()->Bytes, 32u);
  std::vector<Range> Ranges = findRanges(B.Measured.Points);
  ASSERT_EQ(Ranges.size(), 3u);
  EXPECT_EQ(Ranges[0].Result, Outcome::Slower);
  EXPECT_EQ(Ranges[2].FromBytes, 16u);
  EXPECT_EQ(Ranges[2].ToBytes, 64u);
}

TEST(Savings, ALoopIsNotCountedTwice) {
  Point Loop = point(4, 3, 1);
  Loop.Pieces = 100;
  EXPECT_EQ(benchmark({Loop}).saving(), 2);
  EXPECT_EQ(benchmark({Loop}, 300).saving(), 6);
}

/// Uploads of 4 bytes that take 3 s each, where pinned ones would take 1 s.
static Site uploads(uint64_t Calls, uint64_t Buffers = 1) {
  Site S{.Call = "cudaMemcpyAsync",
         .Sum = {.Calls = Calls,
                 .CallNanoseconds = Calls * 3'000'000'000,
                 .DistinctFromBytes = 4 * Buffers}};
  S.Sum.on(Route::FromPageable) = {Calls, 4 * Calls};
  return S;
}

/// Pinning one buffer takes 1.5 s.
static Entry traced(const Site &S) {
  return {{.Check = "xfer-async-pageable"},
          benchmark({point(4, 3, 1)}, S.Sum.Calls),
          observe(Check::AsyncPageable, {}, {&S}),
          benchmark({point(4, 2, 0.5)})};
}

TEST(Savings, AProjectionPaysForTheRemedyOnce) {
  EXPECT_NEAR(*traced(uploads(10)).secondsLost(), 18.5, 1e-9);
  EXPECT_NEAR(*traced(uploads(10, /*Buffers=*/4)).secondsLost(), 14, 1e-9);
  EXPECT_EQ(traced(uploads(10, /*Buffers=*/10)).secondsLost(), 0);
  EXPECT_EQ(traced(uploads(1)).secondsLost(), 0);
}

TEST(Savings, TheWaitForKernelsIsNotSaved) {
  Site S = uploads(10);
  S.Sum.WaitNanoseconds = 8'000'000'000;
  EXPECT_NEAR(*traced(S).secondsLost(), 10.5, 1e-9);
}

TEST(TracedReports, OpenWithTheTotalAndFoldWhatIsSmall) {
  Site Costly = uploads(100), Cheap = uploads(1);
  Report R{.Entries = {traced(Costly), traced(Costly), traced(Cheap)},
           .Run = TracedRun{{.Seconds = 1000}}};
  std::string Text = renderText(R);
  // Two findings on the same calls are not added up.
  EXPECT_TRUE(Text.starts_with("Worth doing: 198 s to be gained")) << Text;
  EXPECT_NE(Text.find("1 finding under 0.5% of the run: 1 confirmed"),
            Text.npos);
  EXPECT_EQ(Text.find("95% interval"), Text.rfind("95% interval"));
}

TEST(Ranking, IsByTimeLostOverAllIterations) {
  Report R{.Entries = {{{.Check = "harmless"}, benchmark({point(4, 1, 1)})},
                       {{.Check = "once"}, benchmark({point(4, 9, 1)})},
                       {{.Check = "often"}, benchmark({point(4, 2, 1)}, 100)}}};
  R.rank();
  EXPECT_EQ(R.Entries[0].Subject.Check, "often");
  EXPECT_EQ(R.Entries[1].Subject.Check, "once");
  EXPECT_EQ(R.exitStatus(), 1);
}

TEST(Reports, PassNoControlCodeOn) {
  std::string Odd = "a\x1b[2J\xc2\x9b\xff<b>";
  Report R{.Host = Machine{{Odd}},
           .Entries = {{{.Check = Odd, .Where = {Odd, 1, 1}, .Message = Odd},
                        benchmark({point(4, 2, 1)})}},
           .Problems = {Odd}};
  for (const std::string &Text : {renderText(R), renderJson(R), renderHtml(R)})
    EXPECT_EQ(Text.find_first_of("\x1b\x9b\xff"), std::string::npos);
  EXPECT_EQ(renderHtml(R).find("<b>"), std::string::npos);
}

TEST(Text, IsKeptWhereItIsPrintable) {
  EXPECT_EQ(printable("größe/画像.cu"), "größe/画像.cu");
  EXPECT_EQ(printable("a\n\xe2\x80"), R"(a\x0a\xe2\x80)");
}

TEST(Text, Quantities) {
  EXPECT_EQ(formatBytes(1023), "1023 B");
  EXPECT_EQ(formatBytes(1536 * KiB), "1.50 MiB");
  EXPECT_EQ(formatSeconds(999.9e-6), "1.00 ms");
  EXPECT_EQ(formatSeconds(12.34e-6), "12.3 µs");
}
