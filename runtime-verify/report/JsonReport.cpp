// Writes a report, or a machine's profile, as JSON.

#include "runtime-verify/report/Savings.h"
#include <nlohmann/json.hpp>

using namespace xfer;

using Json = nlohmann::ordered_json;

template <typename T> static Json orNull(const std::optional<T> &Value) {
  if (!Value)
    return nullptr;
  if constexpr (std::is_enum_v<T>)
    return toWord(*Value);
  else
    return *Value;
}

/// For values whose default means unknown.
template <typename T> static Json orNull(const T &Value) {
  return Value == T() ? Json() : Json(Value);
}

static Json toJson(const Machine &M) {
  return {{"gpus", M.Gpus},
          {"driver", orNull(M.Driver)},
          {"cuda", orNull(M.Cuda)},
          {"pcie",
           {{"generation", orNull(M.LinkGeneration)},
            {"width", orNull(M.LinkWidth)},
            {"card_generation", orNull(M.CardGeneration)},
            {"card_width", orNull(M.CardWidth)}}},
          {"huge_pages", orNull(M.HugePages)},
          {"coherent_pageable_access", M.CoherentPageable}};
}

static Json toJson(const Form &F) {
  Json Times = Json::object();
  for (const auto &[Name, Time] : F.Metrics)
    Times[Name] = {{"median", Time.Median},
                   {"low", Time.Low},
                   {"high", Time.High},
                   {"confidence", Time.Confidence},
                   {"samples", Time.Samples}};
  return {{"name", F.Name}, {"against", orNull(F.Against)}, {"seconds", Times}};
}

static Json toJson(const Point &P) {
  Json Forms = Json::array();
  for (const Form &F : P.Forms)
    Forms.push_back(toJson(F));
  const Form *Remedy = P.advised();
  return {{"bytes", P.Bytes},
          {"pieces", P.Pieces},
          {"bytes_moved", orNull(P.BytesMoved)},
          {"title", orNull(P.Title)},
          {"verdict", toWord(verdictAt(P))},
          {"stalls", P.stalls()},
          {"flagged_seconds", P.flagged().total().Median},
          {"remedy", Remedy ? Json(Remedy->Name) : Json()},
          {"remedy_seconds", Remedy ? Json(Remedy->total().Median) : Json()},
          {"forms", Forms},
          {"skipped", P.Skipped}};
}

static Json toJson(const Race &R, const std::vector<Tally> &Tallies) {
  auto Counts = [](Tally::Stale Stale) -> Json {
    return {{"stale", Stale.Idle}, {"stale_behind_kernel", Stale.BehindKernel}};
  };
  Json Sizes = Json::array();
  for (const Tally &T : Tallies)
    Sizes.push_back({{"bytes", T.Bytes},
                     {"tries", T.Tries},
                     {"flagged", Counts(T.Flagged)},
                     {"ordered", Counts(T.Ordered)}});
  return {{"first", toWord(R.First)},
          {"second", toWord(R.Second)},
          {"first_stream", toWord(R.FirstStream)},
          {"second_stream", toWord(R.SecondStream)},
          {"sizes", Sizes}};
}

static Json toJson(const Benchmark &B) {
  Json Points = Json::array(), Settings;
  for (const Point &P : B.Measured.Points)
    Points.push_back(toJson(P));
  if (const std::optional<Experiment> &E = B.Planned.Run)
    Settings = {{"check", toWord(E->Id)},      {"api", toWord(E->Interface)},
                {"direction", orNull(E->Way)}, {"memory", orNull(E->Kind)},
                {"call", orNull(E->Style)},    {"devices", orNull(E->Devices)},
                {"variant", orNull(E->Shape)}};
  Json Result = {{"verdict", toWord(B.verdict())},
                 {"reason", orNull(B.reason())},
                 {"pattern", Settings},
                 {"sweep", B.Planned.IsSweep},
                 {"iterations", orNull(B.Planned.Iterations)},
                 {"remarks", B.Planned.Remarks},
                 {"points", Points}};
  if (B.Planned.Run && B.Planned.Run->Unordered)
    Result["race"] = toJson(*B.Planned.Run->Unordered, B.Measured.Tallies);
  return Result;
}

static Json curveToJson(const Benchmark &B) {
  Json Curve = toJson(B), Ranges = Json::array();
  for (const Range &R : findRanges(B.Measured.Points))
    Ranges.push_back({{"remedy", R.Remedy},
                      {"against", R.Against},
                      {"outcome", toWord(R.Result)},
                      {"from_bytes", R.FromBytes},
                      {"to_bytes", R.ToBytes}});
  Curve["ranges"] = Ranges;
  return Curve;
}

