// PyTorch's current stream, for the model of its tensors.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_TORCHSTREAMS_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_TORCHSTREAMS_H

#include "checks/analysis/lower/LibraryModel.h"

namespace xfer::lower {

/// The stream on which ATen queues its work.
Operand currentTorchStream(FunctionLowering &F);

} // namespace xfer::lower

#endif // XFER_CHECKS_ANALYSIS_LOWER_MODELS_TORCHSTREAMS_H
