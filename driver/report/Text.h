// Writes a report for people, in the manner of Clang's diagnostics.

#ifndef XFER_DRIVER_REPORT_TEXT_H
#define XFER_DRIVER_REPORT_TEXT_H

#include "driver/report/Report.h"
#include "driver/report/SourceTexts.h"

namespace xfer::driver {

/// \p Text as one line that a terminal only shows: a control character becomes
/// `<U+001B>`, and a byte that is not UTF-8 becomes `<E9>`.
std::string printable(llvm::StringRef Text);

void printWarnings(const Report &Run, SourceTexts &Texts,
                   llvm::raw_ostream &Out);

/// Says what is amiss in the config, and which files were not analysed, or not
/// in full, and why.
void printErrors(const Report &Run, SourceTexts &Texts, llvm::raw_ostream &Out);

void printSummary(const Report &Run, llvm::raw_ostream &Out);
/// Names the first few by rank, if there are many warnings.
void printFirstToRead(const Report &Run, llvm::raw_ostream &Out);
void printStatistics(const RunStatistics &Stats, llvm::raw_ostream &Out);

/// Writes "xfer-tidy: LEVEL: MESSAGE".
void printError(const llvm::Twine &Message, llvm::raw_ostream &Out);
void printRemark(const llvm::Twine &Message, llvm::raw_ostream &Out);

/// Redraws a bar in place, and wipes it when \p Done reaches \p Total.
void printProgress(size_t Done, size_t Total, llvm::raw_ostream &Out);

} // namespace xfer::driver

#endif
