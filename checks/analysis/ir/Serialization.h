// A module as bytes, for worker processes, the cache and facts files.

#ifndef XFER_CHECKS_ANALYSIS_IR_SERIALIZATION_H
#define XFER_CHECKS_ANALYSIS_IR_SERIALIZATION_H

#include "checks/analysis/ir/Module.h"
#include "llvm/Support/Error.h"

namespace xfer::ir {

/// Changes with any declaration in this folder's headers and tables: a member,
/// an opcode, an enumerator, a flag's bit.
uint64_t formatVersion();

void write(const Module &Unit, llvm::raw_ostream &Out);

/// Refuses another version's bytes, and any that do not form a valid module.
llvm::Expected<Module> read(llvm::StringRef Bytes);

} // namespace xfer::ir

#endif
