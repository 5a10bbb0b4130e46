// Buffers what a start records. A pass over a loop's body rests on a guess, so
// its records are committed if the guess holds, and dropped if it does not.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_JOURNAL_H
#define XFER_CHECKS_ANALYSIS_ENGINE_JOURNAL_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <deque>

namespace xfer::analysis {

class Journal {
public:
  /// What becomes of a log's records from a look ahead, which runs iterations
  /// exactly that a later pass stands for again.
  enum class Lookahead : uint8_t { Dropped, Kept };

  /// Passes nest. Each ends with `commit` or `drop`.
  void beginPass() {
    for (Buffer *Each : Buffers)
      Each->PassStarts.push_back(Each->size());
  }
  /// The records become those of the pass around it.
  void commit() {
    for (Buffer *Each : Buffers)
      Each->PassStarts.pop_back();
  }
  void drop() {
    for (Buffer *Each : Buffers)
      Each->truncate(Each->PassStarts.pop_back_val());
  }
  void endLookahead() {
    for (Buffer *Each : Buffers)
      if (size_t Start = Each->PassStarts.pop_back_val();
          Each->Ahead == Lookahead::Dropped)
        Each->truncate(Start);
  }

private:
  template <typename T> friend class Log;

  struct Buffer {
    virtual ~Buffer() = default;
    virtual size_t size() const = 0;
    virtual void truncate(size_t Size) = 0;

    llvm::SmallVector<size_t> PassStarts;
    Lookahead Ahead;
  };

  llvm::SmallVector<Buffer *, 16> Buffers;
};

/// The records of one kind. They do not move, so later ones may point to them.
template <typename T> class Log final : Journal::Buffer {
public:
  explicit Log(Journal &Owner,
               Journal::Lookahead Rule = Journal::Lookahead::Dropped) {
    Ahead = Rule;
    Owner.Buffers.push_back(this);
  }
  Log(const Log &) = delete;

  T &add(T Record) { return Records.emplace_back(std::move(Record)); }
  size_t size() const override { return Records.size(); }
  T &operator[](size_t Index) { return Records[Index]; }
  T &back() { return Records.back(); }
  auto begin() { return Records.begin(); }
  auto end() { return Records.end(); }
  /// Those since the innermost open pass began.
  auto ofPass() { return llvm::drop_begin(Records, passStart()); }
  size_t passStart() const {
    return PassStarts.empty() ? 0 : PassStarts.back();
  }

  std::deque<T> take() {
    assert(PassStarts.empty() && "a pass is still open");
    return std::move(Records);
  }

private:
  void truncate(size_t Size) override {
    Records.erase(Records.begin() + Size, Records.end());
  }

  std::deque<T> Records;
};

} // namespace xfer::analysis

#endif
