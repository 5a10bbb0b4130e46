// The CUDA calls that FakeCupti.cpp offers to a traced program.

#ifndef XFER_TEST_FAKE_CUPTI_H
#define XFER_TEST_FAKE_CUPTI_H

#include <cstddef>

namespace fake {

/// Loads the injection library, as the driver does.
void startCuda();
/// A cudaMemcpyAsync to the device, with the driver call that it makes. The
/// kernel in front of it takes 50 ms.
void upload(size_t Bytes, bool Pinned, bool BehindKernel = false);
void *allocate(size_t Bytes);
void release(void *Pointer);

} // namespace fake

#endif
