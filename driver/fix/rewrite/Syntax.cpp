// Indexes the functions that the user wrote, and the instances of their
// templates, whose types are known where those of the templates are not.

#include "driver/fix/rewrite/Syntax.h"
#include "checks/analysis/ir/ApiTable.h"
#include "checks/analysis/lower/models/Models.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace xfer::rewrite {

static bool isDirective(const Stmt &S) {
  return S.getStmtClass() >= Stmt::firstOMPExecutableDirectiveConstant &&
         S.getStmtClass() <= Stmt::lastOMPExecutableDirectiveConstant;
}

static void addChild(const Stmt *Child, Statements &Children) {
  if (!Child)
    return;
  if (const auto *Region = dyn_cast<CapturedStmt>(Child))
    addChild(Region->getCapturedStmt(), Children);
  else if (isDirective(*Child))
    append_range(Children, childrenOf(*Child));
  else
    Children.push_back(Child);
}

Statements childrenOf(const Stmt &S) {
  Statements Children;
  for (const Stmt *Child : S.children())
    addChild(Child, Children);
  return Children;
}

bool anyIn(const Stmt &Root, Predicate Test) {
  return Test(Root) || any_of(childrenOf(Root), [&](const Stmt *Child) {
           return anyIn(*Child, Test);
         });
}

const ValueDecl *named(const Stmt &S) {
  const ValueDecl *D = nullptr;
  if (const auto *Name = dyn_cast<DeclRefExpr>(&S))
    D = Name->getDecl();
  else if (const auto *Member = dyn_cast<MemberExpr>(&S))
    D = Member->getMemberDecl();
  return D ? cast<ValueDecl>(D->getCanonicalDecl()) : nullptr;
}

const ValueDecl *holderOf(const Expr &E) {
  const Expr *Bare = E.IgnoreParenCasts();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Bare))
    return holderOf(*Element->getBase());
  return named(*Bare);
}

const Expr *addressed(const Expr &Pointer) {
  const auto *Unary = dyn_cast<UnaryOperator>(Pointer.IgnoreParenCasts());
  return Unary && Unary->getOpcode() == UO_AddrOf
             ? Unary->getSubExpr()->IgnoreParens()
             : nullptr;
}

bool mentions(const Stmt &S, const ValueDecl &D) {
  return anyIn(
      S, [&](const Stmt &Part) { return named(Part) == D.getCanonicalDecl(); });
}

const Stmt *loopBody(const Stmt &S) {
  if (isa<DoStmt>(S))
    return childrenOf(S).front();
  return isa<ForStmt, WhileStmt, CXXForRangeStmt>(S) ? childrenOf(S).back()
                                                     : nullptr;
}

bool isLocal(const ValueDecl &D) {
  const auto *Variable = dyn_cast<VarDecl>(&D);
  return Variable && Variable->hasLocalStorage();
}

Syntax::Syntax(ASTContext &Context, bool SkipPrecompiled)
    : Context(Context), Sources(Context.getSourceManager()) {
  const TranslationUnitDecl &Top = *Context.getTranslationUnitDecl();
  for (const Decl *D : SkipPrecompiled ? Top.noload_decls() : Top.decls())
    addDeclaration(*D);
}

void Syntax::addDeclaration(const Decl &D) {
  if (D.isImplicit() || lower::builtinModels().isLibrary(D))
    return;
  Names.insert(Sources.getSpellingLoc(D.getLocation()));
  auto AddInstances = [&](const auto &Template) {
    for (const auto *Instance : Template.specializations())
      if (Template.isCanonicalDecl() &&
          isTemplateInstantiation(Instance->getTemplateSpecializationKind()))
        addDeclaration(*Instance);
  };
  if (const auto *Template = dyn_cast<FunctionTemplateDecl>(&D)) {
    AddInstances(*Template);
  } else if (const auto *Class = dyn_cast<ClassTemplateDecl>(&D)) {
    AddInstances(*Class);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(&D)) {
    if (Friend->getFriendDecl())
      addDeclaration(*Friend->getFriendDecl());
  } else if (D.isTemplated()) {
    return;
  } else if (const auto *Function = dyn_cast<FunctionDecl>(&D)) {
    addFunction(*Function);
  } else if (const auto *Variable = dyn_cast<VarDecl>(&D)) {
    addInitialValue(*Variable, Variable->getInit());
    if (Variable->getInit() && !Variable->isLocalVarDecl())
      addTree(*Variable->getInit());
  } else if (const auto *Field = dyn_cast<FieldDecl>(&D)) {
    addInitialValue(*Field, Field->getInClassInitializer());
    if (Field->getInClassInitializer())
      addTree(*Field->getInClassInitializer());
  } else if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(D)) {
    for (const Decl *Member : cast<DeclContext>(D).decls())
      addDeclaration(*Member);
  }
}

