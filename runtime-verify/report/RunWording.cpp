// Times are the calls' own, and their wait for kernels stands apart.

#include "runtime-verify/report/RunWording.h"
#include "runtime-verify/io/Text.h"

using namespace xfer;

static std::string formatShare(double Seconds, const TracedRun &Run) {
  return formatPercent(Run.Recorded.Seconds > 0 ? Seconds / Run.Recorded.Seconds
                                                : 0);
}

static std::string formatNanoseconds(uint64_t Nanoseconds) {
  return formatSeconds(double(Nanoseconds) * 1e-9);
}

std::string xfer::headlineOf(const Report &R, const Agenda &Todo) {
  if (!Todo.Items.empty())
    return "Worth doing: " + formatSeconds(Todo.Seconds) + " to be gained, " +
           formatShare(Todo.Seconds, *R.Run) + " of the run";
  if (!R.Run->IsProjected)
    return "No saving was projected";
  return std::string("Nothing is worth doing: no remedy would save ") +
         NotablePercent + " of the run";
}

Table xfer::agendaTable(const Report &R, const Agenda &Todo) {
  Table T{"lrrll", {"place", "saving", "of run", "pattern", "what to do"}};
  for (const Entry *E : Todo.Items)
    T.Rows.push_back(
        {placeOf(*E), formatLoss(*E), formatShare(*E->secondsLost(), *R.Run),
         E->Subject.Check + (E->IsFlagged ? "" : " (not flagged)"),
         E->Subject.Advice.substr(0, E->Subject.Advice.find(';'))});
  return T;
}

Table xfer::timeTable(const Report &R) {
  Table T{"lrr"};
  for (const Slice &Each : slicesOf(R))
    if (Each.Seconds > 0)
      T.Rows.push_back({Each.Name, formatSeconds(Each.Seconds),
                        formatShare(Each.Seconds, *R.Run)});
  return T;
}

Table xfer::runTable(const TracedRun &Run) {
  const Trace &Recorded = Run.Recorded;
  Table T{"ll"};
  T.Rows.push_back({"command", join(Recorded.Line, " ")});
  T.Rows.push_back({"end", Recorded.End.describe() + " after " +
                               formatSeconds(Recorded.Seconds)});
  if (Recorded.EndedAbruptly)
    T.Rows.push_back({"note", "a process ended abruptly; its calls are all "
                              "counted, but not the bytes of its last copies"});
  if (uint64_t Calls = Run.Attributed.CallsWithoutLines;
      Calls && !Run.Attributed.Observations.empty())
    T.Rows.push_back({"note", formatCount(Calls, "call") +
                                  " came from code built without -g, where a "
                                  "finding cannot be reached"});
  return T;
}

/// Appends the calls, the bytes, the time, its share of the run, and the wait.
static Row withCost(Row Cells, const Totals &Sum, const TracedRun &Run) {
  if (Sum.Calls)
    Cells.insert(
        Cells.end(),
        {std::to_string(Sum.Calls), formatBytes(bytesOf(Sum)),
         formatSeconds(ownSecondsOf(Sum)), formatShare(ownSecondsOf(Sum), Run),
         Sum.WaitNanoseconds ? formatNanoseconds(Sum.WaitNanoseconds) : "-"});
  else
    Cells.insert(Cells.end(), 5, "-");
  return Cells;
}

Table xfer::tracedTable(const Report &R, bool Notable) {
  Table T{"llrrrrrrl",
          {"place", "check", "calls", "bytes", "time", "of run", "waiting",
           "projected saving", "status"}};
  for (const Entry &E : R.Entries) {
    if (R.isNotable(E) != Notable)
      continue;
    Row Cells = withCost({placeOf(E), E.Subject.Check}, E.Traced->Sum, *R.Run);
    Cells.insert(Cells.end(), {formatLoss(E), statusOf(E)});
    T.Rows.push_back(std::move(Cells));
  }
  return T;
}

