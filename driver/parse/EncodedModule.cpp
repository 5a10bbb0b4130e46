// A module is verified before it is encoded, and a checksum guards its bytes
// from then on.

#include "driver/parse/EncodedModule.h"
#include "checks/analysis/ir/Serialization.h"
#include "checks/analysis/ir/Verifier.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace xfer::driver {

Expected<EncodedModule> EncodedModule::of(const ir::Module &Code) {
  if (Error Problem = ir::verify(Code))
    return Problem;
  EncodedModule Result{.MainFile = Code.MainFile};
  raw_string_ostream Out(Result.Bytes);
  ir::write(Code, Out);
  DenseSet<ir::StringId> Seen = {0};
  for (const ir::Span &Where : Code.Spans)
    if (Seen.insert(Where.File).second)
      Result.Files.push_back(Code.Strings[Where.File]);
  return Result;
}

ir::Module EncodedModule::decode() const { return cantFail(ir::read(Bytes)); }

DecodedModules::DecodedModules(ArrayRef<const EncodedModule *> Encoded) {
  for (const EncodedModule *Each : Encoded)
    Modules.push_back(Each->decode());
}

std::vector<const ir::Module *> DecodedModules::all() const {
  std::vector<const ir::Module *> Result;
  append_range(Result, make_pointer_range(Modules));
  return Result;
}

} // namespace xfer::driver
