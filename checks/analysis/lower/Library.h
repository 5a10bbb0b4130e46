// The lowering's queries, under the names that the fixes use.

#pragma once

#include "checks/analysis/ir/ApiTable.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Models.h"

namespace xfer::lower {

using ir::isCudaApi;
inline bool isLibrary(const clang::Decl &D) {
  return builtinModels().isLibrary(D);
}
inline bool canSkipBody(const clang::Decl &D) {
  return builtinModels().canSkipBody(D);
}
inline bool isGpuLibrary(llvm::StringRef Name) {
  return builtinModels().isGpuLibrary(Name);
}
namespace ApiTable {
using ir::plainName;
} // namespace ApiTable

} // namespace xfer::lower
