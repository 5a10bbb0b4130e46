// One walk in the order of the source. What it cannot follow it leaves out,
// since a use that is missing can only hide a race.

#include "checks/analysis/lower/DeviceUses.h"
#include "checks/analysis/lower/FirstThread.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/Types.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace xfer::lower {

const FunctionDecl *soleCallee(const CallExpr &Call) {
  const auto *Lookup =
      dyn_cast<UnresolvedLookupExpr>(Call.getCallee()->IgnoreParenCasts());
  if (!Lookup)
    return Call.getDirectCallee();
  return Lookup->getNumDecls() == 1
             ? Lookup->decls_begin()->getUnderlyingDecl()->getAsFunction()
             : nullptr;
}

static std::string calleeName(const CallExpr &Call) {
  const Expr *Callee = Call.getCallee()->IgnoreParenCasts();
  if (const auto *Overloads = dyn_cast<OverloadExpr>(Callee))
    return Overloads->getName().getAsString();
  if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(Callee))
    return Member->getMember().getAsString();
  return nameOf(Call.getDirectCallee()).str();
}

/// Whether \p S may read what another stream writes meanwhile.
static bool polls(const Stmt *S) {
  if (!S)
    return false;
  if (const auto *Call = dyn_cast<CallExpr>(S))
    if (std::string Name = calleeName(*Call);
        StringRef(Name).contains_insensitive("atomic") ||
        StringRef(Name).contains_insensitive("acquire") || Name == "load")
      return true;
  const auto *E = dyn_cast<Expr>(S);
  return isa<AsmStmt>(S) ||
         (E && !E->getType().isNull() && E->getType().isVolatileQualified()) ||
         llvm::any_of(S->children(), polls);
}

namespace {

class UseFinder {
public:
  UseFinder(const FunctionDecl &Function, CalleeSymbols SymbolOf)
      : Context(Function.getASTContext()), SymbolOf(SymbolOf),
        Origin(Function) {
    for (auto [Index, Parameter] : llvm::enumerate(Function.parameters()))
      if (Parameter->getType()->isPointerType())
        Pointers[Parameter] = {uint32_t(Index), ir::Polynomial()};
    statement(Function.getBody());
  }

  DeviceUses Found{.HasBody = true};

private:
  /// An address in the buffer of a parameter.
  struct Address {
    uint32_t Parameter;
    /// In bytes, for the first thread.
    FirstThread::Number Offset;
  };
  /// Who runs the code at hand.
  enum class Reach { FirstThread, SomeThread, SomeLaunches };
  using Truth = FirstThread::Truth;

  /// Where \p Pointer leads once it has moved on by \p Index, or by anything.
  std::optional<Address> shifted(const Expr *Pointer, const Expr *Index) const {
    std::optional<Address> Base = target(Pointer);
    if (!Base || (Index && Origin.isZero(Index)))
      return Base;
    QualType Element = Pointer->getType()->getPointeeType();
    uint64_t Size = Element.isNull() || Element->isDependentType()
                        ? 0
                        : sizeOf(Context, Element);
    Base->Offset = Index && Size
                       ? FirstThread::moved(Base->Offset, Origin.valueOf(Index),
                                            int64_t(Size))
                       : std::nullopt;
    return Base;
  }

  /// Where the pointer \p E points.
  std::optional<Address> target(const Expr *E) const {
    E = E->IgnoreParenCasts();
    if (const auto *Name = dyn_cast<DeclRefExpr>(E))
      return Pointers.lookup(Name->getDecl());
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      return Unary->getOpcode() == UO_AddrOf ? place(Unary->getSubExpr())
                                             : std::nullopt;
    if (const auto *Sum = dyn_cast<BinaryOperator>(E);
        Sum && Sum->getOpcode() == BO_Add)
      return shifted(Sum->getLHS(), Sum->getRHS());
    return std::nullopt;
  }

  /// Where the object \p E lies.
  std::optional<Address> place(const Expr *E) const {
    E = E->IgnoreParens();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return shifted(Element->getLHS(), Element->getRHS());
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      return Unary->getOpcode() == UO_Deref ? target(Unary->getSubExpr())
                                            : std::nullopt;
    if (const auto *Member = dyn_cast<MemberExpr>(E);
        Member && isa<FieldDecl>(Member->getMemberDecl()))
      if (auto Whole = Member->isArrow() ? target(Member->getBase())
                                         : place(Member->getBase()))
        return Address{Whole->Parameter};
    return std::nullopt;
  }

