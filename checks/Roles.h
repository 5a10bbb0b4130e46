// What the names of a function and of its file say that it is for.

#ifndef XFER_CHECKS_ROLES_H
#define XFER_CHECKS_ROLES_H

#include "checks/analysis/link/Site.h"

namespace xfer {

/// The body of a unit test, or code in a file of them.
bool isUnitTest(const analysis::Site &At);
/// It is named for something that a program does once for a job, or beside its
/// work: `initSolver`, `dump_state`.
bool isOccasional(const analysis::Entity &Function);
/// It is named for making, loading or clearing away, or is a constructor or a
/// destructor. A step may well call it, but its own loops are not the steps.
bool isSetUp(const analysis::Entity &Function);
/// It is named for checking errors or for taking times.
bool checksOrTimes(const analysis::Entity &Function);

bool isForPinnedMemory(const analysis::Entity &Function);
/// It is a method of a class that is named like an allocator.
bool belongsToAllocator(const analysis::Entity &Function);
bool isNamedForChunks(llvm::StringRef Variable);

/// It has the name or the parameters of what a framework calls for each step.
bool isHook(const analysis::Entity &Function);
/// It hands functions to Python.
bool bindsFunctions(const analysis::Entity &Function);

/// Whether one of \p Globs matches the function of \p At, with or without its
/// scopes, or its file or a folder above that, as named from \p Directory.
bool isListed(const analysis::Site &At, llvm::ArrayRef<std::string> Globs,
              llvm::StringRef Directory);

} // namespace xfer

#endif
