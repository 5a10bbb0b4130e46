// The pattern programs that are embedded in this binary: writes them out, and
// compiles them into a cache.

#ifndef XFER_VERIFY_RUN_PROGRAMS_H
#define XFER_VERIFY_RUN_PROGRAMS_H

#include "runtime-verify/io/Files.h"
#include "runtime-verify/plan/Plan.h"
#include <memory>

namespace xfer {

/// The program that describes the machine.
constexpr const char *MachineProgram = "machine";

/// Writes the sources of the experiments, and a `run.sh` that builds and runs
/// them. Refuses to overwrite a file with other contents.
void emitPrograms(const std::vector<Experiment> &Experiments,
                  const std::string &Directory);

/// `Given`, or else the first of $CUDA_HOME, PATH and /usr/local/cuda.
std::optional<std::string> findNvcc(const std::string &Given);

/// The toolkit of `Nvcc`, which may be a script that lies outside it.
std::string toolkitOf(const std::string &Nvcc);

class Compiler {
public:
  /// Empty arguments select the defaults.
  Compiler(const std::string &GivenNvcc, const std::string &GivenCache);

  /// Returns the path of the binary. Architecture 0 is nvcc's default. Several
  /// threads, and several processes, may call this at once.
  std::string build(const std::string &Program, unsigned Architecture) const;

private:
  std::string Nvcc, Version, Cache;
  /// Where programs are built.
  std::shared_ptr<TemporaryDirectory> Scratch =
      std::make_shared<TemporaryDirectory>();
};

} // namespace xfer

#endif