void Syntax::addFunction(const FunctionDecl &Function) {
  for (const ParmVarDecl *Parameter : Function.parameters())
    Names.insert(Sources.getSpellingLoc(Parameter->getLocation()));
  if (!Function.doesThisDeclarationHaveABody() || !Function.getBody())
    return;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Each : Constructor->inits()) {
      if (!Each->isWritten())
        continue;
      Names.insert(Sources.getSpellingLoc(Each->getSourceLocation()));
      if (const FieldDecl *Field = Each->getAnyMember())
        addInitialValue(*Field, Each->getInit());
      Bodies[Each->getInit()] = &Function;
      addTree(*Each->getInit());
    }
  Bodies[Function.getBody()] = &Function;
  addTree(*Function.getBody());
}

void Syntax::addInitialValue(const ValueDecl &D, const Expr *Value) {
  if (!Value)
    return;
  Initialised[Value] = cast<ValueDecl>(D.getCanonicalDecl());
}

void Syntax::addSubject(const Stmt &S) {
  SourceLocation First = S.getBeginLoc();
  unsigned Spelled = Sources.getSpellingLineNumber(First),
           Used = Sources.getSpellingLineNumber(Sources.getFileLoc(First));
  Subjects[Spelled].push_back(&S);
  if (Used != Spelled)
    Subjects[Used].push_back(&S);
}

void Syntax::addTree(const Stmt &S) {
  if (isa<CallExpr, CXXConstructExpr, CXXNewExpr, CXXDeleteExpr>(S) ||
      loopBody(S))
    addSubject(S);
  if (const ValueDecl *D = named(S)) {
    Uses[D].push_back(cast<Expr>(&S));
    Names.insert(Sources.getSpellingLoc(cast<Expr>(S).getExprLoc()));
  } else if (const auto *Call = dyn_cast<CallExpr>(&S)) {
    Calls.push_back(Call);
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(&S)) {
    for (const Decl *Declared : Declaration->decls()) {
      Declarations[Declared] = Declaration;
      addDeclaration(*Declared);
    }
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(&S)) {
    Bodies[Lambda->getBody()] = Lambda->getCallOperator();
  } else if (const auto *List = dyn_cast<InitListExpr>(&S)) {
    // Bases come first in the list.
    if (const RecordDecl *Record = List->getType()->getAsRecordDecl())
      for (auto [Field, Value] :
           zip(Record->fields(),
               List->inits().take_back(range_size(Record->fields()))))
        addInitialValue(*Field, Value);
  }
  llvm::SmallDenseMap<SourceLocation, const Stmt *> ByStart;
  for (const Stmt *Child : childrenOf(S)) {
    Parents[Child] = &S;
    if (!isa<Expr>(S) && !isa<NullStmt>(Child))
      if (auto [Other, IsNew] = ByStart.try_emplace(
              Sources.getExpansionLoc(Child->getBeginLoc()), Child);
          !IsNew)
        Partial.insert_range(std::array{Other->second, Child});
    addTree(*Child);
  }
}

static std::string realName(const Syntax &Code, FileID File) {
  const SourceManager &Sources = Code.Sources;
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  SmallString<256> Path;
  if (Entry && Sources.getFileManager().getVirtualFileSystem().getRealPath(
                   Entry->getName(), Path))
    Path = Entry->getName();
  return std::string(Path);
}

const std::string &Syntax::fileName(FileID File) const {
  return once<realName>(File);
}

bool Syntax::spans(SourceLocation First, SourceLocation Last,
                   const Place &Where) const {
  return Sources.getSpellingLineNumber(First) == Where.Line &&
         Sources.getSpellingColumnNumber(First) == Where.Column &&
         Sources.getSpellingLineNumber(Last) == Where.EndLine &&
         Sources.getSpellingColumnNumber(Last) +
                 Lexer::MeasureTokenLength(Last, Sources,
                                           Context.getLangOpts()) ==
             Where.EndColumn &&
         fileName(Sources.getFileID(First)) == Where.File;
}

