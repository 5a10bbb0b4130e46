// Compiles and runs experiments on this machine, each distinct one once.

#ifndef XFER_VERIFY_RUN_BENCH_H
#define XFER_VERIFY_RUN_BENCH_H

#include "runtime-verify/run/Measurement.h"
#include "runtime-verify/run/Programs.h"

namespace xfer {

/// Compiles the programs of the experiments, several at a time. Returns for
/// each program that fails the reason why.
std::vector<std::string> compileAll(const Compiler &Nvcc,
                                    const std::vector<Experiment> &Experiments,
                                    unsigned Architecture);

class Bench {
public:
  /// Throws if there is no GPU.
  Bench(Compiler Nvcc, double LimitSeconds);

  const Machine &machine() const { return Host; }

  /// One result for each experiment. A failure ends only its own.
  std::vector<Measurement>
  run(const std::vector<Experiment> &Experiments) const;

private:
  Measurement measure(const Experiment &E) const;

  Compiler Nvcc;
  double LimitSeconds;
  Machine Host;
};

} // namespace xfer

#endif
