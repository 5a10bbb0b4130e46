// One run of a program: its CUDA calls, added up by source-level call stack.

#ifndef XFER_VERIFY_TRACE_TRACE_H
#define XFER_VERIFY_TRACE_TRACE_H

#include "runtime-verify/io/Process.h"
#include "runtime-verify/trace/Recording.h"

namespace xfer {

struct Frame {
  /// Empty where there is no debug information.
  std::string File;
  unsigned Line = 0;
  std::string Function;
  /// The file name of its program or library.
  std::string Module;

  auto operator<=>(const Frame &) const = default;
};

struct Site {
  std::string Call;
  CallKind Kind = CallKind::Copy;
  /// For allocations and registrations.
  Memory Allocates = Memory::Device;
  /// The innermost frame first, inlined ones included.
  std::vector<Frame> Stack;
  Totals Sum{};
};

struct Trace {
  Command Line;
  Exit End;
  double Seconds = 0;
  /// A process died before it had reported its last transfers.
  bool EndedAbruptly = false;
  std::vector<Site> Sites;
  /// What keeps the trace from being complete.
  std::vector<std::string> Problems;
};

struct TraceTools {
  /// Empty for the defaults.
  std::string Cupti, Nvcc;
};

/// Runs the program, with the trace library injected into all its processes.
Trace recordTrace(const Command &Line, const TraceTools &Tools);

std::string serializeTrace(const Trace &T);
/// `Name` is what errors call the text.
Trace parseTrace(std::string_view Text, const std::string &Name);

} // namespace xfer

#endif