static Json toJson(const Totals &Sum) {
  return {{"calls", Sum.Calls},
          {"bytes", bytesOf(Sum)},
          {"seconds", secondsOf(Sum)},
          {"own_seconds", ownSecondsOf(Sum)},
          {"wait_seconds", double(Sum.WaitNanoseconds) * 1e-9},
          {"call_seconds", double(Sum.CallNanoseconds) * 1e-9},
          {"release_seconds", double(Sum.ReleaseNanoseconds) * 1e-9},
          {"device_seconds", double(Sum.transfers().DeviceNanoseconds) * 1e-9}};
}

static Json toJson(const Entry &E) {
  const Finding &F = E.Subject;
  Json Result = {{"check", F.Check},
                 {"file", orNull(F.Where.File)},
                 {"line", orNull(F.Where.Line)},
                 {"fingerprint", orNull(F.Fingerprint)}};
  Result[E.Traced ? "projected_saving_seconds" : "seconds_lost"] =
      orNull(E.secondsLost());
  if (E.Traced) {
    Json &Traced = Result["trace"] = {{"status", toWord(E.Traced->Status)},
                                      {"reason", orNull(E.Traced->Reason)}};
    Traced.update(toJson(E.Traced->Sum));
  }
  Result["benchmark"] =
      E.Traced && !E.Timed.Planned.Run ? Json() : toJson(E.Timed);
  return Result;
}

static Json toJson(const Hotspot &Line, const Entry &Priced) {
  Json Result = {{"file", orNull(Line.Where.File)},
                 {"line", orNull(Line.Where.Line)},
                 {"function", orNull(Line.Where.Function)},
                 {"library", orNull(Line.Where.Module)},
                 {"call", Line.Call},
                 {"pattern", orNull(Line.Matches)},
                 {"advice", orNull(Priced.Subject.Advice)},
                 {"projected_saving_seconds", orNull(Priced.secondsLost())}};
  Result.update(toJson(Line.Sum));
  return Result;
}

static Json toJson(const Comparison &Against) {
  Json Changes = Json::array();
  for (const Change &Each : Against.Changes)
    Changes.push_back({{"function", Each.Function},
                       {"kind", toWord(Each.Kind)},
                       {"before", toJson(Each.Before)},
                       {"after", toJson(Each.After)}});
  return {{"seconds", Against.SecondsBefore}, {"changes", Changes}};
}

static Json runToJson(const Report &R) {
  const TracedRun &Run = *R.Run;
  Json Unflagged = Json::array();
  for (size_t I = 0; I < R.Unflagged.size(); ++I)
    Unflagged.push_back(toJson(Run.Attributed.Unflagged[I], R.Unflagged[I]));
  Agenda Todo = agendaOf(R);
  auto IfProjected = [&](double Seconds) {
    return Run.IsProjected ? Json(Seconds) : Json();
  };
  const Exit &End = Run.Recorded.End;
  return {
      {"command", Run.Recorded.Line},
      {End.Why == Exit::Cause::Signalled ? "signal" : "exit_status", End.Code},
      {"seconds", Run.Recorded.Seconds},
      {"calls_without_lines", Run.Attributed.CallsWithoutLines},
      {"avoidable_seconds", IfProjected(Todo.Seconds)},
      {"flagged_avoidable_seconds", IfProjected(Todo.FlaggedSeconds)},
      {"against", Run.Against ? toJson(*Run.Against) : Json()},
      {"unflagged", Unflagged}};
}

std::string xfer::renderJson(const Report &R) {
  Json Document = {
      {"version", 1},
      {"kind", R.IsProfile ? "profile" : "report"},
      {"tool", {{"name", "runtime-verify"}, {"version", XFER_VERSION}}},
      {"machine", R.Host ? toJson(*R.Host) : Json()},
      {"problems", R.Problems}};
  if (R.Run)
    Document["run"] = runToJson(R);
  Json &Items = Document[R.IsProfile ? "curves" : "findings"] = Json::array();
  if (R.IsProfile)
    for (const Benchmark &Curve : R.Curves)
      Items.push_back(curveToJson(Curve));
  for (const Entry &E : R.Entries)
    Items.push_back(toJson(E));
  // ASCII only, so that no control code reaches a terminal.
  return Document.dump(1, ' ', true, Json::error_handler_t::replace) + "\n";
}
