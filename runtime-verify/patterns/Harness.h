// Times the forms of a pattern against each other and prints the results, one
// tab-separated record to a line:
//
//   size  BYTES  PIECES  BYTES-MOVED  [TITLE]
//   form  NAME  [NAME-OF-THE-FORM-IT-IS-COMPARED-WITH]
//   time  METRIC  MEDIAN  LOW  HIGH  CONFIDENCE  SAMPLES       (in seconds)
//   skip  REASON
//   end
//
// A race is counted and not timed, and has one record for each size:
//
//   race  BYTES  TRIES  STALE  STALE-BEHIND-KERNEL  (then both again, ordered)

#ifndef XFER_PATTERNS_HARNESS_H
#define XFER_PATTERNS_HARNESS_H

#include "Buffer.h"
#include "Sampling.h"
#include <chrono>
#include <functional>

namespace xfer {

class Stopwatch {
public:
  double seconds() const {
    return std::chrono::duration<double>(Clock::now() - Start).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point Start = Clock::now();
};

struct Timing {
  const char *Metric;
  double Seconds;
};

/// The first is always "total".
using Timings = std::vector<Timing>;

struct Form {
  std::string Name;
  /// Empty for a form that is no remedy.
  std::string Against;
  /// Where `Run` must leave the payload.
  const Buffer *Target;
  std::function<Timings()> Run;
};

/// One size of one pattern. The first form is the flagged one, and the first
/// that is compared with it is the advised remedy.
struct Trial {
  Size At;
  /// What one sample transfers; 0 if bandwidth would mean nothing.
  size_t BytesMoved;
  std::vector<Form> Forms = {};
  /// Why forms are missing on this machine.
  std::vector<std::string> Skipped = {};
  std::string Title = {};
};

/// Also serves as the warm-up.
inline void verify(const Form &F) {
  F.Target->erase();
  F.Run();
  if (!F.Target->holdsPayload())
    fail("wrong bytes arrived in the form '" + F.Name + "'");
}

inline Estimate estimate(const std::vector<Timings> &Samples, size_t Metric) {
  std::vector<double> Seconds;
  for (const Timings &Sample : Samples)
    Seconds.push_back(Sample[Metric].Seconds);
  return estimate(std::move(Seconds));
}

/// Returns the samples of each form. The forms take turns, in an order that
/// reverses, so that neither drift nor a predecessor favours one of them.
inline std::vector<std::vector<Timings>> sample(const std::vector<Form> &Forms,
                                                double Budget) {
  size_t N = Forms.size();
  std::vector<std::vector<Timings>> Samples(N);
  std::vector<Estimate> Totals(N);
  Stopwatch Spent;
  for (bool Forward = true;; Forward = !Forward) {
    for (size_t Turn = 0; Turn < N; ++Turn) {
      size_t I = Forward ? Turn : N - 1 - Turn;
      Samples[I].push_back(Forms[I].Run());
    }
    for (size_t I = 0; I < N; ++I)
      Totals[I] = estimate(Samples[I], 0);
    if (hasEnough(Totals, Spent.seconds() >= Budget))
      return Samples;
  }
}

inline void measure(const Trial &T, double Budget) {
  for (const Form &F : T.Forms)
    verify(F);
  std::vector<std::vector<Timings>> Samples = sample(T.Forms, Budget);

  std::printf("size\t%zu\t%zu\t%zu\t%s\n", T.At.Bytes, T.At.Pieces,
              T.BytesMoved, T.Title.c_str());
  for (size_t I = 0; I < T.Forms.size(); ++I) {
    std::printf("form\t%s\t%s\n", T.Forms[I].Name.c_str(),
                T.Forms[I].Against.c_str());
    for (size_t Metric = 0; Metric < Samples[I][0].size(); ++Metric) {
      Estimate E = estimate(Samples[I], Metric);
      std::printf("time\t%s\t%.4e\t%.4e\t%.4e\t%.3f\t%zu\n",
                  Samples[I][0][Metric].Metric, E.Median, E.Low, E.High,
                  E.Confidence, E.Samples);
    }
  }
  for (const std::string &Reason : T.Skipped)
    std::printf("skip\t%s\n", Reason.c_str());
  std::puts("end");
  std::fflush(stdout);
}

inline int runPattern(int Argc, char **Argv,
                      void (*MeasureSize)(const Options &, Size)) {
  Options O = parseOptions(Argc, Argv);
  // Makes a context current, which the driver API needs.
  CHECK(cudaSetDevice(0));
  CHECK(cudaFree(nullptr));
  for (Size At : O.Sizes)
    MeasureSize(O, At);
  return 0;
}

} // namespace xfer

#endif
