// The objects whose destructors are due, and the scopes that end them.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_CLEANUPSTACK_H
#define XFER_CHECKS_ANALYSIS_LOWER_CLEANUPSTACK_H

#include "checks/analysis/lower/ObjectLowering.h"

namespace xfer::lower {

class CleanupStack {
public:
  explicit CleanupStack(ObjectLowering &Objects) : Objects(Objects) {}

  size_t depth() const { return Due.size(); }

  /// Has \p Object destroyed at the end of the current scope.
  void push(Located Object) {
    if (Object.Type.isDestructedType())
      Due.push_back({Object});
  }
  /// Has \p Function called there with the object's address.
  void pushCall(Located Object, const clang::FunctionDecl &Function) {
    Due.push_back({Object, &Function});
  }
  /// Has a finished base or member destroyed if its constructor throws.
  void pushPart(Located Object) { Due.push_back({Object, nullptr, true}); }

  /// Holds a temporary whose lifetime a declaration extends, until that
  /// declaration is complete and takes it.
  void pushExtended(Located Temporary) { Extended.push_back(Temporary); }
  llvm::SmallVector<Located> takeExtended() {
    return std::exchange(Extended, {});
  }

  /// Emits the destructors of the objects above \p Depth, newest first, for a
  /// jump out of their scopes. They stay due on other paths.
  void unwind(size_t Depth) {
    for (size_t Index = Due.size(); Index > Depth; --Index)
      if (!Due[Index - 1].OnlyOnThrow)
        run(Due[Index - 1]);
  }
  /// The same for an exception, which has already left those above \p From.
  void unwindForThrow(size_t From, size_t Depth) {
    for (size_t Index = From; Index > Depth; --Index)
      run(Due[Index - 1]);
  }

  /// Ends the lives of the objects above \p Depth.
  void popTo(size_t Depth) {
    unwind(Depth);
    Due.truncate(Depth);
  }

  /// Lowers \p Body, and then destroys the objects that it pushed.
  void scope(Builder::Code Body) {
    size_t Depth = depth();
    Body();
    popTo(Depth);
  }

private:
  struct Cleanup {
    Located Object;
    /// Null for the destructor.
    const clang::FunctionDecl *Function = nullptr;
    bool OnlyOnThrow = false;
  };

  void run(Cleanup Entry) {
    if (Entry.Function)
      Objects.cleanUp(Entry.Object, *Entry.Function);
    else
      Objects.destroy(Entry.Object);
  }

  ObjectLowering &Objects;
  llvm::SmallVector<Cleanup> Due;
  llvm::SmallVector<Located> Extended;
};

} // namespace xfer::lower

#endif
