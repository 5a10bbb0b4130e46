// A module's bytes are a magic word and then its encoding.

#include "checks/analysis/ir/Serialization.h"
#include "checks/analysis/ir/Encoding.h"
#include "checks/analysis/ir/Verifier.h"

using namespace llvm;

namespace xfer::ir {

constexpr StringLiteral Magic = "XFIR";

/// Written by Declarations.cmake.
constexpr StringLiteral DeclarationsDigest =
#include "checks/analysis/ir/Declarations.inc"
    ;

uint64_t formatVersion() {
  return xxh3_64bits(encodeKey(versionOf<Module>(), DeclarationsDigest));
}

void write(const Module &Unit, raw_ostream &Out) {
  Out << Magic << encode(Unit, formatVersion());
}

Expected<Module> read(StringRef Bytes) {
  if (!Bytes.consume_front(Magic))
    return createStringError("not transfer IR");
  if (hasOtherVersion(Bytes, formatVersion()))
    return createStringError("transfer IR of another version");
  std::optional<Module> Unit = decode<Module>(Bytes, formatVersion());
  if (!Unit)
    return createStringError("the transfer IR is cut short or damaged");
  if (Error Problem = verify(*Unit))
    return Problem;
  return std::move(*Unit);
}

} // namespace xfer::ir
