// Reads the calling thread's stack, and knows one again without unwinding it.

#ifndef XFER_VERIFY_TRACE_STACKS_H
#define XFER_VERIFY_TRACE_STACKS_H

#include "runtime-verify/trace/Recording.h"
#include <unordered_map>
#include <vector>

namespace xfer {

/// The return addresses above some frame, and where on the stack each lies.
class Stack {
public:
  /// \p Base is the address of a frame of the calling thread.
  explicit Stack(const void *Base);

  const std::vector<void *> &returns() const { return Returns; }
  bool canBeRecognised() const { return Slots.size() == Returns.size(); }
  /// For a thread that has a frame at the same base. A return address fixes the
  /// size of its frame, and so where the next one lies.
  bool isCurrent() const;

private:
  std::vector<void *> Returns;
  std::vector<void *const *> Slots;
};

class StackCache {
public:
  /// The site of the current stack, if that is known for this function.
  Recording::Site *find(const void *Base, const void *Function);
  void add(const void *Base, const void *Function, Stack Calls,
           Recording::Site &Site);

private:
  struct Entry {
    const void *Function;
    Stack Calls;
    Recording::Site *Site;
  };
  std::unordered_map<const void *, std::vector<Entry>> ByBase;
  size_t Size = 0;
};

} // namespace xfer

#endif
