// Sites as bytes.

#include "checks/analysis/starts/Codec.h"

using namespace llvm;

namespace xfer::analysis {

SpanIndex::Spans &SpanIndex::of(const Entity &Owner) {
  auto [Entry, IsNew] = Known.try_emplace(&Owner);
  if (IsNew)
    Entry->second.ByIndex = spansOf(Owner);
  return Entry->second;
}

unsigned SpanIndex::indexOf(const Entity &Owner, ir::SpanId Span) {
  Spans &Own = of(Owner);
  if (Own.Indices.empty())
    for (auto [Index, Each] : enumerate(Own.ByIndex))
      Own.Indices[Each] = Index;
  return Own.Indices.at(Span);
}

ir::SpanId SpanIndex::spanAt(const Entity &Owner, unsigned Index) {
  return ArrayRef(of(Owner).ByIndex)[Index];
}

bool RecordWriter::isNew(Out &Bytes, const void *Target) {
  if (!Target) {
    Bytes(size_t(0));
    return false;
  }
  auto [Known, IsNew] = Numbers.try_emplace(Target, Numbers.size() + 2);
  Bytes(IsNew ? size_t(1) : Known->second);
  return IsNew;
}

void RecordWriter::write(Out &Bytes, const Site *Where) {
  if (!isNew(Bytes, Where))
    return;
  bool IsOutermost =
      !Where->Caller && Own && Own->owns(*Where) && Where->Owner->isFunction();
  Bytes(std::tuple(
      Where->Caller, Code.identityOf(Where->Owner - Code.Entities.data()),
      Spans.indexOf(*Where->Owner, Where->Span), Where->InMacro, IsOutermost));
}

void RecordReader::read(In &Bytes, const Site *&Where) {
  std::optional<size_t> Number = readNew(Bytes, Where);
  if (!Number)
    return;
  std::tuple<const Site *, Identity, unsigned, bool, bool> Parts;
  Bytes(Parts);
  auto [Above, Name, Index, InMacro, IsOutermost] = Parts;
  assert(Code.find(Name) && "the site is not in this program");
  const Entity &Owner = Code.Entities[Code.find(Name)];
  Targets[*Number] = Where =
      Store.Sites.intern({IsOutermost ? Caller : Above, &Owner,
                          Spans.spanAt(Owner, Index), InMacro});
}

} // namespace xfer::analysis
