// A stream that may be capturing hides what would be said of its work. A call
// is forbidden only where a capture or a host function is sure to be open.

#include "checks/analysis/cuda/Captures.h"

using namespace llvm;

namespace xfer::analysis {

/// cudaStreamCaptureModeGlobal and cudaStreamCaptureModeThreadLocal.
constexpr Range StrictModes{0, 1};
constexpr int64_t CaptureIsActive = 1;
constexpr size_t MostCapturedCopies = 16;

void OpenConfinement::absorb(const OpenConfinement &Other) {
  Asked |= Other.Asked;
  MayBeOver |= Other.MayBeOver;
  addMissing(Members, Other.Members);
}

void CaptureState::join(const CaptureState &Other, Joiner &Both) {
  joinTraces(Open, Other.Open, Both);
  joinTraces(Copies, Other.Copies, Both);
  MayHaveOther |= Other.MayHaveOther;
}

bool CaptureState::widen(const CaptureState &Back, Widening &Guess) {
  bool Changed = widenTraces(Open, Back.Open, Guess);
  auto IsNew = [&](const OpenConfinement &Later) {
    return Later.Holds != Guess.values().Zero &&
           !is_contained(map_range(Open, std::mem_fn(&OpenConfinement::Record)),
                         Later.Record);
  };
  if (!MayHaveOther && (Back.MayHaveOther || any_of(Back.Open, IsNew)))
    Changed = MayHaveOther = true;
  return Changed;
}

void CaptureState::print(Printer &Out) const {
  for (const OpenConfinement &Each : Open) {
    raw_ostream &Line =
        Out.line(Each.Record->IsHostFunction ? "host function" : "capturing");
    interleaveComma(Each.Members, Line, [&](Value V) { Line << Out.text(V); });
    Line << " if " << Out.text(Each.Holds) << '\n';
  }
  if (MayHaveOther)
    Out.line("capturing") << "some stream\n";
  for (const CapturedCopy &Each : Copies)
    Out.line("in a graph") << Out.object(Each.Host) << ", gone if "
                           << Out.text(Each.Holds) << '\n';
}

Captures::Captures(Machine &M, Guards &Calls, Streams &Handles)
    : Property(M), Calls(Calls), Handles(Handles), Begun(M.Output),
      Ended(M.Output), Candidates(M.Output), Dangling(M.Output) {}

bool Captures::mayCapture(Value Stream) {
  return state().MayHaveOther ||
         any_of(state().Open, [&](const OpenConfinement &Each) {
           return !M.path().isFalse(Each.Holds) &&
                  Handles.mayBeAny(Each.Members, Stream);
         });
}

void Captures::begin(const ir::Instruction &I, Value Stream, Value Mode) {
  bool IsRelaxed = !M.path().range(Mode).isWithin(StrictModes);
  editState().Open.push_back(
      {&Begun.add({Calls.call(I), /*IsHostFunction=*/false, IsRelaxed, M.path(),
                   M.Threads.size()}),
       A.One,
       {Stream}});
}

void Captures::end(Value Stream) {
  editState().MayHaveOther = false;
  llvm::erase_if(editState().Open, [&](const OpenConfinement &Each) {
    if (Each.Record->IsHostFunction ||
        !Handles.mayBeSame(Each.Members.front(), Stream))
      return false;
    Ended.add(Each.Record);
    return true;
  });
}

Value Captures::ask(Value Stream) {
  Value Status = A.unknown();
  for (size_t Index = 0; Index < state().Open.size(); ++Index) {
    OpenConfinement &Each = editState().Open[Index];
    Each.Asked = true;
    if (is_contained(Each.Members, Stream) && !Each.MayBeOver)
      Status = A.select(Each.Holds, A.number(CaptureIsActive), Status);
  }
  return Status;
}

void Captures::enterHostFunction(const ir::Instruction &I) {
  editState().Open.push_back(
      {&Begun.add({Calls.call(I), /*IsHostFunction=*/true, /*IsRelaxed=*/false,
                   M.path(), M.Threads.size()}),
       A.One});
}

void Captures::leaveHostFunction() {
  llvm::erase_if(editState().Open, [](const OpenConfinement &Each) {
    return Each.Record->IsHostFunction;
  });
}

void Captures::check(const ir::Instruction &I, ForbiddenCall::Kind Is,
                     function_ref<bool(const OpenConfinement &)> Breaks) {
  for (const OpenConfinement &Each : state().Open) {
    const Confinement &Since = *Each.Record;
    if (!M.path().isTrue(Each.Holds) || Since.Threads != M.Threads.size() ||
        Calls.isGuardedSince(Since.Path))
      continue;
    if (Since.IsHostFunction ||
        (!Since.IsRelaxed && !Each.Asked && Breaks(Each)))
      Candidates.add({{Calls.call(I), Is, Since.At, Since.IsHostFunction},
                      Each.MayBeOver ? &Since : nullptr});
  }
}

void Captures::on(const event::Allocate &E) {
  if (!isPlainHostMemory(E.Memory))
    check(E.At, ForbiddenCall::Kind::Allocation, [&](const auto &) {
      return isFromDriver(E.Memory) && E.Memory < Allocator::Physical;
    });
}

void Captures::on(const event::Release &E) {
  if (!isPlainHostMemory(E.At.Memory))
    check(E.At, ForbiddenCall::Kind::Release, [&](const auto &) {
      return isFromDriver(E.At.Memory) && E.At.Memory < Allocator::Physical;
    });
}

void Captures::checkWork(const ir::Instruction &I, Value Stream) {
  check(I, ForbiddenCall::Kind::Work, [&](const OpenConfinement &Each) {
    return Stream == A.Zero && Each.Members.front() != A.Zero &&
           Handles.isBlocking(Each.Members.front()) == true;
  });
}

void Captures::on(const event::Wait &E) {
  if (!E.At.has(ir::Maybe))
    check(E.At, ForbiddenCall::Kind::Wait, [&](const OpenConfinement &Each) {
      return !E.Handle || E.Handle == Each.Members.front();
    });
}

void Captures::on(const event::Order &E) {
  check(E.At, ForbiddenCall::Kind::Work, [](const auto &) { return false; });
  for (size_t Index = 0; Index < state().Open.size(); ++Index)
    if (!E.Leader || Handles.mayBeAny(state().Open[Index].Members, E.Leader))
      addMissing(editState().Open[Index].Members,
                 {E.Follower ? E.Follower : A.unknown()});
}

void Captures::on(const event::Transfer &E) {
  if (!E.At.has(ir::Deferred))
    checkWork(E.At, E.Stream);
  bool IsInGraph = any_of(state().Open, [&](const OpenConfinement &Each) {
    return M.path().isTrue(Each.Holds) && !Each.MayBeOver &&
           is_contained(Each.Members, E.Stream);
  });
  if (IsInGraph && E.Record.Async && E.Record.crossesBus() && E.host().only() &&
      state().Copies.size() < MostCapturedCopies)
    editState().Copies.push_back({&E.Record, A.Zero, E.host().only()->Object});
}

void Captures::expire(State &In, ObjectId Id) {
  for (size_t Index = 0; Index < stateIn(In).Copies.size(); ++Index)
    if (stateIn(In).Copies[Index].Host == Id)
      editStateIn(In).Copies[Index].Holds = A.One;
}

void Captures::on(const event::Forget &E) {
  for (ObjectId Id : E.Objects)
    if (H[Id].Is == Object::Kind::Local)
      expire(E.In, Id);
}

/// Graphs are not told apart. So only the first launch after the only capture
/// is sure to be of the graph that holds a copy.
void Captures::on(const event::Launch &E) {
  checkWork(E.At, E.Stream);
  if (!E.At.has(ir::Deferred) || state().Copies.empty())
    return;
  for (const CapturedCopy &Each : std::exchange(editState().Copies, {}))
    if (Ended.size() == 1 && M.path().isTrue(Each.Holds))
      Dangling.add(
          Race::withCopy(M.site(E.At), Race::Use::Replay, *Each.Record));
}

void Captures::on(const event::UnknownCall &E) {
  if (!E.Does.may(Effect::Waits))
    return;
  for (size_t Index = 0; Index < state().Open.size(); ++Index)
    if (!state().Open[Index].MayBeOver &&
        !state().Open[Index].Record->IsHostFunction) {
      OpenConfinement &Each = editState().Open[Index];
      Each.MayBeOver = true;
      Each.Members.push_back(A.unknown());
    }
}

void Captures::on(const event::Finish &E) {
  for (const auto &[Record, IfEnded] : Candidates)
    if (!IfEnded || is_contained(Ended, IfEnded))
      E.Out.Found.ForbiddenCalls.push_back(Record);
  append_range(E.Out.Found.Races, Dangling);
}

} // namespace xfer::analysis
