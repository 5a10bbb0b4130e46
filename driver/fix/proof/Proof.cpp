// Links each program that holds the subject of a request, and proves the
// request there.

#include "driver/fix/proof/Obligations.h"
#include "llvm/ADT/StringMap.h"
#include <set>

using namespace llvm;

namespace xfer::proof {

static Error proveOne(const ProofJob &Job) {
  switch (Job.Request.What) {
  case FixRequest::Kind::PinBuffer:
    return provePinning(Job);
  case FixRequest::Kind::MakeCopyBlocking:
    return proveBlockingCopy(Job);
  case FixRequest::Kind::HoistAllocation:
  case FixRequest::Kind::HoistObject:
    return proveHoisting(Job);
  case FixRequest::Kind::RegisterAfterFill:
    return proveLateRegistration(Job);
  case FixRequest::Kind::CorrectCopyKind:
    return proveCopyKind(Job);
  case FixRequest::Kind::CorrectRelease:
    return proveRelease(Job);
  case FixRequest::Kind::PassStream:
    return proveStreamChange(Job);
  case FixRequest::Kind::WaitForStream:
    return proveStreamWait(Job);
  case FixRequest::Kind::CopyRowsAtOnce:
    return proveRowsApart(Job);
  }
  llvm_unreachable("every kind of fix is handled");
}

std::vector<Proof> prove(const Sources &Run,
                         ArrayRef<const FixRequest *> Requests) {
  if (Requests.empty())
    return {};
  StringMap<std::vector<size_t>> ByFile;
  for (auto [Index, Request] : enumerate(Requests))
    ByFile[Request->Subject.File].push_back(Index);

  std::vector<Proof> Results(Requests.size());
  BitVector IsFound(Requests.size());
  for (const analysis::ModuleList &Members :
       analysis::findPrograms(Run.Modules)) {
    std::set<size_t> Mentioned;
    for (const ir::Module *Unit : Members)
      for (const std::string &Text : Unit->Strings)
        if (auto Known = ByFile.find(Text); Known != ByFile.end())
          Mentioned.insert(Known->second.begin(), Known->second.end());
    if (Mentioned.empty())
      continue;
    analysis::Program Linked(Members);
    Steps Code(Linked);
    std::optional<WholeProgram> Whole;
    for (size_t Index : Mentioned) {
      ArrayRef<StepId> Subjects = Code.at(Requests[Index]->Subject);
      if (Subjects.empty() || !Results[Index].Refusal.empty())
        continue;
      if (!Whole)
        Whole.emplace(Code, Run.IsPartial);
      IsFound.set(Index);
      Results[Index].Refusal = toString(
          proveOne({*Whole, *Requests[Index], Subjects, Results[Index]}));
    }
  }
  for (size_t Index : IsFound.flip().set_bits())
    Results[Index].Refusal = "it is no plain call in the body of a function";
  return Results;
}

} // namespace xfer::proof