  void add(std::optional<Address> At, ir::ParameterUse Use) {
    if (!At || Here == Reach::SomeLaunches)
      return;
    Use.Parameter = At->Parameter;
    Use.Switch = Switch;
    if (!At->Offset || Here == Reach::SomeThread ||
        (!At->Offset->empty() && Found.Uses.size() >= MostUses))
      Use.Flags |= ir::Shifted;
    else
      Use.Offset = *At->Offset;
    if (!llvm::is_contained(Found.Uses, Use))
      Found.Uses.push_back(Use);
  }

  /// \p Flags says what is done to the object \p E, and is 0 for nothing.
  void use(const Expr *E, uint16_t Flags) {
    E = E->IgnoreParens();
    if (Flags && !E->getType().isNull() && !E->getType()->isArrayType())
      add(place(E), {.Flags = Flags});
    if (const auto *Member = dyn_cast<MemberExpr>(E))
      return use(Member->getBase(), Member->isArrow() ? ir::Reads : 0);
    if (const auto *Unary = dyn_cast<UnaryOperator>(E)) {
      if (Unary->isIncrementDecrementOp())
        return assign(Unary->getSubExpr(), nullptr, nullptr);
      if (Unary->getOpcode() == UO_AddrOf)
        return use(Unary->getSubExpr(), 0);
    }
    if (const auto *Binary = dyn_cast<BinaryOperator>(E)) {
      if (Binary->isAssignmentOp()) {
        statement(Binary->getRHS());
        BinaryOperatorKind Is = Binary->getOpcode();
        return assign(Binary->getLHS(),
                      Is == BO_Assign ? Binary->getRHS() : nullptr,
                      Is == BO_AddAssign ? Binary->getRHS() : nullptr);
      }
      if (Binary->isLogicalOp())
        return Binary->getOpcode() == BO_LAnd
                   ? branch(Binary->getLHS(), Binary->getRHS(), nullptr)
                   : branch(Binary->getLHS(), nullptr, Binary->getRHS());
    }
    if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
      return branch(Choice->getCond(), Choice->getTrueExpr(),
                    Choice->getFalseExpr());
    if (const auto *Call = dyn_cast<CallExpr>(E))
      return call(*Call);
    if (!isa<UnaryExprOrTypeTraitExpr, LambdaExpr>(E))
      for (const Stmt *Part : E->children())
        statement(Part);
  }

  /// \p To gets the value \p Value, or moves on by \p Step, or by anything.
  void assign(const Expr *To, const Expr *Value, const Expr *Step) {
    use(To, ir::Writes);
    const auto *Name = dyn_cast<DeclRefExpr>(To->IgnoreParens());
    if (!Name)
      return;
    Pointers[Name->getDecl()] = !Value  ? shifted(Name, Step)
                                : Depth ? std::nullopt
                                        : target(Value);
    if (!Step || !Origin.isZero(Step))
      Origin.assign(*Name->getDecl(), Depth ? nullptr : Value);
  }

