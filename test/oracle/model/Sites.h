// Places in the program under test, each with the calls that led there.

#ifndef XFER_TEST_ORACLE_MODEL_SITES_H
#define XFER_TEST_ORACLE_MODEL_SITES_H

#include <string>

namespace oracle {

struct Frame;

/// A call stack. Equal stacks are equal pointers, so a site that is met twice
/// lies in a loop. Null is the empty stack.
using Site = const Frame *;

/// The stack `Caller` with one more return address. Addresses outside the
/// program are left out, and so is a direct recursion.
Site extend(Site Caller, const void *Address);

/// The return addresses as offsets into the program, innermost first.
std::string describe(Site Where);

/// Notes the instrumented shared object that holds `Address`. The first is the
/// program's library code, and the second the program itself.
void locateObject(const void *Address);
bool isInstrumented(const void *Address);

/// Coverage is shared by all runs that are forked after this call.
void startCoverage();
void markReached(const void *Address);
std::string describeCoverage();

} // namespace oracle

#endif
