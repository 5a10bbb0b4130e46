// Watches the functions that are given a stream, for xfer-stream-dropped.

#ifndef XFER_TEST_ORACLE_MODEL_GIVENSTREAMS_H
#define XFER_TEST_ORACLE_MODEL_GIVENSTREAMS_H

#include "test/oracle/model/Streams.h"

namespace oracle {

/// The program is about to put work on `On`.
void checkGivenStreams(const Stream &On, Site Where);

/// The program has waited for the stream, or for its device.
void noteFullWait(const Stream &For);

} // namespace oracle

#endif
