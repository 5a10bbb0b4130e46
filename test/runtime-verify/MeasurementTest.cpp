// Tests the statistics, and how a finding becomes an experiment.

#include "runtime-verify/run/Measurement.h"
#include "runtime-verify/plan/Plan.h"
#include <gtest/gtest.h>
#include <numeric>
#include <random>

using namespace xfer;

static std::vector<double> oneTo(size_t N) {
  std::vector<double> Samples(N);
  std::iota(Samples.rbegin(), Samples.rend(), 1);
  return Samples;
}

TEST(Sampling, IntervalsAreThoseOfTheSignTest) {
  struct {
    size_t N;
    double Low, High, Confidence;
  } Cases[] = {{3, 1, 3, 0.75},
               {6, 1, 6, 0.969},
               {10, 2, 9, 0.979},
               {100, 40, 61, 0.965}};
  for (auto [N, Low, High, Confidence] : Cases) {
    Estimate E = estimate(oneTo(N));
    EXPECT_EQ(E.Median, (N + 1) / 2.0);
    EXPECT_EQ(E.Low, Low);
    EXPECT_EQ(E.High, High);
    EXPECT_NEAR(E.Confidence, Confidence, 1e-3);
  }
}

TEST(Sampling, TheIntervalCoversTheMedianOfSkewedTimes) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  std::lognormal_distribution<double> Time(0, 1.5);
  int Covered = 0;
  for (int Run = 0; Run < 1000; ++Run) {
    std::vector<double> Samples(25);
    std::generate(Samples.begin(), Samples.end(), [&] { return Time(Random); });
    Estimate E = estimate(Samples);
    Covered += E.Low <= 1 && 1 <= E.High;
  }
  EXPECT_NEAR(Covered, 957, 20);
}

TEST(Sampling, StopsWhenAllFormsAreSteadyOrTimeIsUp) {
  Estimate Steady = estimate(std::vector(20, 1.0)), Noisy = estimate(oneTo(20));
  EXPECT_TRUE(hasEnough({Steady, Steady}, false));
  EXPECT_FALSE(hasEnough({Steady, Noisy}, false));
  EXPECT_TRUE(hasEnough({Steady, Noisy}, true));
  EXPECT_FALSE(hasEnough({estimate({1, 1, 1})}, false));
  EXPECT_FALSE(hasEnough({estimate({1, 1})}, true));
}

TEST(Comparison, NeedsADifferenceThatIsRealAndMatters) {
  auto Around = [](double Median, double Spread) {
    return Estimate{Median, Median - Spread, Median + Spread};
  };
  EXPECT_EQ(compare(Around(1, 0.1), Around(2, 0.1)), Outcome::Faster);
  EXPECT_EQ(compare(Around(2, 0.1), Around(1, 0.1)), Outcome::Slower);
  EXPECT_EQ(compare(Around(1, 0.6), Around(2, 0.6)), Outcome::Same);
  EXPECT_EQ(compare(Around(1, 0), Around(1.05, 0)), Outcome::Same);
  EXPECT_EQ(compare(Around(1e-6, 0), Around(2e-6, 0)), Outcome::Same);
}

TEST(Records, WhatCameBeforeNonsenseIsKept) {
  Measurement M =
      parseMeasurement("size\t8\t1\t8\t\nform\ta\t\n"
                       "time\ttotal\t2e-3\t1e-3\t3e-3\t0.96\t9\nend\n"
                       "size\t16\t1\t16\t\nform\ta\t\nend\n");
  ASSERT_EQ(M.Points.size(), 1u);
  EXPECT_EQ(M.Points[0].flagged().total().High, 3e-3);
  EXPECT_EQ(M.Failure, "the pattern program printed 'end'");
}

static Machine withGpus(size_t Count) {
  return {std::vector<std::string>(Count, "GPU"), 64 * GiB, 64 * GiB};
}

static Plan planFor(const char *Check, Parameters Given,
                    const Machine &M = withGpus(1)) {
  return planFinding({.Check = Check, .Given = std::move(Given)}, M, 1);
}

TEST(Planning, TheTableIsInTheOrderOfTheChecks) {
  ASSERT_EQ(allPatterns().size(), words(Check()).size());
  for (const Pattern &P : allPatterns())
    EXPECT_EQ(&patternFor(P.Id), &P);
}

TEST(Planning, TheFindingSetsTheExperiment) {
  Plan P = planFor("xfer-small-copies-in-loop",
                   {Api::Driver, "cuMemcpyDtoHAsync", Direction::ToHost,
                    Memory::Registered, 16, 200});
  std::vector<std::string> Expected{
      "--api",    "driver", "--direction", "to-host",   "--memory",
      "pinned",   "--call", "async",       "--seconds", "1.000000",
      "--pieces", "200",    "--bytes",     "16"};
  EXPECT_EQ(P.Run->arguments(), Expected);
  EXPECT_FALSE(P.IsSweep);
}

