// The log of what went wrong in a run.

#ifndef XFER_TEST_ORACLE_MODEL_FAULTS_H
#define XFER_TEST_ORACLE_MODEL_FAULTS_H

#include "test/oracle/model/Sites.h"

#include <cstddef>
#include <string>
#include <vector>

namespace oracle {

struct Fault {
  /// The check that would warn of it.
  std::string Check;
  std::string Detail;
  /// The cause first, then every other place on which a warning may stand.
  std::vector<Site> Sites;
  size_t Bytes = 0;
  /// How often the pattern has repeated, where the check has a threshold.
  size_t Times = 1;
};

void report(const Fault &Found);

/// Logs a bug that no check is about, such as a use after free.
void reportInvalid(const std::string &Detail, Site Where);

/// Logs that a real machine may do anything from here on.
void reportUnpredictable(const std::string &Detail);

/// One line for each fault, with its largest size and count.
std::string describeFaults();

} // namespace oracle

#endif
