// Replaces a loop that does nothing but copy rows with one 2D copy.

#include "driver/fix/rewrite/Calls.h"
#include "driver/fix/rewrite/Loops.h"
#include "driver/fix/rewrite/Rewrites.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace xfer::rewrite {

/// The largest pitch that a 2D copy takes.
constexpr int64_t MostPitch = INT32_MAX;

namespace {

/// A loop of the form `for (T Counter = 0; Counter < Bound; ++Counter)`.
struct RowLoop {
  const VarDecl *Counter;
  const Expr *Bound;
};

/// `Base + Counter * Stride`, or `&Base[Counter * Stride]`.
struct RowAddress {
  const Expr *Base, *Stride;
  int64_t Pitch;
};

} // namespace

/// Whether \p E has one value throughout a loop that only copies.
static bool isSteady(const Syntax &Code, const Expr &E, const RowLoop &Loop) {
  return !mentions(E, *Loop.Counter) &&
         (Code.constant(E) ||
          (!E.HasSideEffects(Code.Context) &&
           isa<DeclRefExpr, MemberExpr>(E.IgnoreParenImpCasts())));
}

static std::optional<RowLoop> matchLoop(const Syntax &Code, const Stmt &S) {
  const auto *For = dyn_cast<ForStmt>(&S);
  const auto *Start =
      For ? dyn_cast_if_present<DeclStmt>(For->getInit()) : nullptr;
  if (!Start || !Start->isSingleDecl())
    return std::nullopt;
  const auto *Counter = dyn_cast<VarDecl>(Start->getSingleDecl());
  const auto *Test = dyn_cast_if_present<BinaryOperator>(For->getCond());
  const auto *Step = dyn_cast_if_present<UnaryOperator>(For->getInc());
  if (!Counter || !Counter->hasInit() ||
      Code.constant(*Counter->getInit()) != 0 || !Test ||
      Test->getOpcode() != BO_LT ||
      named(*Test->getLHS()->IgnoreParenImpCasts()) != Counter || !Step ||
      !Step->isIncrementOp() || named(*Step->getSubExpr()) != Counter)
    return std::nullopt;
  RowLoop Loop{Counter, Test->getRHS()};
  return Loop.Bound->getType()->isIntegerType() &&
                 isSteady(Code, *Loop.Bound, Loop)
             ? std::optional(Loop)
             : std::nullopt;
}

static std::optional<RowAddress>
matchAddress(const Syntax &Code, const Expr &Pointer, const RowLoop &Loop) {
  const Expr *Base = nullptr, *Offset = nullptr;
  if (const auto *Sum = dyn_cast<BinaryOperator>(Pointer.IgnoreParenImpCasts());
      Sum && Sum->getOpcode() == BO_Add)
    std::tie(Base, Offset) = std::pair(Sum->getLHS(), Sum->getRHS());
  else if (const auto *Element =
               dyn_cast_if_present<ArraySubscriptExpr>(addressed(Pointer)))
    std::tie(Base, Offset) = std::pair(Element->getLHS(), Element->getRHS());
  const auto *Product =
      Base ? dyn_cast<BinaryOperator>(Offset->IgnoreParenImpCasts()) : nullptr;
  if (!Product || Product->getOpcode() != BO_Mul ||
      !Base->getType()->isPointerType() || !isSteady(Code, *Base, Loop))
    return std::nullopt;

  const Expr *Index = Product->getLHS(), *Stride = Product->getRHS();
  if (named(*Index->IgnoreParenImpCasts()) != Loop.Counter)
    std::swap(Index, Stride);
  std::optional<int64_t> Elements = Code.constant(*Stride);
  std::optional<CharUnits> Size =
      Code.Context.getTypeSizeInCharsIfKnown(Base->getType()->getPointeeType());
  if (named(*Index->IgnoreParenImpCasts()) != Loop.Counter || !Elements ||
      !Size || Base->getType()->isVoidPointerType() || *Elements > MostPitch)
    return std::nullopt;
  return RowAddress{Base, Stride, *Elements * Size->getQuantity()};
}

Expected<driver::Fix> copyRowsAtOnce(const RewriteJob &Job) {
  auto [Request, Known, Code, Subject, Text] = Job;
  std::string Name = libraryCallee(Subject);
  if (Name != "cudaMemcpy" && Name != "cudaMemcpyAsync")
    return refuse("the call has no 2D form");
  Expected<const Stmt &> Found = findLoop(Job, Subject);
  if (!Found)
    return Found.takeError();
  const Stmt &Statement = Code.statementOf(Subject);
  const CompoundStmt *Block = Code.blockOf(Statement);
  std::optional<StringRef> Check = Text.wrapperOf(Subject);
  if (loopBody(*Found) != (Block && Block->size() == 1 ? Block : &Statement) ||
      !Check || !jumpsOutOf(Code, Statement).empty())
    return refuse("the loop does more than copy");
  std::optional<RowLoop> Loop = matchLoop(Code, *Found);
  if (!Loop)
    return refuse("the loop does not plainly count its rows");

  ArrayRef<const Expr *> Arguments = writtenArguments(cast<CallExpr>(Subject));
  std::optional<int64_t> Width = Code.constant(*Arguments[2]);
  std::string Call =
      Name == "cudaMemcpy" ? "cudaMemcpy2D(" : "cudaMemcpy2DAsync(";
  for (const Expr *Side : Arguments.take_front(2)) {
    std::optional<RowAddress> Rows = matchAddress(Code, *Side, *Loop);
    if (!Rows || !Width || *Width > Rows->Pitch || Rows->Pitch > MostPitch)
      return refuse("the rows are not known to fit their strides, as a 2D copy "
                    "demands");
    std::string Base = Text.text(*Rows->Base);
    Call += llvm::formatv("{0}, {1} * sizeof *{0}, ", Base,
                          Text.text(*Rows->Stride));
  }
  std::string Height = Text.text(*Loop->Bound);
  Call += Text.text(*Arguments[2]) + ", " + Height;
  for (const Expr *Rest : Arguments.drop_front(3)) {
    if (!isSteady(Code, *Rest, *Loop))
      return refuse("the kind or the stream may change from row to row");
    Call += ", " + Text.text(*Rest);
  }
  Call = Check->empty() ? Call + ");" : (*Check + "(" + Call + "));").str();

  bool MayBeNegative = !(Code.constant(*Loop->Bound) >= 0) &&
                       Loop->Bound->getType()->isSignedIntegerType();
  Text.replaceWithLines(
      *Found, MayBeNegative ? Text.guarded(Height + " > 0", Call) : Call);
  return Text.finish("copy all rows in one call", Editor::Safety::Safe);
}

} // namespace xfer::rewrite
