// Each cudaHostRegister makes an object, its token, which lives until the
// registration ends. A buffer refers to the token, so a join tells which
// stands.

#include "checks/analysis/cuda/Registrations.h"

using namespace llvm;

namespace xfer::analysis {

using Stray = RegistrationState::Stray;

void RegistrationState::join(const RegistrationState &Other, Joiner &Both) {
  Registered.join(Other.Registered, Both, ObjectValues::IfUnallocated::TheSame);
  Untouched.join(Other.Untouched, Both, ObjectValues::IfUnallocated::TheSame);
  Strays = std::max(Strays, Other.Strays);
  StraysEnd = std::max(StraysEnd, Other.StraysEnd);
  MayHaveEnded |= Other.MayHaveEnded;
}

bool RegistrationState::widen(const RegistrationState &Back, Widening &Guess) {
  bool Changed = Strays < Back.Strays || MayHaveEnded < Back.MayHaveEnded;
  Strays = std::max(Strays, Back.Strays);
  StraysEnd = std::max(StraysEnd, Back.StraysEnd);
  MayHaveEnded |= Back.MayHaveEnded;
  Changed |= Registered.widen(Back.Registered, Guess);
  return Untouched.widen(Back.Untouched, Guess) || Changed;
}

void RegistrationState::print(Printer &Out) const {
  Registered.print(Out, "registered");
  Untouched.print(Out, "untouched");
  if (Strays != Stray::None)
    Out.line("registered") << (Strays == Stray::OfRegion
                                   ? "some symbolic region\n"
                                   : "some object\n");
  if (MayHaveEnded)
    Out.line("unregistered") << "some object\n";
}

Registrations::Registrations(Machine &M, Origins &Known, Guards &Calls,
                             Repetition &Loops, Lifetime &Lives)
    : Property(M), Known(Known), Calls(Calls), Loops(Loops), Lives(Lives),
      Records(M.Output), Subjects(M.Output), NextUses(M.Output),
      Abandoned(M.Output) {}

Pointee Registrations::tokensOf(ObjectId Id) {
  Value Token = state().Registered.get(Id);
  return Token ? M.resolve(Token) : Pointee{.MayBeNull = true};
}

Range Registrations::isRegistered(ObjectId Id) {
  Value Token = state().Registered.get(Id);
  Range Here = Token ? M.path().range(A.truth(Token)) : Range::of(0);
  bool IsRegion = H[Id].Is == Object::Kind::Symbolic;
  bool ByOtherStart =
      Known[Id].MayBeRegistered &&
      (IsRegion || (H[Id].Is == Object::Kind::Global && !M.startsAtMain()));
  bool ByStray = IsRegion ? state().Strays >= Stray::OfRegion
                          : state().Strays == Stray::OfAnything &&
                                (Id < state().StraysEnd ||
                                 H[Id].Is == Object::Kind::Global);
  Here.High |= ByOtherStart || ByStray;
  return Here;
}

const Site *Registrations::registrationOf(ObjectId Id) {
  Pointee Standing = tokensOf(Id);
  if (Standing.only() && !Standing.MayBeNull)
    return H[Standing.only()->Object].Origin;
  return Known[Id].MayBeUnregistered || state().MayHaveEnded
             ? nullptr
             : Known[Id].Registration;
}

void Registrations::touch(ObjectId Id) {
  if (state().Untouched.get(Id))
    editState().Untouched.set(Id, nullptr);
}

void Registrations::noteStray(Stray Reach) {
  if (state().Strays < Reach)
    editState().Strays = Reach;
  if (Reach == Stray::OfAnything)
    editState().StraysEnd = H.size();
}

void Registrations::add(const ir::Instruction &I, const Pointee &Host,
                        const Buffer &Memory, Value Size) {
  Registration &Record =
      Records.add({Calls.call(I), Memory, Known.amount(Size, Host)});
  Loops.findRecurrences(Record.Loops);
  Record.Untouched =
      Host.isKnown() && all_of(Host.Targets, [&](const Target &T) {
        Value Untouched = state().Untouched.get(T.Object);
        return Untouched && M.path().isTrue(Untouched);
      });

  ObjectId Token = H.create({.Is = Object::Kind::Heap,
                             .Name = Record.At.Name,
                             .Origin = Record.At.Where});
  H.edit(*M.Now, Token);
  Lives.acquire(Token, Size, I);
  if (!Host.isKnown())
    noteStray(Stray::OfAnything);
  for (const Target &T : Host.Targets) {
    Known[T.Object].MayBeRegistered = true;
    Record.HasHugePages |= OnHugePages.contains(T.Object);
    EverRegistered.insert(T.Object);
    Unused.insert(T.Object);
    Subjects.add({T.Object, &Record});
    if (H[T.Object].Is == Object::Kind::Symbolic)
      noteStray(T.Base->has(IsImprecise) ? Stray::OfAnything : Stray::OfRegion);
    touch(T.Object);
    // A second registration of one object is that of another part of it.
    Value Earlier = M.path().refine(state().Registered.get(T.Object));
    bool IsSole = Host.only() && (!Earlier || Earlier == A.Zero);
    editState().Registered.set(
        T.Object, IsSole ? H[Token].Base
                         : A.select(A.unknown(IsImprecise, Range::boolean()),
                                    H[Token].Base, A.unknown()));
  }
}

void Registrations::doubtAll() {
  if (!state().MayHaveEnded)
    editState().MayHaveEnded = true;
  A.Effort += EverRegistered.size();
  for (ObjectId Id : EverRegistered)
    if (Value Token = state().Registered.get(Id);
        Token && !Token->atom(Atom::Kind::Unknown))
      editState().Registered.set(Id, A.unknown());
}

void Registrations::on(const event::Unregister &E) {
  const Pointee &Host = E.Host;
  if (E.Pointer->has(IsImprecise) &&
      (Host.MayBeOther || any_of(Host.Targets, [&](const Target &T) {
         return H[T.Object].Is == Object::Kind::Symbolic;
       })))
    doubtAll();
  for (const Target &T : Host.Targets) {
    Known[T.Object].MayBeUnregistered = true;
    Pointee Tokens = tokensOf(T.Object);
    for (const Target &Undone : Tokens.Targets)
      Lives.end(Undone.Object, Calls.call(E.At));
    // The other objects that this one stands for may still be registered.
    bool IsSole = Host.only() && Tokens.only() && T.Base == H[T.Object].Base;
    editState().Registered.set(T.Object, IsSole ? nullptr : A.unknown());
  }
}

void Registrations::on(const event::Allocate &E) {
  if (!E.At.has(ir::Writes) && Known[E.Object].Lives == Residence::Pageable)
    editState().Untouched.set(E.Object, A.One);
}

void Registrations::on(const event::Resize &E) {
  if (E.At.has(ir::Writes))
    touch(E.Data.Object);
}

void Registrations::on(const event::Release &E) {
  if (E.At.Memory == Allocator::Container && E.Record.Registered &&
      E.Record.At.Where)
    Abandoned.add({E.Record, E.Freed.only()->Object, Copies});
}

void Registrations::on(const event::Access &E) {
  touch(E.Bytes.Object);
  if (!Unused.erase(E.Bytes.Object))
    return;
  auto Latest = reverse(Subjects);
  auto Subject = std::ranges::find(Latest, E.Bytes.Object,
                                   &std::pair<ObjectId, Registration *>::first);
  if (Subject != Latest.end() && E.At && E.Bytes.Guard == A.One &&
      (E.Flags & ir::Writes) && !M.Threads.empty())
    NextUses.add({Subject->second, M.site(*E.At)});
}

void Registrations::on(const event::Transfer &E) {
  ++Copies;
  for (const Pointee *Side : {&E.To.At, &E.From.At})
    for (const Target &T : Side->Targets) {
      bool MayRepeat = !Side->only() || E.Record.Captured ||
                       T.Base != H[T.Object].Base || !M.Threads.empty();
      if (Known[T.Object].Memory == Allocator::Pinned)
        Lives.noteTransfer(T.Object, E.Record, MayRepeat);
      for (const Target &Token : tokensOf(T.Object).Targets)
        Lives.noteTransfer(Token.Object, E.Record, MayRepeat);
    }
}

void Registrations::on(const event::Launch &E) {
  for (const Target &T : E.HostMemory)
    for (const Target &Token : tokensOf(T.Object).Targets)
      Lives.noteSharing(Token.Object);
}

void Registrations::on(const event::Mark &E) {
  if (E.At.Marks == ir::Mark::HugePages)
    for (const Target &T : M.resolve(E.Operand).Targets)
      OnHugePages.insert(T.Object);
}

void Registrations::on(const event::Escape &E) {
  ObjectId Id = E.Reached.Object;
  // The pointers in a symbolic region are not all known yet.
  bool Registers = has(E.Uses, Use::Registers);
  if (Registers && E.IsArgument && H[Id].Is == Object::Kind::Symbolic)
    noteStray(Stray::OfRegion);
  if (H[Id].IsOpaque)
    return;
  if (has(E.Uses, Use::Keeps | Use::Lends) || E.Call.HasBody)
    for (const Target &Token : tokensOf(Id).Targets)
      Lives.noteSharing(Token.Object);
  if (Registers) {
    Known[Id].MayBeRegistered = Known[Id].MayBeUnregistered = true;
    editState().Registered.set(Id, A.unknown());
  }
}

void Registrations::on(const event::UnknownCall &E) {
  // A callback may have been given its buffers earlier.
  if (E.IsCallback && E.Does.objectsOf(Use::Registers))
    noteStray(Stray::OfAnything);
  else if (has(E.Does.useOf(reachOf(GlobalRoot, Depth::Beyond)),
               Use::Registers))
    noteStray(Stray::OfRegion);
  if (E.Does.may(Effect::Unregisters) ||
      (E.IsCallback && E.Does.objectsOf(Use::Registers)))
    doubtAll();
}

void Registrations::on(const event::Forget &E) {
  for (ObjectId Id : E.Objects)
    if (stateIn(E.In).Registered.get(Id))
      editStateIn(E.In).Registered.set(Id, nullptr);
}

void Registrations::on(const event::Finish &E) {
  for (const NextUse &Use : NextUses)
    Use.Record->ParallelFill = Use.ParallelFill;
  E.Out.Found.Registrations = Records.take();
  // Implicit destructors run on every error path, and at the end of the
  // program. So one counts only where a copy may follow, and no path
  // unregisters.
  for (const AbandonedVector &V : Abandoned)
    if (!Known[V.Object].MayBeUnregistered &&
        (!M.startsAtMain() || Copies > V.Copies))
      E.Out.Found.Releases.push_back(V.Record);
}

} // namespace xfer::analysis
