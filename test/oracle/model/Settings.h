// The machine and the schedule of one run.

#ifndef XFER_TEST_ORACLE_MODEL_SETTINGS_H
#define XFER_TEST_ORACLE_MODEL_SETTINGS_H

namespace oracle {

struct Settings {
  int Gpus = 2;
  /// Queued work runs when something waits for it, and not when it is queued.
  bool Latest = false;
  /// A misuse fails as it does in CUDA. Otherwise it is logged and does what
  /// was meant, so that one fault does not hide those after it.
  bool Strict = false;
};

inline Settings ThisRun;

} // namespace oracle

#endif