bool Syntax::isAt(const Stmt &S, const Place &Where) const {
  SourceLocation First = S.getBeginLoc(), Last = S.getEndLoc();
  if (First.isInvalid() || Last.isInvalid())
    return false;
  if (spans(Sources.getSpellingLoc(First), Sources.getSpellingLoc(Last), Where))
    return true;
  while (Last.isMacroID())
    Last = Sources.isMacroArgExpansion(Last)
               ? Sources.getImmediateSpellingLoc(Last)
               : Sources.getImmediateExpansionRange(Last).getEnd();
  return spans(Sources.getFileLoc(First), Last, Where);
}

Statements Syntax::at(const Place &Where) const {
  return filter_to_vector(Subjects.lookup(Where.Line),
                          [&](const Stmt *S) { return isAt(*S, Where); });
}

bool Syntax::covers(const Stmt &S, const Place &Where) const {
  auto Position = [&](SourceLocation At) {
    return std::pair(Sources.getSpellingLineNumber(At),
                     Sources.getSpellingColumnNumber(At));
  };
  CharSourceRange Text = Sources.getExpansionRange(S.getSourceRange());
  std::pair Start(Where.Line, Where.Column);
  return Position(Text.getBegin()) <= Start &&
         Start <= Position(Text.getEnd()) &&
         fileName(Sources.getFileID(Text.getBegin())) == Where.File;
}

ArrayRef<const Expr *> Syntax::uses(const ValueDecl &D) const {
  auto Found = Uses.find(D.getCanonicalDecl());
  return Found == Uses.end() ? ArrayRef<const Expr *>() : Found->second;
}

const Expr &Syntax::withCasts(const Expr &E) const {
  const Expr *At = &E;
  while (isa_and_present<ParenExpr, CastExpr, FullExpr>(parent(*At)))
    At = cast<Expr>(parent(*At));
  return *At;
}

bool Syntax::isWithin(const Stmt &Inner, const Stmt &Outer) const {
  const Stmt *At = &Inner;
  while (At && At != &Outer)
    At = parent(*At);
  return At;
}

const FunctionDecl *Syntax::functionOf(const Stmt &S) const {
  for (const Stmt *At = &S; At; At = parent(*At))
    if (const FunctionDecl *Function = Bodies.lookup(At))
      return Function;
  return nullptr;
}

const Stmt *Syntax::targetOf(const Stmt &Jump) const {
  const Stmt *At = &Jump;
  while (At && !loopBody(*At) && !(isa<SwitchStmt>(At) && isa<BreakStmt>(Jump)))
    At = parent(*At);
  return At;
}

const Stmt &Syntax::statementOf(const Stmt &S) const {
  const Stmt *Outer = parent(S);
  return Outer && (isa<Expr, DeclStmt, ReturnStmt>(Outer) ||
                   Outer->getBeginLoc().isMacroID())
             ? statementOf(*Outer)
             : S;
}

const CompoundStmt *Syntax::blockOf(const Stmt &Statement) const {
  const Stmt *Outer = parent(Statement);
  const auto *Block = dyn_cast_if_present<CompoundStmt>(Outer);
  return Block && Block->getLBracLoc().isFileID() ? Block : nullptr;
}

Statements Syntax::before(const Stmt &Statement) const {
  Statements Earlier = childrenOf(*parent(Statement));
  Earlier.erase(find(Earlier, &Statement), Earlier.end());
  erase_if(Earlier, llvm::IsaPred<NullStmt>);
  return Earlier;
}

bool Syntax::runsOnceIn(const Stmt &Part, const Stmt &Statement) const {
  for (const Stmt *At = &Part; At != &Statement; At = parent(*At)) {
    const Stmt &Outer = *parent(*At);
    const auto *Logic = dyn_cast<BinaryOperator>(&Outer);
    if (const auto *Once = dyn_cast<DoStmt>(&Outer)) {
      if (constant(*Once->getCond()) != 0)
        return false;
    } else if (isa<IfStmt, AbstractConditionalOperator>(Outer) ||
               (Logic && Logic->isLogicalOp())) {
      if (childrenOf(Outer).front() != At)
        return false;
    } else if (isa<CompoundStmt>(Outer)) {
      if (any_of(before(*At), [](const Stmt *Earlier) {
            return anyIn(
                *Earlier,
                llvm::IsaPred<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>);
          }))
        return false;
    } else if (!isa<Expr, DeclStmt>(Outer) ||
               isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Outer)) {
      return false;
    }
  }
  return true;
}

