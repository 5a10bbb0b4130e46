// A place in the user's code, and the calls that led there.

#ifndef XFER_CHECKS_ANALYSIS_LINK_SITE_H
#define XFER_CHECKS_ANALYSIS_LINK_SITE_H

#include "checks/analysis/ir/Module.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace xfer::analysis {

/// Equal call paths are one object.
struct Site {
  const Site *Caller;
  const ir::Module *Unit;
  ir::SpanId Span;
  ir::StringId Function;
  /// It lies in a macro, which `Caller` uses.
  bool InMacro;

  Place place() const { return Unit->place(Span); }
  const std::string &function() const { return Unit->Strings[Function]; }
};

/// Owns the sites, which do not move.
class SiteTable {
public:
  /// Library code has no span, and stands at the call that led to it.
  const Site *intern(const Site &Wanted) {
    if (!Wanted.Span)
      return Wanted.Caller;
    const Site *&Known = Index[{Wanted.Caller, Wanted.Unit, Wanted.Span}];
    return Known ? Known : Known = &Sites.emplace_back(Wanted);
  }

private:
  std::deque<Site> Sites;
  llvm::DenseMap<std::tuple<const Site *, const ir::Module *, ir::SpanId>,
                 const Site *>
      Index;
};

} // namespace xfer::analysis

#endif
