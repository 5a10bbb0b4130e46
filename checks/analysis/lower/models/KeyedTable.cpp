// An element that is erased keeps its bytes. That can only add to the values
// that a later read may give.

#include "checks/analysis/lower/models/KeyedTable.h"
#include "checks/analysis/lower/Callbacks.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/models/Text.h"

using namespace clang;

namespace xfer::lower {

/// The last template argument is the allocator, whose own first is
/// `value_type`.
static QualType elementOf(QualType Class) {
  return templateArgument(typeArguments(Class).back(), 0);
}

bool KeyedTable::suits(const ModelRegistry &Models, QualType Class) {
  if (!llvm::is_contained({"map", "set", "unordered_map", "unordered_set"},
                          nameOf(Class)))
    return false;
  // By the user's own comparison, keys that differ may be equivalent.
  SmallVector<QualType> Parameters = typeArguments(Class);
  if (Parameters.size() < 3 ||
      className(Parameters.back()) != "std::allocator" ||
      !llvm::is_contained({"std::equal_to", "std::greater", "std::less"},
                          className(Parameters.end()[-2])))
    return false;
  QualType Key = Parameters.front(), Element = elementOf(Class);
  return (isTracked(Key) || hasDigest(Models, Key)) &&
         (!Element->isRecordType() || hasLayout(Element->getAsRecordDecl())) &&
         !Models.isPlainData(Element);
}

KeyedTable::KeyedTable(FunctionLowering &F, Located Object)
    : F(F), B(F.B), Self(Object), Element(elementOf(Object.Type)),
      KeyType(templateArgument(Object.Type, 0)) {
  if (nameOf(Object.Type).ends_with("map"))
    Mapped = templateArgument(Object.Type, 1);
}

void KeyedTable::create() {
  auto Allocate = [&](uint16_t Flags) {
    return F.Memory.allocate(Allocator::Container, Operand::unknown(), Flags,
                             className(Self.Type));
  };
  B.store(word(Elements), Allocate(ir::Writes), ir::Pointer);
  B.store(word(EndIndex), Operand::unknown());
  B.store(word(Length), constant(0));
  B.store(word(NewestIndex), constant(0));
  B.store(word(Presence), Allocate(ir::Writes | ir::Zeroes));
}

bool KeyedTable::needsDestruction() const {
  return F.Objects.needsDestruction(Mapped);
}

void KeyedTable::destroyElements() {
  if (!needsDestruction())
    return;
  Operand Count = B.load(word(Length));
  if (F.Models.modelOf(Mapped)) {
    Operand First = begin();
    return B.repeat(Count, [&](Operand Index) {
      F.Objects.destroy(mapped(F.Memory.element(First, Index, Element)));
    });
  }
  // Iteration keeps an element's pointers, but may lose a flag that says
  // whether it owns them. So the user's destructor is followed only for a lone
  // element.
  Operand Newest = B.load(word(NewestIndex));
  Operand IsAlone =
      B.compute(Op::Select, {B.compute(Op::Eq, {Count, constant(1)}),
                             isPresent(Newest), constant(0)});
  B.when(
      IsAlone, [&] { F.Objects.destroy(mapped(at(Newest))); },
      [&] { B.when(Count, [&] { forget({}); }); });
}

void KeyedTable::forget(std::vector<Operand> Given) {
  Given.push_back(Self.Address);
  Given.back().Extent = Words * Builder::WordSize;
  Callbacks Held(F, *Self.Type->getAsCXXRecordDecl());
  Held.addObject(Element, /*MayChange=*/true);
  Held.appendTo(Given);
  F.Calls.emitCall(F.Unit.libraryCode(ir::Behavior::Reorders), std::move(Given),
                   F.Context.VoidTy, Operand::none());
}

bool KeyedTable::mayBeAddress() const {
  return isTracked(KeyType) && sizeOf(F.Context, KeyType) == Builder::WordSize;
}

static const StringLiteral *literalIn(const Expr &Key) {
  return dyn_cast<StringLiteral>(Key.IgnoreUnlessSpelledInSource());
}

static bool isTemporary(const Expr &Key) {
  return Key.IgnoreImplicit()->isPRValue();
}

KeyedTable::Key KeyedTable::key(Located Value, const Expr *Spelling) {
  if (isTracked(KeyType) && isTracked(Value.Type)) {
    // An address equals no number, so as an index it would hide its element
    // from iteration. Any one-to-one function of it is a plain number.
    Operand Number = F.Memory.load(Value);
    return {Value, mayBeAddress() ? B.compute(Op::Xor, {Number, constant(1)})
                                  : Number};
  }
  if (const StringLiteral *Text = Spelling ? literalIn(*Spelling) : nullptr)
    return {Value, digestOf(Text->getBytes())};
  if (hasDigest(F.Models, Value.Type) && (!Spelling || !isTemporary(*Spelling)))
    return {Value, B.load(digestWord(B, Value.Address))};
  // Each use of this key would seem to be another key, and add an element.
  forget({});
  return {Value, B.compute(Op::Unknown, {})};
}

Located KeyedTable::part(Located Pair, unsigned Index) {
  const FieldDecl &Field =
      **std::next(Pair.Type->getAsRecordDecl()->field_begin(), Index);
  Operand Address = F.Memory.field(Pair.Address, Field);
  if (Field.getType()->isReferenceType())
    return {B.load(Address, ir::Pointer),
            Field.getType().getNonReferenceType()};
  return {Address, Field.getType()};
}

Operand KeyedTable::size() { return B.load(word(Length), ir::Contended); }

Operand KeyedTable::at(Operand Index) {
  return F.Memory.element(B.load(word(Elements), ir::Pointer), Index, Element);
}

// The end stays where it is as elements come and go.
Operand KeyedTable::begin() {
  return at(B.compute(Op::Sub, {B.load(word(EndIndex)), size()}));
}

Operand KeyedTable::end() { return at(B.load(word(EndIndex))); }

Operand KeyedTable::flag(Operand Index) {
  return B.add(B.load(word(Presence), ir::Pointer),
               B.multiply(Index, constant(Builder::WordSize)));
}

Operand KeyedTable::isPresent(Operand Index) {
  return B.compute(Op::Ne, {B.load(flag(Index), ir::Contended), constant(0)});
}

Operand KeyedTable::contains(const Key &Sought) {
  Operand Present = isPresent(Sought.Index);
  if (!mayBeAddress() || !isTracked(Sought.Value.Type))
    return Present;
  Operand MayBeKnown = B.compute(Op::LookUp, {F.Memory.load(Sought.Value)});
  return isAddress(KeyType)
             ? B.compute(Op::Select, {Present, MayBeKnown, constant(0)})
             : Present;
}

Operand KeyedTable::find(const Key &Sought) {
  Operand Present = contains(Sought), Last = B.load(word(EndIndex));
  // No element is at the end.
  Operand IsLast = B.compute(Op::Eq, {Sought.Index, Last});
  B.when(IsLast, [&] { B.emit(Op::Stop, {}); });
  return at(B.compute(Op::Select, {Present, Sought.Index, Last}));
}

void KeyedTable::construct(Located Object, ArrayRef<Located> Values,
                           bool Moves) {
  const CXXRecordDecl *Class = Object.Type->getAsCXXRecordDecl();
  if (!Values.empty() || !hasLayout(Class) ||
      !Class->hasTrivialDefaultConstructor())
    return F.Objects.constructFrom(Object, Values, Moves);
  // Iteration can read a zero only if it was stored member by member.
  Located Zeroes{F.Memory.temporary(Object.Type), Object.Type};
  F.Memory.zero(Zeroes);
  F.Memory.copyBits(Object, Zeroes.Address);
}

Operand KeyedTable::insert(const Key &New, ArrayRef<Located> Values, bool Moves,
                           Builder::Code IfPresent) {
  Operand Present = isPresent(New.Index);
  auto Add = [&] {
    Located Entry{at(New.Index), Element};
    // Nothing that is tracked depends on the text of a key.
    if (isTracked(KeyType))
      F.Objects.constructFrom(isMap() ? part(Entry, 0) : Entry, New.Value);
    // An address that has not escaped is taken to be in no container.
    if (mayBeAddress() && isTracked(New.Value.Type)) {
      Operand Address = F.Memory.load(New.Value);
      Address.ReadOnly = true;
      B.emit(Op::Call, {F.Unit.libraryCode(), Address});
    }
    if (isMap())
      construct(mapped(Entry.Address), Values, Moves);
    B.store(word(NewestIndex), New.Index);
    B.store(word(Length), B.add(B.load(word(Length)), constant(1)), ir::Steps);
  };
  B.when(B.compute(Op::Eq, {Present, constant(0)}), Add, IfPresent);
  B.store(flag(New.Index), constant(1));
  return Present;
}

void KeyedTable::remove(Operand Entry) {
  if (isMap())
    F.Objects.destroy(mapped(Entry));
  B.store(word(Length), B.add(B.load(word(Length)), constant(-1)), ir::Steps);
}

Operand KeyedTable::erase(const Key &Old) {
  Operand Present = isPresent(Old.Index);
  B.when(Present, [&] { remove(at(Old.Index)); });
  B.store(flag(Old.Index), constant(0));
  return Present;
}

void KeyedTable::eraseAt(Operand Entry) {
  remove(Entry);
  Operand Offset = B.compute(Op::Sub, {Entry, at(constant(0))});
  B.store(flag(B.compute(Op::Div, {Offset, F.Memory.stride(Element)})),
          constant(0));
}

} // namespace xfer::lower
