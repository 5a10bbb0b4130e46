// Turns an async copy into a blocking one. That moves it to the default stream,
// so its old stream must synchronise with the default stream.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace xfer::rewrite {

static bool createsStream(const Stmt &S) {
  const ir::Api *Row = cudaCallee(S);
  return Row && Row->Does == ir::Effect::Allocate &&
         Row->Memory == Allocator::Stream;
}

static bool createsBlockingStream(const Syntax &Code, const Stmt *S) {
  const auto *Call = dyn_cast_if_present<CallExpr>(S);
  return Call && createsStream(*Call) &&
         (Call->getNumArgs() == 1 || Code.constant(*Call->getArg(1)) == 0);
}

/// Whether \p Stream is only ever null, or created without flags.
static bool isBlocking(const Syntax &Code, const Expr &Stream) {
  const ValueDecl *Holder = holderOf(Stream);
  if (!Holder || isa<ParmVarDecl>(Holder) ||
      Holder->getType()->isReferenceType() ||
      !(isLocal(*Holder) || Code.Sources.isInMainFile(Holder->getLocation())))
    return false;
  if (const auto *Variable = dyn_cast<VarDecl>(Holder);
      Variable && !Variable->hasDefinition())
    return false;
  auto IsHarmless = [&](const Expr *Use) {
    while (Use->getType()->isArrayType()) {
      const auto *Element = dyn_cast_if_present<ArraySubscriptExpr>(
          Code.parent(Code.withCasts(*Use)));
      if (!Element)
        return false;
      Use = Element;
    }
    const auto *Address = dyn_cast_if_present<UnaryOperator>(Code.parent(*Use));
    return Code.isRead(*Use) ||
           (Address &&
            createsBlockingStream(Code, Code.parent(Code.withCasts(*Address))));
  };
  // Streams behind a pointer are refused, since any code may have stored one.
  QualType Type = Code.Context.getBaseElementType(Holder->getType());
  return ASTContext::hasSameUnqualifiedType(Type, Stream.getType()) &&
         all_of(Code.uses(*Holder), IsHarmless) &&
         all_of(Code.initialValues(*Holder),
                [&](const Expr *Value) { return Code.isNull(*Value); });
}

/// Each device has a default stream of its own.
static bool usesOneDevice(const Syntax &Code) {
  auto Choices = filter_to_vector(Code.calls(), [](const CallExpr *Call) {
    return changesDevice(*Call) && !calleeHas(*Call, ir::Trait::ResetsContext);
  });
  if (all_of(Choices, [&](const CallExpr *Call) {
        return libraryCallee(*Call) == "cudaSetDevice" &&
               Code.constant(*Call->getArg(0)) == 0;
      }))
    return true;
  const FunctionDecl *Chooser = Code.functionOf(*Choices[0]);
  return Choices.size() == 1 && Chooser && Chooser->isMain() &&
         Code.blockOf(Code.statementOf(*Choices[0])) == Chooser->getBody();
}

static bool hasNonBlockingStream(const Syntax &Code) {
  return any_of(Code.calls(), [&](const CallExpr *Call) {
    return createsStream(*Call) && !createsBlockingStream(Code, Call);
  });
}

static Error checkStreamOrder(const Syntax &Code, const CallExpr &Copy) {
  const Expr *Stream = streamOf(Code, Copy);
  if (!Stream)
    return Error::success();
  if (!Code.lookup("cudaMemcpy_ptds", Copy).empty() ||
      !Code.lookup("cuMemcpy_ptds", Copy).empty())
    return refuse("a per-thread default stream keeps no order with others");
  if (!isBlocking(Code, *Stream))
    return refuse("the stream is not known to keep in step with the default "
                  "stream");
  // A blocking upload returns once its bytes are staged, and the wait that
  // follows is for another stream.
  if (Code.once<hasNonBlockingStream>())
    return refuse("work on a non-blocking stream could overtake the copy");
  if (!Code.once<usesOneDevice>())
    return refuse("the stream may belong to another device");
  return Error::success();
}

Expected<driver::Fix> makeCopyBlocking(const RewriteJob &Job) {
  auto [Request, Code, Subject, Text] = Job;
  const auto &Copy = cast<CallExpr>(Subject);
  Extent Name = Text.extent(*Copy.getCallee());
  std::string Async = libraryCallee(Copy), Written = Text.text(Name);
  const ir::Api *Row = ir::findApi(Async);
  StringRef Blocking = Row && Row->has(ir::Trait::Async) ? Row->Twin : "";
  if (Blocking.empty() || !Written.ends_with(Async))
    return refuse("this copy has no blocking form");
  if (Error Doubt = checkStreamOrder(Code, Copy))
    return Doubt;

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
