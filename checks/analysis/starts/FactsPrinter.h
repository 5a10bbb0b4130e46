// The records of an analysis as text, for `--dump-facts` and the tests.

#ifndef XFER_CHECKS_ANALYSIS_STARTS_FACTSPRINTER_H
#define XFER_CHECKS_ANALYSIS_STARTS_FACTSPRINTER_H

#include "checks/analysis/cuda/Facts.h"
#include "llvm/Support/raw_ostream.h"

namespace xfer::analysis {

/// One line for each record, by start and then by kind.
void print(const Facts &Program, llvm::raw_ostream &Out);

} // namespace xfer::analysis

#endif
