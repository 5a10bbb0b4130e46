// Saves a trace as JSON, and reads it back.

#include "runtime-verify/io/JsonReader.h"
#include "runtime-verify/trace/Trace.h"

using namespace xfer;

using nlohmann::json;

static constexpr unsigned Version = 1;

static json toJson(const Site &S) {
  json Stack = json::array(), Routes = json::object();
  for (const Frame &F : S.Stack)
    Stack.push_back({{"file", F.File},
                     {"line", F.Line},
                     {"function", F.Function},
                     {"library", F.Module}});
  for (size_t I = 0; I < S.Sum.Routes.size(); ++I)
    if (const Traffic &On = S.Sum.Routes[I]; On.Count)
      Routes[toWord(Route(I))] = {{"count", On.Count},
                                  {"bytes", On.Bytes},
                                  {"device_ns", On.DeviceNanoseconds}};
  bool Acquires = S.Kind == CallKind::Allocate || S.Kind == CallKind::Register;
  return {{"call", S.Call},
          {"kind", toWord(S.Kind)},
          {"memory", Acquires ? json(toWord(S.Allocates)) : json()},
          {"calls", S.Sum.Calls},
          {"bytes", S.Sum.Bytes},
          {"call_ns", S.Sum.CallNanoseconds},
          {"release_ns", S.Sum.ReleaseNanoseconds},
          {"touched_calls", S.Sum.TouchedCalls},
          {"wait_ns", S.Sum.WaitNanoseconds},
          {"back_to_back_calls", S.Sum.BackToBackCalls},
          {"distinct_to_bytes", S.Sum.DistinctToBytes},
          {"distinct_from_bytes", S.Sum.DistinctFromBytes},
          {"transfers", Routes},
          {"stack", Stack}};
}

std::string xfer::serializeTrace(const Trace &T) {
  json Sites = json::array();
  for (const Site &S : T.Sites)
    Sites.push_back(toJson(S));
  bool Signalled = T.End.Why == Exit::Cause::Signalled;
  json Document = {{"version", Version},
                   {"command", T.Line},
                   {Signalled ? "signal" : "exit_status", T.End.Code},
                   {"seconds", T.Seconds},
                   {"ended_abruptly", T.EndedAbruptly},
                   {"problems", T.Problems},
                   {"sites", Sites}};
  return Document.dump(1, ' ', false, json::error_handler_t::replace) + "\n";
}

static Frame readFrame(const JsonReader &In) {
  return {In["file"].as<std::string>(), In["line"].as<unsigned>(),
          In["function"].orDefault<std::string>(),
          In["library"].orDefault<std::string>()};
}

static Site readSite(const JsonReader &In) {
  auto Count = [](const JsonReader &Value) {
    return Value.orDefault<uint64_t>();
  };
  Totals Sum{In["calls"].as<uint64_t>(),
             Count(In["bytes"]),
             Count(In["call_ns"]),
             Count(In["release_ns"]),
             Count(In["touched_calls"]),
             Count(In["wait_ns"]),
             Count(In["back_to_back_calls"]),
             Count(In["distinct_to_bytes"]),
             Count(In["distinct_from_bytes"])};
  auto Kind = In["kind"].as<CallKind>();
  if (Kind == CallKind::Wait)
    Sum.WaitNanoseconds = Sum.CallNanoseconds;
  In["calls"].expect(Sum.Calls > 0, "1 or more");
  for (size_t I = 0; I < Sum.Routes.size(); ++I) {
    JsonReader On = In["transfers"][toWord(Route(I))];
    Sum.Routes[I] = {Count(On["count"]), Count(On["bytes"]),
                     Count(On["device_ns"])};
  }
  return {In["call"].as<std::string>(), Kind,
          In["memory"].asOptional<Memory>().value_or(Memory::Device),
          In["stack"].map(readFrame), Sum};
}

Trace xfer::parseTrace(std::string_view Text, const std::string &Name) {
  auto Read = [](const JsonReader &In) -> Trace {
    In["sites"].expect(!In["sites"].isNull(), "an array");
    Exit End = In["signal"].isNull()
                   ? Exit{Exit::Cause::Exited, In["exit_status"].as<int>()}
                   : Exit{Exit::Cause::Signalled, In["signal"].as<int>()};
    return {In["command"].strings(),    End,
            In["seconds"].as<double>(), In["ended_abruptly"].orDefault<bool>(),
            In["sites"].map(readSite),  In["problems"].strings()};
  };
  return readDocument(Text, "trace in " + Name, Version, Read);
}
