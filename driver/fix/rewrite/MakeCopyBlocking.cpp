// Turns an async copy into a blocking one.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace xfer::rewrite {

Expected<driver::Fix> makeCopyBlocking(const RewriteJob &Job) {
  auto [Request, Known, Code, Subject, Text] = Job;
  const auto &Copy = cast<CallExpr>(Subject);
  Extent Name = Text.extent(*Copy.getCallee());
  std::string Async = libraryCallee(Copy), Written = Text.text(Name);
  const ir::Api *Row = ir::findApi(Async);
  StringRef Blocking = Row && Row->has(ir::Trait::Async) ? Row->Twin : "";
  if (Blocking.empty() || !Written.ends_with(Async))
    return refuse("this copy has no blocking form");
  if (Code.isHidden(Blocking, Copy))
    return refuse("'" + Blocking + "' means something else there");

  Text.replace({unsigned(Name.End - Async.size()), Name.End}, Blocking);
  ArrayRef<const Expr *> Arguments(Copy.getArgs(), Copy.getNumArgs());
  if (const Expr *Stream = Arguments.back(); !isa<CXXDefaultArgExpr>(Stream)) {
    if (Stream->HasSideEffects(Code.Context))
      return refuse("naming the stream has a side effect");
    Text.replace({Text.extent(*Arguments.drop_back().back()).End,
                  Text.extent(*Stream).End},
                 "");
  }
  return Text.finish("use the blocking " + Blocking, Editor::Safety::Safe);
}

} // namespace xfer::rewrite
