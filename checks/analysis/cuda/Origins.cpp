// A symbolic region has the provenance that all stores to its field agree on.

#include "checks/analysis/cuda/Origins.h"

using namespace llvm;

namespace xfer::analysis {

Provenance &Origins::operator[](ObjectId Id) {
  if (Id >= Table.size())
    Table.resize(H.size());
  return Table[Id];
}

const Provenance &Origins::consult(ObjectId Id) {
  Provenance &Known = (*this)[Id];
  if (!H[Id].Key || !Completed.insert(Id).second)
    return Known;
  FieldInFile Source{H[Id].Key, H[Id].LoadedIn};
  Consulted.insert(Source);
  Provenance Agreed = Assumed.of(Source);
  // The stores tell more than the type of a container does.
  if (H[Id].Is == Object::Kind::Symbolic && Agreed.Published &&
      (Agreed.Lives != Residence::Unknown || !Known.Exists))
    Known = Known.uses();
  else
    Agreed = Agreed.uses();
  learn(Id, Agreed);
  return Known;
}

/// Distinct parameters are distinct objects, so none of them is imprecise.
void Origins::bind(const Context &Given) {
  for (auto [Index, IsAddress] : enumerate(M.body(M.Start).Body->Parameters)) {
    Argument Known = Index < Given.size() ? Given[Index] : Argument();
    M.Arguments.push_back(Known.Number ? A.number(*Known.Number)
                                       : A.unknown(IsAddress ? IsPointer : 0));
    if (Known.Memory)
      for (const Target &T : H.resolve(M.Blank, M.Arguments.back()).Targets)
        learn(T.Object, *Known.Memory);
  }
}

Ignorance Origins::ignoranceOf(ObjectId Id) {
  const Object &Region = H[Id];
  auto Giver = partition_point(UnseenCalls, [&](const UnseenCall &Call) {
    return Call.Ended < Region.Base->Birth;
  });
  if (Giver != UnseenCalls.end() && Giver->Began < Region.Base->Birth &&
      !(Region.Key && Region.Base->atom(Atom::Kind::Initial)))
    return {Ignorance::Kind::UnseenFunction, Giver->Name};
  if (Region.Key)
    return {Ignorance::Kind::Field, M.Code.nameOf(Region.Key)};
  if (!Region.Base->has(IsImprecise))
    return {Ignorance::Kind::Parameter, M.entity(M.Start).name()};
  return {};
}

void Origins::learn(ObjectId Id, const Provenance &More) {
  Provenance &Known = (*this)[Id];
  Known.join(More);
  H[Id].IsOpaque = Known.Lives == Residence::Device;
}

Amount Origins::amount(Value Count, const Pointee &Within) {
  Range Bounds = M.path().range(Count);
  Amount Result;
  if (Bounds.High < Range::Max)
    Result.AtMost = std::max<int64_t>(Bounds.High, 0);
  if (Bounds.single() >= 0)
    Result.Exactly = Bounds.Low;
  if (Result.Exactly || !Within.isKnown())
    return Result;

  uint64_t Largest = 0;
  for (const Target &T : Within.Targets) {
    Value Size = H.view(*M.Now, T.Object).Size;
    std::optional<uint64_t> Most = Size ? amount(H.forInstance(Size, T)).AtMost
                                        : consult(T.Object).MostBytes;
    if (!Most)
      return Result;
    Largest = std::max(Largest, *Most);
  }
  Result.AtMost = std::min(Largest, Result.AtMost.value_or(Largest));
  return Result;
}

bool Origins::areDistinct(const Target &First, const Target &Second,
                          Doubt Reading) {
  auto IsSeen = [&](const Target &T) {
    return H[T.Object].Is != Object::Kind::Symbolic;
  };
  if (First.Base == Second.Base)
    return false;
  if (Reading == Doubt::MeansDifferent &&
      (IsSeen(First) || !First.Base->has(IsImprecise)) &&
      (IsSeen(Second) || !Second.Base->has(IsImprecise)))
    return true;
  const Provenance &One = consult(First.Object), &Two = consult(Second.Object);
  if (First.Object == Second.Object)
    return M.path().isFalse(A.equal(H.cellOffset(First), H.cellOffset(Second)));
  // Only what a loop made can stand for another object from the same place.
  if (IsSeen(First) && IsSeen(Second) && First.Base->atom()->Operands.empty() &&
      Second.Base->atom()->Operands.empty())
    return true;
  return One.SoleOrigin && Two.SoleOrigin && One.Origin != Two.Origin &&
         IsSeen(First) == IsSeen(Second);
}

Relation Origins::relate(Value X, Value Y, Doubt Reading) {
  if (X == Y)
    return Relation::Same;
  if (X->number() && Y->number())
    return Relation::Different;
  if (X->number())
    std::swap(X, Y);
  Pointee Left = M.resolve(X), Right = M.resolve(Y);
  if (Left.MayBeOther || Right.MayBeOther ||
      (Left.MayBeNull && Right.MayBeNull))
    return Relation::Unclear;
  bool AllDiffer = all_of(Left.Targets, [&](const Target &First) {
    if (Y->number())
      return consult(First.Object).Memory != Allocator::Unknown;
    return all_of(Right.Targets, [&](const Target &Second) {
      return areDistinct(First, Second, Reading);
    });
  });
  return AllDiffer ? Relation::Different : Relation::Unclear;
}

void Origins::describe(const Pointee &Data, Allocator Memory,
                       std::string_view Name, bool MayBeRegistered) {
  for (const Target &T : Data.Targets) {
    Provenance &Known = (*this)[T.Object];
    if (H[T.Object].Is != Object::Kind::Symbolic ||
        Known.Lives != Residence::Unknown)
      continue;
    Known.Exists = true;
    Known.Lives = residenceOf(Memory);
    Known.Memory = Memory;
    Known.Origin = nullptr;
    Known.Name = Name;
    Known.MayBeRegistered |= MayBeRegistered;
    H[T.Object].IsOpaque = Known.Lives == Residence::Device;
  }
}

void Origins::on(const event::Declare &E) {
  const Object &Variable = H[E.Object];
  Allocator Memory = E.Global ? E.Global->Memory : Allocator::Stack;
  Provenance Own{.Exists = true,
                 .Lives = residenceOf(Memory),
                 .Memory = Memory,
                 .Origin = Variable.Origin,
                 .Name = Variable.Name};
  if (Variable.DeclaredSize)
    Own.MostBytes = Variable.DeclaredSize;
  learn(E.Object, Own);
}

void Origins::on(const event::Allocate &E) {
  learn(E.Object, {.Exists = true,
                   .Lives = residenceOf(E.Memory),
                   .Memory = E.Memory,
                   .Origin = H[E.Object].Origin,
                   .Name = H[E.Object].Name,
                   .SoleOrigin = true,
                   .MostBytes = amount(E.Size).AtMost});
}

void Origins::on(const event::Release &E) {
  for (const Target &T : E.Freed.Targets)
    if (H[T.Object].Key)
      FieldReleases.insert({E.Record.At.Where, H[T.Object].Key});
}

void Origins::on(const event::Resize &E) {
  ObjectId Id = E.Data.Object;
  Provenance &Known = (*this)[Id];
  // An empty container gets its memory here, not where it was made.
  if (H.view(*M.Now, Id).Size == A.Zero)
    H[Id].Origin = Known.Origin = M.site(E.At);
  Provenance Grown{.Exists = true,
                   .Lives = Residence::Pageable,
                   .Memory = Allocator::Container,
                   .Origin = M.site(E.At),
                   .Name = Known.Name,
                   .MostBytes = amount(E.Size).AtMost};
  if (H[Id].Is == Object::Kind::Heap)
    learn(Id, Grown);
  else if (H[Id].Key)
    Observed.addStore({H[Id].Key, M.file()}, Grown);
}

void Origins::on(const event::Access &E) {
  if (E.usesValues())
    (*this)[E.Bytes.Object].MayBeUsedByHost = true;
}

void Origins::on(const event::StoreField &E) {
  FieldInFile Where{E.Key, M.file()};
  if (!E.Stored.Targets.empty() && E.In != Holder::Local)
    Observed.add(E.Key, {.Published = true});
  // A struct that carries a buffer through one call may carry any other.
  if (!E.Stored.Targets.empty() && E.In == Holder::Lasting)
    Observed.addLocally(Where, {.Published = true});
  if (E.Stored.MayBeOther)
    Observed.addStore(Where, Provenance::unknown());
  for (const Target &T : E.Stored.Targets)
    FieldStores.insert({Where, T.Object});
}

void Origins::on(const event::Escape &E) {
  if (has(E.Uses, Use::Inspects))
    noteInspection(E.Reached.Object);
}

void Origins::on(const event::UnknownCall &E) {
  if (E.Callee && !E.HasBody && !E.IsCallback)
    UnseenCalls.push_back({E.Began, A.now(), E.Callee->name()});
}

/// Whether some path ends with the object in that field.
bool Origins::isStillIn(FieldKey Key, ObjectId Id) {
  bool Found = false;
  if (M.Now)
    M.Now->Objects.forEach([&](ObjectId, const Contents &Bytes) {
      for (const Cell &C : Bytes.Cells)
        if (C.Key == Key)
          for (const Target &T : M.resolve(C.Content).Targets)
            Found |= T.Object == Id;
    });
  return Found;
}

void Origins::publish(Outcome &Out,
                      function_ref<const Site *(ObjectId)> RegistrationOf) {
  for (ObjectId Id = 0; Id < H.size(); ++Id) {
    Provenance &Known = (*this)[Id];
    Known.MayBeUsedByHost |= H[Id].Escaped;
    if (H[Id].Key && Known.uses() != Provenance())
      Observed.add(H[Id].Key, Known.uses());
  }
  auto IsBorrowed = [&](ObjectId Id) {
    return !(*this)[Id].Exists && M.Code.Calls.callersOf(M.Start).empty() &&
           is_contained(M.Arguments, H[Id].Base);
  };
  DenseSet<FieldKey> Borrowing;
  for (auto [Where, Id] : FieldStores)
    if (IsBorrowed(Id))
      Borrowing.insert(Where.first);

  DenseMap<ObjectId, FieldKey> FirstField;
  for (auto [Where, Id] : FieldStores) {
    FieldKey Key = Where.first;
    Provenance &Known = (*this)[Id];
    Observed.addAlias(FirstField.try_emplace(Id, Key).first->second, Key);
    if (M.Now)
      Known.Registration = RegistrationOf(Id);
    Observed.add(Key, Known.uses());
    Provenance Stored = Known;
    Stored.IsRegrown = FieldReleases.contains({H[Id].Origin, Key});
    if (H[Id].Is == Object::Kind::Symbolic && H[Id].Key) {
      Observed.addFlow(H[Id].Key, Key);
      if (H[Id].Key != Key)
        Observed.addLocally(Where, Provenance::unknown());
    } else if (IsBorrowed(Id)) {
      Observed.addStore(Where, {.MayBeBorrowed = true});
    } else {
      bool IsReplaced = Borrowing.contains(Key) && !isStillIn(Key, Id);
      Observed.addStore(
          Where, Known.Exists && !IsReplaced ? Stored : Provenance::unknown());
    }
  }
  Out.Fields = std::move(Observed);
  Out.Consulted = Consulted.takeVector();
}

} // namespace xfer::analysis