  void call(const CallExpr &Call) {
    if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call);
        Operator && Operator->isAssignmentOp()) {
      statement(Call.getArg(1));
      return assign(Call.getArg(0), nullptr, nullptr);
    }
    std::string Text = calleeName(Call);
    StringRef Name = Text;
    Found.Spins |=
        Name.contains("wait_until") || Name == "cudaGridDependencySynchronize";
    const FunctionDecl *Callee =
        isa<CXXOperatorCallExpr>(Call) ? nullptr : soleCallee(Call);
    for (auto [Index, Argument] : llvm::enumerate(Call.arguments())) {
      statement(Argument);
      std::optional<Address> At = target(Argument);
      if (!At)
        continue;
      if (Index == 0 && Name.starts_with("atomic"))
        add(At, {.Flags = ir::Atomic});
      else if (Index == 0 && Name.starts_with("__ld"))
        add(At, {.Flags = ir::Reads});
      else if (Index == 0 && Name.starts_with("__st"))
        add(At, {.Flags = ir::Writes});
      else if (auto Symbol = Callee ? SymbolOf(*Callee) : std::nullopt)
        add(At, {.Callee = Symbol, .CalleeParameter = uint32_t(Index)});
    }
  }

  /// Walks \p Body as code that runs if a test comes out as \p Taken, which it
  /// does as \p Is says. Returns whether it may leave the function or a loop.
  bool guarded(const Stmt *Body, Truth Is, Truth Taken) {
    llvm::SaveAndRestore Narrower(Here, narrowed(Is, Taken));
    llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    unsigned Before = Exits;
    statement(Body);
    return Exits != Before;
  }

  Reach narrowed(Truth Is, Truth Taken) const {
    return std::max(Here, Is == Taken            ? Reach::FirstThread
                          : Is == Truth::Uniform ? Reach::SomeLaunches
                                                 : Reach::SomeThread);
  }

  void branch(const Expr *Condition, const Stmt *Then, const Stmt *Else) {
    statement(Condition);
    Truth Is = Condition ? Origin.test(Condition) : Truth::Uniform;
    std::optional<uint32_t> Flag =
        Condition && !Switch ? Origin.switchOf(Condition) : std::nullopt;
    std::optional<uint32_t> Outer = std::exchange(Switch, Flag ? Flag : Switch);
    bool ThenLeaves = guarded(Then, Flag ? Truth::Holds : Is, Truth::Holds);
    Switch = Outer;
    if (guarded(Else, Is, Truth::Fails))
      Here = narrowed(Is, Truth::Holds);
    if (ThenLeaves)
      Here = narrowed(Is, Truth::Fails);
  }

  void statement(const Stmt *S) {
    if (!S)
      return;
    Found.Spins |= isa<WhileStmt, DoStmt>(S) && polls(S);
    Exits += isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(S);
    if (const auto *E = dyn_cast<Expr>(S))
      return use(E, ir::Reads);
    if (const auto *If = dyn_cast<IfStmt>(S))
      return branch(If->getCond(), If->getThen(), If->getElse());
    if (const auto *While = dyn_cast<WhileStmt>(S))
      return loop(While->getCond(), While->getBody(), nullptr);
    if (const auto *For = dyn_cast<ForStmt>(S)) {
      statement(For->getInit());
      return loop(For->getCond(), For->getBody(), For->getInc());
    }
    if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
      guarded(Switch->getBody(), Truth::Uniform, Truth::Holds);
      return;
    }
    if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
      for (const Decl *D : Declarations->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(D))
          declare(*Variable);
      return;
    }
    for (const Stmt *Part : S->children())
      statement(Part);
  }

  /// A loop whose test is the same for all threads is taken to run.
  void loop(const Expr *Test, const Stmt *Body, const Stmt *Step) {
    statement(Test);
    Found.Spins |= polls(Test);
    Truth Is = Test ? Origin.test(Test) : Truth::Holds;
    guarded(Body, Is == Truth::Uniform ? Truth::Holds : Is, Truth::Holds);
    guarded(Step, Truth::Varies, Truth::Holds);
  }

  void declare(const VarDecl &Variable) {
    const Expr *Init = Variable.getInit();
    if (Init)
      use(Init, Variable.getType()->isReferenceType() ? 0 : ir::Reads);
    Origin.assign(Variable, Init);
    Pointers[&Variable] = Init ? target(Init) : std::nullopt;
  }

  /// Beyond this many, no more offsets are told apart.
  static constexpr size_t MostUses = 24;

  const ASTContext &Context;
  CalleeSymbols SymbolOf;
  FirstThread Origin;
  std::optional<uint32_t> Switch;
  llvm::DenseMap<const ValueDecl *, std::optional<Address>> Pointers;
  Reach Here = Reach::FirstThread;
  /// The branches around the code at hand, and the jumps that were met.
  unsigned Depth = 0, Exits = 0;
};

} // namespace

DeviceUses findDeviceUses(const FunctionDecl &Function,
                          CalleeSymbols SymbolOf) {
  if (const FunctionDecl *Definition = nullptr;
      Function.hasBody(Definition) && Definition->getBody())
    return UseFinder(*Definition, SymbolOf).Found;
  DeviceUses Guess;
  for (auto [Index, Parameter] : llvm::enumerate(Function.parameters()))
    if (QualType Type = Parameter->getType();
        Type->isPointerType() && Type->getPointeeType().isConstQualified())
      Guess.Uses.push_back(
          {uint32_t(Index), ir::Reads | ir::Shifted | ir::Maybe});
  return Guess;
}

} // namespace xfer::lower
