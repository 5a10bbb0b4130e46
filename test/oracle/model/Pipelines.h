// Watches how work is dealt to streams: xfer-sync-in-pipeline and
// xfer-small-copies-in-loop.

#ifndef XFER_TEST_ORACLE_MODEL_PIPELINES_H
#define XFER_TEST_ORACLE_MODEL_PIPELINES_H

#include "test/oracle/model/Streams.h"

#include <cstddef>

namespace oracle {

enum class WorkKind { Launch, Transfer, HostFunction };

/// The program is about to give the stream work.
void noteWork(const Stream &On, Site Where, WorkKind Kind);

/// The program waits for the whole device.
void noteDeviceWait(int Device, Site Where);

void noteCopy(const void *To, const void *From, size_t Bytes, Site Where);

void finishPipelines();

} // namespace oracle

#endif