Statements Syntax::after(const Stmt &Statement) const {
  Statements Rest;
  if (const auto *Block =
          dyn_cast_if_present<CompoundStmt>(parent(Statement))) {
    Rest = childrenOf(*Block);
    Rest.erase(Rest.begin(), std::next(find(Rest, &Statement)));
    erase_if(Rest, llvm::IsaPred<NullStmt>);
  }
  return Rest;
}

bool Syntax::isDiscarded(const Stmt &S) const {
  const Stmt *Outer = parent(S);
  if (!Outer)
    return false;
  if (isa<ParenExpr, FullExpr, CastExpr>(Outer))
    return isDiscarded(*Outer);
  if (const auto *If = dyn_cast<IfStmt>(Outer))
    return &S != If->getCond();
  if (const auto *For = dyn_cast<ForStmt>(Outer))
    return &S != For->getCond();
  return isa<CompoundStmt, SwitchCase, LabelStmt>(Outer) ||
         loopBody(*Outer) == &S;
}

bool Syntax::isUnevaluated(const Expr &E) const {
  const auto *Outer = dyn_cast_if_present<Expr>(parent(E));
  return Outer &&
         (isa<UnaryExprOrTypeTraitExpr>(Outer) || isUnevaluated(*Outer));
}

bool Syntax::isRead(const Expr &Use) const {
  const Stmt *Outer = parent(Use);
  if (Use.getType().isConstQualified() || isUnevaluated(Use))
    return true;
  if (const auto *Cast = dyn_cast_if_present<ImplicitCastExpr>(Outer))
    return Cast->getCastKind() == CK_LValueToRValue || isRead(*Cast);
  if (const auto *Member = dyn_cast_if_present<MemberExpr>(Outer);
      Member && isa<CXXMethodDecl>(Member->getMemberDecl()))
    return cast<CXXMethodDecl>(Member->getMemberDecl())->isConst();
  return isa_and_present<ParenExpr, MemberExpr, ArraySubscriptExpr,
                         ConditionalOperator>(Outer) &&
         isRead(*cast<Expr>(Outer));
}

bool Syntax::isNull(const Expr &E) const {
  const Expr *Bare = E.IgnoreParenCasts();
  if (const auto *List = dyn_cast<InitListExpr>(Bare))
    return all_of(List->inits(), [&](const Expr *X) { return isNull(*X); });
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Bare))
    return isNull(*Default->getExpr());
  return isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr,
             CXXScalarValueInitExpr>(Bare) ||
         constant(*Bare) == 0;
}

std::optional<int64_t> Syntax::constant(const Expr &E) const {
  Expr::EvalResult Result;
  if (E.isValueDependent() || !E.EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

bool Syntax::precedes(SourceLocation First, SourceLocation Second) const {
  return First.isInvalid() ||
         Sources.isBeforeInTranslationUnit(Sources.getExpansionLoc(First),
                                           Sources.getExpansionLoc(Second));
}

bool Syntax::isHidden(StringRef Name, const Stmt &User) const {
  const IdentifierInfo &Word = Context.Idents.get(Name);
  // CUDA's own macros choose a version of the function.
  if (Word.hadMacroDefinition() && !ir::isCudaApi(Name))
    return true;
  auto IsNamed = [&](const Decl *D) {
    return isa<NamedDecl>(D) && cast<NamedDecl>(D)->getIdentifier() == &Word;
  };
  for (const DeclContext *Scope = functionOf(User);
       Scope && !Scope->isTranslationUnit(); Scope = Scope->getParent()) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
    if (Scope->isFunctionOrMethod() ? any_of(Scope->decls(), IsNamed)
        : Class
            ? Class->hasMemberName(&Word)
            : !Scope->isTransparentContext() && !Scope->lookup(&Word).empty())
      return true;
  }
  return false;
}

SmallVector<const NamedDecl *> Syntax::lookup(StringRef Name,
                                              const Stmt &User) const {
  SmallVector<const NamedDecl *> Found;
  if (isHidden(Name, User))
    return Found;
  for (const NamedDecl *D :
       Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Name)))
    if (precedes(D->getCanonicalDecl()->getLocation(), User.getBeginLoc()))
      Found.push_back(D);
  return Found;
}

} // namespace xfer::rewrite
