// Gathers what happens between each async copy and the wait for it.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_COPYWINDOWS_H
#define XFER_CHECKS_ANALYSIS_CUDA_COPYWINDOWS_H

#include "checks/analysis/cuda/Facts.h"
#include "checks/analysis/engine/Journal.h"

namespace xfer::analysis {

class CopyWindows {
public:
  explicit CopyWindows(Journal &Output) : Places(Output), Flags(Output) {}

  /// Both do nothing for a null \p Of. Of several places, the first is kept.
  void note(Copy *Of, const Site *CopyWindow::*What, const Site *Where) {
    if (Of)
      Places.add({&(Of->After.*What), Where});
  }
  void note(Copy *Of, bool CopyWindow::*What) {
    if (Of)
      Flags.add(&(Of->After.*What));
  }

  /// Writes to the copies' records, once no pass can be dropped.
  void finish() {
    for (auto [Kept, Where] : Places)
      *Kept = *Kept ? *Kept : Where;
    for (bool *Flag : Flags)
      *Flag = true;
  }

private:
  Log<std::pair<const Site **, const Site *>> Places;
  Log<bool *> Flags;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_COPYWINDOWS_H
