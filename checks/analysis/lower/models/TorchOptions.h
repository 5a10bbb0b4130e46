// Reads from the arguments of an ATen call where its result lies, and what it
// holds.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELS_TORCHOPTIONS_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELS_TORCHOPTIONS_H

#include "checks/analysis/lower/CallSite.h"

namespace xfer::lower {

/// The values of a tensor's word for its device.
enum class Placement : uint8_t { Unknown, Cpu, Cuda };

/// What is absent was not mentioned.
struct TensorOptions {
  std::optional<Placement> Device;
  /// A variable that holds a tensor whose device is meant.
  const clang::Expr *DeviceOf = nullptr;
  /// It may be asked to be pinned; it certainly is.
  bool MayPin = false, Pins = false;
  /// 0 if the type is not known.
  std::optional<int64_t> ElementBytes;
  /// The number of elements, if a list of constants gives it.
  std::optional<int64_t> Elements;
};

bool isTensor(clang::QualType Type);

/// Options are values that are built by chains of calls and seldom change, so
/// they are read from the syntax. A branch on them in the IR would give each
/// tensor of an unknown device a path on which it is pageable.
TensorOptions readOptions(const CallSite &Site);

/// The argument for the parameter of this name, or null.
const clang::Expr *argumentNamed(const CallSite &Site, llvm::StringRef Name);

} // namespace xfer::lower

#endif // XFER_CHECKS_ANALYSIS_LOWER_MODELS_TORCHOPTIONS_H
