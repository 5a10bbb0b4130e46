// Phrases that the messages of several checks share.

#ifndef XFER_CHECKS_WORDING_H
#define XFER_CHECKS_WORDING_H

#include "checks/analysis/cuda/Facts.h"
#include "llvm/ADT/StringRef.h"

namespace xfer {

std::string quoted(llvm::StringRef Name);

/// "with cudaMallocHost or cudaHostRegister", or the way of the library that
/// owns \p Memory.
llvm::StringRef howToPin(const analysis::Buffer &Memory);
/// "4 bytes", "1.5 MiB".
std::string describeBytes(uint64_t Bytes);
/// " of 4 MiB", or nothing if the size is not known.
std::string ofSize(const analysis::Amount &Bytes);
/// "is allocated here by 'malloc'", to follow the name of a buffer's role.
std::string describeOrigin(const analysis::Buffer &Memory);
/// "from GPU 0 to GPU 1", or "from one GPU to another".
std::string describeRoute(std::optional<int> From, std::optional<int> To);
/// "this upload" or "an upload", or the quoted name of a kernel.
std::string describeWork(const analysis::Operation &Work, bool Definite);

/// The word for Pattern::Memory.
llvm::StringRef memoryWord(const analysis::Buffer &Memory);

} // namespace xfer

#endif
