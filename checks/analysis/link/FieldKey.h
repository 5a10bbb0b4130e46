// Names for the places in which a program keeps pointers, whatever object they
// are part of.

#ifndef XFER_CHECKS_ANALYSIS_LINK_FIELDKEY_H
#define XFER_CHECKS_ANALYSIS_LINK_FIELDKEY_H

#include <cstdint>

namespace xfer::analysis {

/// Names a field or a global variable in a program, or the elements of the
/// table that one points to. 0 is none.
using FieldKey = uint32_t;

/// The bits from this one up count the tables that were indexed.
constexpr FieldKey KeyLevel = 1U << 28;

inline FieldKey fieldOf(FieldKey Key) { return Key % KeyLevel; }
inline FieldKey elementsOf(FieldKey Key) {
  return Key && Key < 3 * KeyLevel ? Key + KeyLevel : 0;
}
/// The bytes of a global variable itself.
inline FieldKey storageOf(FieldKey Global) { return Global + 4 * KeyLevel; }

} // namespace xfer::analysis

#endif
