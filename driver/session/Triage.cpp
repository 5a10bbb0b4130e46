// Baselines and comments name the statements that pay, and not the places of
// findings, so they hold however those are grouped.

#include "driver/session/Triage.h"
#include "checks/Causes.h"
#include "driver/report/Fingerprint.h"

using namespace llvm;

namespace xfer::driver {

static Link statementOf(const Occurrence &Each) {
  return {Each.Alone.Where, Each.Alone.Function};
}

/// A run on fewer files, or another release, may blame another statement on the
/// same way. So an entry that has no statement of its own serves those ways.
static bool isAccepted(const Occurrence &Each, const StringSet<> &Accepted,
                       Fingerprinter &Prints) {
  StringRef Check = Each.Alone.Check;
  const Link &Owner = Each.Causes.front().Home;
  return Accepted.contains(Prints.ofStatement(Check, statementOf(Each))) ||
         (Owner.Function == Each.Alone.Function &&
          Accepted.contains(Prints.ofCause(Check, Owner))) ||
         any_of(Each.Chain, [&](const Link &Step) {
           std::optional<std::string> Former = Prints.ofFormer(Check, Step);
           return Former && Accepted.contains(*Former);
         });
}

static Warning warningOf(Group Found, Fingerprinter &Prints) {
  Warning Result{std::move(Found.What)};
  const Finding &What = Result.What;
  for (const Occurrence *Each : Found.Members) {
    Link Statement = statementOf(*Each);
    Result.Entries.push_back(
        {Statement, Prints.ofStatement(What.Check, Statement)});
    if (Statement.Where == What.Where)
      Result.Fingerprint = Result.Entries.back().Fingerprint;
  }
  if (Result.Fingerprint.empty()) {
    Link Home{What.Where, What.Function};
    Result.Fingerprint = Prints.ofCause(What.Check, Home);
    Result.Entries.push_back({Home, Result.Fingerprint});
  }
  return Result;
}

void triage(std::vector<Occurrence> Found, const TriageRules &Rules,
            FileSystem &FS, SourceTexts &Texts, Report &Result) {
  Fingerprinter Prints(FS, Texts, Result.Directory, Found);
  Suppressions Comments(Texts, Found);
  std::vector<const Occurrence *> Unwanted, Suppressed, Accepted, Left;
  for (Occurrence &Each : Found) {
    if (!Rules.IsWanted(Each.Alone.Where.File))
      Unwanted.push_back(&Each);
    else if (Comments.suppresses(Each))
      Suppressed.push_back(&Each);
    else if (!Rules.Accepted.empty() &&
             isAccepted(Each, Rules.Accepted, Prints))
      Accepted.push_back(&Each);
    else
      Left.push_back(&Each);
    if (Rules.EachPlace)
      isolate(Each);
    withdrawHomes(
        Each, [&](const Place &Where) { return !Rules.IsWanted(Where.File); });
  }

  auto GroupsToShow = [&](ArrayRef<const Occurrence *> Some) {
    std::vector<Group> Groups = groupByCause(Some);
    for (Group &Each : Groups)
      Rules.Costs.apply(Each.What);
    Result.Filtered += std::erase_if(Groups, [&](const Group &Each) {
      const Finding &What = Each.What;
      return What.Weight < Rules.Configs.lookup(What.Where.File)->MinImpact ||
             !Rules.Lines.passes(What);
    });
    return Groups;
  };
  Result.Filtered += groupByCause(Unwanted).size();
  Result.Suppressed = GroupsToShow(Suppressed).size();
  Result.InBaseline = GroupsToShow(Accepted).size();
  for (Group &Each : GroupsToShow(Left))
    Result.Warnings.push_back(warningOf(std::move(Each), Prints));
  Result.BadComments = Comments.takeErrors();
}

} // namespace xfer::driver
