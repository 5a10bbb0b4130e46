// Tells whether the result of an earlier parse still holds.

#include "driver/cache/Validator.h"

using namespace llvm;

namespace xfer::driver {

Validator::Header &Validator::header(StringRef InputsKey) {
  auto [Known, IsNew] = Headers.try_emplace(InputsKey);
  if (IsNew)
    Known->second.Sources = Cache.read<HeaderInputs>(InputsKey);
  return Known->second;
}

bool Validator::isUpToDate(const ParseInputs &Recorded, const Command &Job) {
  if (!Checker.unchanged(Recorded.Own))
    return false;
  if (Recorded.Precompiled.empty())
    return true;
  Header &Used = header(Recorded.Precompiled.Inputs);
  if (!Used.IsUnchanged)
    Used.IsUnchanged = Used.Sources && Checker.unchanged(Used.Sources->Read);
  return *Used.IsUnchanged &&
         none_of(projectDirectories(Job), [&](StringRef Directory) {
           auto [Known, IsNew] = Used.IsShadowed.try_emplace(Directory);
           if (IsNew)
             Known->second = shadows(FS, Directory, *Used.Sources);
           return Known->second;
         });
}

std::optional<std::vector<std::string>>
Validator::files(const ParseInputs &Recorded) {
  std::vector<std::string> Files;
  append_range(Files, Recorded.Own.files());
  if (!Recorded.Precompiled.empty()) {
    const Header &Used = header(Recorded.Precompiled.Inputs);
    if (!Used.Sources)
      return std::nullopt;
    append_range(Files, Used.Sources->Read.files());
  }
  sort(Files);
  Files.erase(unique(Files), Files.end());
  return Files;
}

} // namespace xfer::driver