std::string xfer::describeFolded(const Report &R) {
  std::map<TraceVerdict, uint64_t> Counts;
  uint64_t All = 0;
  for (const Entry &E : R.Entries)
    if (!R.isNotable(E)) {
      ++Counts[E.Traced->Status];
      ++All;
    }
  std::vector<std::string> Parts;
  Parts.reserve(Counts.size());
  for (auto [Status, Count] : Counts)
    Parts.push_back(std::to_string(Count) + " " + toWord(Status));
  return All ? formatCount(All, "finding") + " under " + NotablePercent +
                   " of the run: " + join(Parts, ", ")
             : "";
}

Table xfer::unflaggedTable(const Report &R) {
  Table T{"llrrrrrrl",
          {"place", "call", "calls", "bytes", "time", "of run", "waiting",
           "projected saving", "pattern"}};
  for (size_t I = 0; I < R.Unflagged.size(); ++I) {
    const Hotspot &Line = R.Run->Attributed.Unflagged[I];
    const Entry &E = R.Unflagged[I];
    Row Cells = withCost({placeOf(E), Line.Call}, Line.Sum, *R.Run);
    Cells.insert(Cells.end(),
                 {formatLoss(E), Line.Matches ? E.Subject.Check : "-"});
    T.Rows.push_back(std::move(Cells));
  }
  return T;
}

static std::string formatChange(double Seconds) {
  return (Seconds < 0 ? "-" : "+") + formatSeconds(std::abs(Seconds));
}

std::string xfer::headlineOf(const Comparison &Against, const Trace &Now) {
  double Change = 0;
  for (const auto &Each : Against.Changes)
    Change += Each.seconds();
  return "Against the earlier trace: transfers and allocation " +
         formatChange(Change) + ", the whole run " +
         formatChange(Now.Seconds - Against.SecondsBefore);
}

Table xfer::comparisonTable(const Comparison &Against) {
  Table T{"llrrrrr",
          {"function", "kind", "calls before", "now", "time before", "now",
           "change"}};
  for (const Change &Each : Against.Changes)
    T.Rows.push_back({Each.Function, toWord(Each.Kind),
                      std::to_string(Each.Before.Calls),
                      std::to_string(Each.After.Calls),
                      formatSeconds(ownSecondsOf(Each.Before)),
                      formatSeconds(ownSecondsOf(Each.After)),
                      formatChange(Each.seconds())});
  return T;
}

static std::string describeTrace(const Totals &Sum) {
  std::vector<std::string> Parts{
      formatCount(Sum.Calls, "call"), formatBytes(bytesOf(Sum)),
      formatNanoseconds(Sum.CallNanoseconds) + " in the calls"};
  if (Sum.ReleaseNanoseconds)
    Parts.push_back(formatNanoseconds(Sum.ReleaseNanoseconds) +
                    " in their releases");
  if (Sum.WaitNanoseconds)
    Parts.push_back("of which " + formatNanoseconds(Sum.WaitNanoseconds) +
                    " waiting for earlier work");
  if (Sum.transfers().Count)
    Parts.push_back(formatNanoseconds(Sum.transfers().DeviceNanoseconds) +
                    " on the device");
  return "traced: " + join(Parts, ", ");
}

static std::string describeProjection(const Entry &E) {
  const Benchmark &B = E.Timed;
  std::optional<double> Saving = E.secondsLost();
  if (!Saving && !B.saving())
    return "no projection: " + statusOf(B);
  if (!Saving)
    return B.Planned.IsSweep ? "no projection: no size was seen"
                             : "no projection: the gain depends on other work";

  std::string Once;
  if (double Seconds = pinningSeconds(E); Seconds > 0)
    Once = formatSeconds(Seconds) + " that it takes to pin " +
           formatBytes(E.Traced->hostBytes());
  if (*Saving == 0)
    return "projection: nothing to gain" +
           (Once.empty() ? "" : " for the " + Once);
  return "projection: the remedy saves " + formatLoss(E) +
         (Once.empty() ? "" : ", after the " + Once);
}

std::vector<std::string> xfer::explainTrace(const Entry &E) {
  std::vector<std::string> Lines;
  if (E.Traced && E.Traced->Sum.Calls)
    Lines.push_back(describeTrace(E.Traced->Sum));
  if (E.Traced && E.Timed.Planned.Run)
    Lines.push_back(describeProjection(E));
  return Lines;
}
