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

/// Whether \p Inner is reached through \p Call. All is reached through none.
inline bool isUnder(const Site *Inner, const Site *Call) {
  for (; Inner; Inner = Inner->Caller)
    if (Inner->Caller == Call)
      return true;
  return false;
}

/// The site in the function where the analysis started that leads to \p Inner.
inline const Site *outermost(const Site *Inner) {
  while (Inner->Caller)
    Inner = Inner->Caller;
  return Inner;
}

/// The site in the function of \p Peer through which \p Inner is reached, or
/// the outermost caller of \p Inner if it is not reached from there.
inline const Site *statementBeside(const Site *Inner, const Site *Peer) {
  while (Inner->Caller && !isUnder(Peer, Inner->Caller))
    Inner = Inner->Caller;
  return Inner;
}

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