TEST(Planning, SettingsThatDoNotMatterDoNotTellPatternsApart) {
  EXPECT_EQ(
      planFor("xfer-alloc-in-loop", {.Bytes = MiB, .Iterations = 5}).Run,
      planFor("xfer-alloc-in-loop",
              {.Way = Direction::ToHost, .Kind = Memory::Device, .Bytes = MiB})
          .Run);
}

TEST(Planning, AnUnknownSizeGivesAMarkedSweep) {
  Plan P = planFor("xfer-async-pageable", {});
  EXPECT_TRUE(P.IsSweep);
  EXPECT_GT(P.Run->Sizes.size(), 2u);
  EXPECT_EQ(P.Remarks.at(0), "the size is not known, so this is a sweep");
}

TEST(Planning, SizesAreCappedByWhicheverMemoryIsShorter) {
  Machine M = withGpus(1);
  Plan P = planFor("xfer-async-pageable", {.Bytes = UINT64_MAX}, M);
  EXPECT_EQ(P.Run->Sizes[0].Bytes, 8 * GiB);
  M.FreeDeviceBytes = GiB;
  P = planFor("xfer-async-pageable", {.Bytes = GiB}, M);
  EXPECT_EQ(P.Run->Sizes[0].Bytes, 256 * MiB);
  EXPECT_TRUE(P.Remarks.at(0).starts_with("size capped from 1 GiB to 256 MiB"));
  P = planFor("xfer-sync-in-pipeline", {.Bytes = GiB, .Iterations = 1000}, M);
  EXPECT_EQ(P.Run->Sizes[0].Bytes * P.Run->Sizes[0].Pieces, 128 * MiB);
}

TEST(Planning, Devices) {
  const char *Staged = "xfer-host-staged-copy";
  EXPECT_EQ(planFor(Staged, {}).WhyUnmeasurable, "needs 2 GPUs");
  EXPECT_EQ(planFor(Staged, {.Source = 3, .Destination = 3}).WhyUnmeasurable,
            "");
  Plan Absent =
      planFor(Staged, {.Bytes = 8, .Source = 0, .Destination = 5}, withGpus(2));
  EXPECT_FALSE(Absent.Run->Devices);
  EXPECT_EQ(Absent.Remarks.size(), 1u);
}

TEST(Planning, WhatCannotBeTimed) {
  Plan Correctness = planFor("xfer-mismatched-free", {});
  EXPECT_TRUE(!Correctness.Run && Correctness.WhyUnmeasurable.empty());
  EXPECT_FALSE(planFor("xfer-future", {}).WhyUnmeasurable.empty());
  EXPECT_FALSE(planFor("xfer-async-pageable", {.Bytes = 0}).Run);
}

TEST(Planning, AProfileCoversEveryPattern) {
  std::set<Check> Covered;
  for (const Plan &P : planProfile(withGpus(2), 1)) {
    Covered.insert(P.Run->Id);
    EXPECT_EQ(P.Run->Sizes.front().Bytes, 4u);
    EXPECT_LE(P.Run->Sizes.back().Bytes * P.Run->Sizes.back().Pieces, GiB);
  }
  for (const Pattern &P : allPatterns())
    EXPECT_NE(Covered.contains(P.Id), concernsCorrectness(toWord(P.Id)));
}

static Plan planRace(Race R) {
  return planFor("xfer-stream-race", {.First = R.First,
                                      .Second = R.Second,
                                      .FirstStream = R.FirstStream,
                                      .SecondStream = R.SecondStream});
}

TEST(Races, AKernelTakesThePartThatTheOtherOperationLeaves) {
  using enum Operation;
  EXPECT_EQ((Race{Memset, Kernel}.hazard()), Hazard::ReadAfterWrite);
  EXPECT_EQ((Race{Kernel, Download}.hazard()), Hazard::ReadAfterWrite);
  EXPECT_EQ((Race{Kernel, UploadPinned}.hazard()), Hazard::WriteAfterRead);
  EXPECT_EQ((Race{Download, Kernel}.hazard()), Hazard::WriteAfterRead);
  EXPECT_EQ((Race{Kernel, Free}.hazard()), Hazard::WriteAfterRead);
  EXPECT_EQ((Race{Memset, UploadPinned}.hazard()), Hazard::WriteAfterWrite);
}

TEST(Races, AFreeIsIssuedSecond) {
  using enum Operation;
  using enum StreamKind;
  EXPECT_EQ(planRace({Free, Kernel, Blocking, NonBlocking}).Run->Unordered,
            (Race{Kernel, Free, NonBlocking, Blocking}));
}

TEST(Races, TwoPerThreadStreamsStayTwoStreams) {
  using enum StreamKind;
  Race R{.FirstStream = PerThread, .SecondStream = PerThread};
  EXPECT_EQ(planRace(R).Run->Unordered->SecondStream, Blocking);
}

TEST(Races, NoOtherPairStandsInForOneThatCannotBeRun) {
  using enum Operation;
  for (const Plan &P : {planRace({Download, Download}), planRace({Free, Free}),
                        planFor("xfer-stream-race", {.First = Kernel})})
    EXPECT_TRUE(!P.Run && !P.WhyUnmeasurable.empty());
}
