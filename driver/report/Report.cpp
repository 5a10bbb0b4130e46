// What several formats derive from a report.

#include "driver/report/Report.h"
#include "driver/config/Config.h"

using namespace llvm;

namespace xfer::driver {

std::string adviceNote(const Finding &What) {
  return (nameOf(ImpactNames, What.Weight) + " impact" +
          (What.Advice.empty() ? "" : "; ") + What.Advice)
      .str();
}

std::vector<ParseError> errorsOf(const Report &Run) {
  std::vector<ParseError> Result = Run.BadComments;
  for (const auto &[File, Errors] : Run.Broken) {
    // The errors after the first mostly follow from it.
    const ParseError &First = Errors.front();
    Result.push_back({First.Where.isValid() ? First.Where : Place{File},
                      "'" + sys::path::filename(File).str() +
                          "' was analysed only in part: " + First.Message});
  }
  for (const auto &[File, Reason] : Run.Failures)
    Result.push_back({Place{File}, "'" + sys::path::filename(File).str() +
                                       "' was not analysed: " + Reason});
  return Result;
}

std::string repositoryOf(const Report &Run, FileSystem &FS) {
  std::optional<std::string> Marker = findAbove(FS, Run.Directory, {".git"});
  // The run may start in a build directory beside the repository.
  for (const auto &[File, Job] : Run.Commands)
    if (!Marker)
      Marker = findAbove(FS, sys::path::parent_path(File), {".git"});
  return Marker ? sys::path::parent_path(*Marker).str() : Run.Directory;
}

} // namespace xfer::driver
