// What several formats derive from a report.

#include "driver/report/Report.h"
#include "checks/Causes.h"
#include "driver/config/Config.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace xfer::driver {

constexpr size_t MostFurtherNotes = 4;

void assignRanks(Report &Run) {
  auto Ordered = to_vector(make_pointer_range(Run.Warnings));
  sort(Ordered, [](const Warning *Left, const Warning *Right) {
    return outranks(Left->What, Right->What) ||
           (!outranks(Right->What, Left->What) && Left < Right);
  });
  for (auto [Index, Each] : enumerate(Ordered))
    Each->Rank = Index + 1;
}

std::vector<const Warning *> byRank(const Report &Run) {
  std::vector<const Warning *> Ordered;
  append_range(Ordered, make_pointer_range(Run.Warnings));
  std::ranges::sort(Ordered, {}, &Warning::Rank);
  return Ordered;
}

void sortByRank(Report &Run, size_t Most) {
  std::ranges::sort(Run.Warnings, {}, &Warning::Rank);
  Run.BelowTop = Run.Warnings.size() - std::min(Most, Run.Warnings.size());
  Run.Warnings.resize(Run.Warnings.size() - Run.BelowTop);
}

std::vector<Note> abridgedNotes(const Finding &What) {
  size_t Further = count_if(What.Notes, std::mem_fn(&Note::IsFurther));
  // A count of one would take as much room as the note.
  if (Further <= MostFurtherNotes + 1)
    return What.Notes;
  std::vector<Note> Shown;
  size_t Seen = 0;
  for (const Note &Each : What.Notes)
    if (!Each.IsFurther || ++Seen <= MostFurtherNotes)
      Shown.push_back(Each);
    else if (Seen == Further)
      Shown.push_back({.Text = "and " + utostr(Further - MostFurtherNotes) +
                               " more places, which --format=json lists"});
  return Shown;
}

std::string adviceNote(const Finding &What) {
  return (nameOf(ImpactNames, What.Weight) + " impact; " + What.Reason +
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
