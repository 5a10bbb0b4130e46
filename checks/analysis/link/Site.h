// A place in the user's code, and the calls that led there.

#ifndef XFER_CHECKS_ANALYSIS_LINK_SITE_H
#define XFER_CHECKS_ANALYSIS_LINK_SITE_H

#include "checks/analysis/link/Program.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace xfer::analysis {

/// Equal call paths are one object.
struct Site {
  const Site *Caller;
  /// The function that holds it, or the global that it declares.
  const Entity *Owner;
  ir::SpanId Span;
  /// It lies in a macro, which `Caller` uses.
  bool InMacro;

  const ir::Module &unit() const { return *Owner->Home->Code; }
  Place place() const { return unit().place(Span); }
  /// Empty for the declaration of a global.
  llvm::StringRef function() const {
    return Owner->isFunction() ? Owner->name() : "";
  }
};

/// Owns the sites, which do not move.
class SiteTable {
public:
  /// Library code has no span, and stands at the call that led to it.
  const Site *intern(const Site &Wanted) {
    if (!Wanted.Span)
      return Wanted.Caller;
    const Site *&Known = Index[{Wanted.Caller, Wanted.Owner, Wanted.Span}];
    return Known ? Known : Known = &Sites.emplace_back(Wanted);
  }

  bool owns(const Site &Which) const {
    return Index.lookup({Which.Caller, Which.Owner, Which.Span}) == &Which;
  }

private:
  std::deque<Site> Sites;
  llvm::DenseMap<std::tuple<const Site *, const Entity *, ir::SpanId>,
                 const Site *>
      Index;
};

} // namespace xfer::analysis

#endif
