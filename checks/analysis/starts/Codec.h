// Records as bytes that hold no line number, so that they stay valid when lines
// move. A site is its function's identity and an index into `spansOf` that.

#ifndef XFER_CHECKS_ANALYSIS_STARTS_CODEC_H
#define XFER_CHECKS_ANALYSIS_STARTS_CODEC_H

#include "checks/analysis/cuda/Facts.h"
#include "checks/analysis/ir/Encoding.h"

namespace xfer::analysis {

/// Remembers `spansOf` each entity that it is asked about.
class SpanIndex {
public:
  unsigned indexOf(const Entity &Owner, ir::SpanId Span);
  ir::SpanId spanAt(const Entity &Owner, unsigned Index);

private:
  struct Spans {
    std::vector<ir::SpanId> ByIndex;
    llvm::DenseMap<ir::SpanId, unsigned> Indices;
  };
  Spans &of(const Entity &Owner);

  llvm::DenseMap<const Entity *, Spans> Known;
};

/// A pointer is written as 0 for null, as 1 and its target when that is first
/// met, and afterwards as its number.
class RecordWriter {
public:
  using Out = encoding::Writer<RecordWriter>;

  /// The sites of \p Own are those of the start, and the reader may put them
  /// under a call.
  RecordWriter(const Program &Code, SpanIndex &Spans,
               const SiteTable *Own = nullptr)
      : Code(Code), Spans(Spans), Own(Own) {}

  template <typename T> std::string encode(const T &Value) {
    Numbers.clear();
    Out Bytes(/*Version=*/0, this);
    Bytes(Value);
    return Bytes.take().substr(encoding::VersionBytes);
  }

  void write(Out &Bytes, const Site *Where);
  void write(Out &, const ProgramFacts *) {}
  template <typename T> void write(Out &Bytes, const T *Record) {
    if (isNew(Bytes, Record))
      Bytes(*Record);
  }

private:
  bool isNew(Out &Bytes, const void *Target);

  const Program &Code;
  SpanIndex &Spans;
  const SiteTable *Own;
  llvm::DenseMap<const void *, size_t> Numbers;
};

/// The bytes must come from a start whose inputs still hold, and outlive what
/// is read from them.
class RecordReader {
public:
  using In = encoding::Reader<RecordReader>;

  RecordReader(const Program &Code, SpanIndex &Spans, Storage &Store,
               const ProgramFacts &Whole)
      : Code(Code), Spans(Spans), Store(Store), Whole(Whole) {}

  /// The start's own sites are put under the call \p Root, which may be null.
  template <typename T>
  T decode(llvm::StringRef Bytes, const Site *Root = nullptr) {
    Targets.clear();
    Caller = Root;
    T Value{};
    In Read(Bytes, this);
    Read(Value);
    assert(Read.isComplete() && "the records are not what was written");
    return Value;
  }

  void read(In &Bytes, const Site *&Where);
  void read(In &, const ProgramFacts *&Facts) { Facts = &Whole; }
  void read(In &Bytes, const Loop *&Record) {
    read(Bytes, Record, Store.Loops);
  }
  void read(In &Bytes, const Copy *&Record) {
    read(Bytes, Record, Store.Copies);
  }

private:
  /// Gives the number of a new target, or else sets \p Pointer.
  template <typename T>
  std::optional<size_t> readNew(In &Bytes, const T *&Pointer) {
    size_t Number = 0;
    Bytes(Number);
    if (Number != 1) {
      Pointer = Number ? static_cast<const T *>(Targets[Number - 2]) : nullptr;
      return std::nullopt;
    }
    Targets.emplace_back();
    return Targets.size() - 1;
  }
  template <typename T>
  void read(In &Bytes, const T *&Record, std::deque<T> &Home) {
    if (std::optional<size_t> Number = readNew(Bytes, Record)) {
      T &New = Home.emplace_back();
      Targets[*Number] = Record = &New;
      Bytes(New);
    }
  }

  const Program &Code;
  SpanIndex &Spans;
  Storage &Store;
  const ProgramFacts &Whole;
  const Site *Caller = nullptr;
  std::vector<const void *> Targets;
};

} // namespace xfer::analysis

#endif
