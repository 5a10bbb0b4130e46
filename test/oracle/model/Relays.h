// Follows downloaded bytes to their upload, for xfer-host-staged-copy.

#ifndef XFER_TEST_ORACLE_MODEL_RELAYS_H
#define XFER_TEST_ORACLE_MODEL_RELAYS_H

#include "test/oracle/model/Memory.h"

namespace oracle {

void noteDownload(Range Host, const Block &Source, Site Where);
void noteUpload(Range Host, const Block &Target, Site Where);

/// The host or a kernel uses the bytes. A read gives them a reason to be on the
/// host; a write does so only before they are uploaded.
void noteLook(Range Host, bool Reads);

/// Reports the relays that nobody has looked at.
void finishRelays();

} // namespace oracle

#endif
