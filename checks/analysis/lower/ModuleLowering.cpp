// Starts from the functions that the user wrote. Template instances, lambdas
// and library code are lowered when one of those reaches them.

#include "checks/analysis/lower/ModuleLowering.h"
#include "checks/analysis/lower/DeviceUses.h"
#include "checks/analysis/lower/FunctionLowering.h"
#include "checks/analysis/lower/NameGuesses.h"
#include "checks/analysis/lower/Names.h"
#include "checks/analysis/lower/ReadOnlyParameters.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace xfer::lower {

using SymbolKind = ir::Symbol::Kind;

ModuleLowering::ModuleLowering(ASTContext &Context, const ModelRegistry &Models,
                               const Options &Opts)
    : Context(Context), Models(Models), Opts(Opts),
      Sources(Context.getSourceManager()),
      Mangler(Context.createMangleContext()) {
  Strings[""] = 0;
  for (const Wrapper &W : Opts.Wrappers)
    if (W.Effect != Wrapper::Kind::Own)
      Wrappers[StringRef(W.Name).ltrim(':')] = W.toRow();
}

ModuleLowering::~ModuleLowering() = default;

const ir::Api *ModuleLowering::findApi(const FunctionDecl &Function,
                                       StringRef Name) const {
  if (auto Found = Wrappers.find(Name); Found != Wrappers.end())
    return &Found->second;
  const ir::Api *Row = ir::findApi(ir::plainName(Name));
  return Row && !Models.isUsersOwn(Function) ? Row : nullptr;
}

/// Whether it holds the same bytes from the start of the program to its end.
static bool isConstant(const VarDecl &Variable) {
  ASTContext &Context = Variable.getASTContext();
  const Expr *Init = Variable.getInit();
  return sizeOf(Context, Variable.getType()) && !Init->isValueDependent() &&
         Variable.getType().isConstantStorage(Context, /*ExcludeCtor=*/true,
                                              /*ExcludeDtor=*/false) &&
         Init->isConstantInitializer(Context, /*ForRef=*/false);
}

void ModuleLowering::defineConstant(const VarDecl &Variable) {
  FunctionLowering Initializer(*this);
  Initializer.Stmts.initializeGlobal(Variable);
  Unit.Functions.push_back(
      std::move(Initializer.B).finish(variable(Variable).Value));
}

ir::Module ModuleLowering::run() && {
  Unit.MainFile = Unit.Strings[fileName(Sources.getMainFileID())];
  const TranslationUnitDecl &Top = *Context.getTranslationUnitDecl();
  // The headers declare these names only for per-thread default streams.
  for (StringRef Name : {"cudaMemcpy_ptds", "cuMemcpy_ptds"})
    Unit.PerThreadStream |= !Top.lookup(&Context.Idents.get(Name)).empty();
  collectAll(Top);

  // Lowering a function may add static variables, and lowering an initialiser
  // may add functions, so both lists grow here.
  FunctionLowering Initializer(*this);
  bool HasVariables = false;
  size_t NextFunction = 0, NextGlobal = 0;
  while (NextFunction < Pending.size() || NextGlobal < Globals.size()) {
    if (NextGlobal < Globals.size()) {
      const VarDecl &Variable = *Globals[NextGlobal++];
      if (isConstant(Variable)) {
        defineConstant(Variable);
      } else {
        Initializer.Stmts.initializeGlobal(Variable);
        HasVariables = true;
      }
      continue;
    }
    auto [Definition, Symbol, Levels] = Pending[NextFunction++];
    FunctionLowering Body(*this);
    Body.Stmts.define(*Definition, Levels);
    Unit.Functions.push_back(std::move(Body.B).finish(Symbol));
  }
  if (HasVariables) {
    Operand Start = addThunk(std::move(Initializer.B));
    Unit.Symbols[Start.Value].Is = SymbolKind::Initializer;
    Unit.Symbols[Start.Value].Name = string("<globals>");
  }
  return std::move(Unit);
}

void ModuleLowering::collectAll(const DeclContext &Scope) {
  bool Skip = Opts.SkipPrecompiled && Scope.isTranslationUnit();
  for (const Decl *D : Skip ? Scope.noload_decls() : Scope.decls())
    if (!D->isImplicit() && !Models.isLibrary(*D))
      collect(*D);
}

void ModuleLowering::collect(const Decl &D) {
  // Other files may call or launch what no header shows them.
  if (const FunctionDecl *Code = D.getAsFunction();
      Code && Code->hasSkippedBody() && Code->doesThisDeclarationHaveABody()) {
    if (Code->isExternallyVisible() && Sources.isInMainFile(D.getLocation()))
      deviceCode(*Code);
  } else if (const auto *Function = dyn_cast<FunctionDecl>(&D)) {
    if (Function->doesThisDeclarationHaveABody() && !Function->isTemplated() &&
        !Function->isDefaulted())
      function(*Function);
  } else if (const auto *Variable = dyn_cast<VarDecl>(&D)) {
    if (Variable->hasGlobalStorage() && !Variable->isTemplated() &&
        Variable->hasInit())
      initializeAtStart(*Variable);
  } else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(&D)) {
    for (const FunctionDecl *Instance : Template->specializations())
      if (Instance->getTemplateSpecializationKind() ==
          TSK_ExplicitInstantiationDefinition)
        function(*Instance);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(&D)) {
    if (Friend->getFriendDecl())
      collect(*Friend->getFriendDecl());
  } else if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(D) &&
             !D.isTemplated()) {
    collectAll(cast<DeclContext>(D));
  }
}

void ModuleLowering::initializeAtStart(const VarDecl &Variable) {
  const ir::Symbol &Entry = Unit.Symbols[variable(Variable).Value];
  if (!Entry.Initial && Entry.Memory == Allocator::Static)
    Globals.insert(&Variable);
}

ir::StringId ModuleLowering::string(StringRef Text) {
  auto [Entry, IsNew] = Strings.try_emplace(Text, Unit.Strings.size());
  if (IsNew)
    Unit.Strings.push_back(Text.str());
  return Entry->second;
}

ir::StringId ModuleLowering::fileName(FileID File) {
  auto [Entry, IsNew] = Files.try_emplace(File, 0);
  if (OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
      IsNew && Ref) {
    llvm::vfs::FileSystem &Disk =
        Sources.getFileManager().getVirtualFileSystem();
    SmallString<256> Path;
    if (Disk.getRealPath(Ref->getName(), Path)) {
      Path = Ref->getName();
      Sources.getFileManager().makeAbsolutePath(Path);
    }
    Entry->second = string(Path);
  }
  return Entry->second;
}

ir::SpanId ModuleLowering::fileSpan(SourceLocation Begin, SourceLocation End) {
  auto [Entry, IsNew] = Spans.try_emplace({Begin, End}, 0);
  if (!IsNew || Begin.isInvalid() || Sources.isInSystemHeader(Begin))
    return Entry->second;
  auto [File, First] = Sources.getDecomposedLoc(Begin);
  if (!fileName(File))
    return 0;
  if (End.isInvalid() || Sources.getFileID(End) != File || End < Begin)
    End = Begin;
  unsigned Last =
      Sources.getFileOffset(End) +
      Lexer::MeasureTokenLength(End, Sources, Context.getLangOpts());
  Unit.Spans.push_back({fileName(File), Sources.getLineNumber(File, First),
                        Sources.getColumnNumber(File, First),
                        Sources.getLineNumber(File, Last),
                        Sources.getColumnNumber(File, Last)});
  return Entry->second = Unit.Spans.size() - 1;
}

ir::SpanId ModuleLowering::span(SourceRange Range) {
  SourceLocation End = Range.getEnd();
  while (End.isMacroID())
    End = Sources.isMacroArgExpansion(End)
              ? Sources.getImmediateSpellingLoc(End)
              : Sources.getImmediateExpansionRange(End).getEnd();
  return fileSpan(Sources.getFileLoc(Range.getBegin()), End);
}

ir::SpanId ModuleLowering::spanInMacro(const CallExpr &Call) {
  SourceLocation Name = Call.getBeginLoc(), Close = Call.getRParenLoc();
  // The macro that holds the call may pass it on to an error-checking macro.
  while (Sources.isMacroArgExpansion(Name) &&
         Sources.isMacroArgExpansion(Close)) {
    Name = Sources.getImmediateSpellingLoc(Name);
    Close = Sources.getImmediateSpellingLoc(Close);
  }
  if (!Sources.isMacroBodyExpansion(Name) ||
      Sources.getFileID(Name) != Sources.getFileID(Close))
    return 0;
  return fileSpan(Sources.getSpellingLoc(Name), Sources.getSpellingLoc(Close));
}

OpenMPPragmas ModuleLowering::pragmasBefore(SourceLocation Where) {
  if (Where.isInvalid())
    return {};
  auto [File, Offset] = Sources.getDecomposedExpansionLoc(Where);
  auto [Entry, IsNew] = Pragmas.try_emplace(File);
  if (IsNew)
    Entry->second = findOpenMPPragmas(Sources.getBufferData(File));
  return Entry->second.lookup(Offset);
}

Operand ModuleLowering::addSymbol(ir::Symbol Entry) {
  Unit.Symbols.push_back(std::move(Entry));
  return {.Is = Operand::Kind::Symbol,
          .Value = static_cast<int64_t>(Unit.Symbols.size() - 1)};
}

ir::StringId ModuleLowering::linkName(const NamedDecl &D) {
  if (!D.isExternallyVisible() || D.isInvalidDecl() || Models.isLibrary(D))
    return 0;
  if (!Mangler->shouldMangleDeclName(&D))
    return string(D.getNameAsString());
  GlobalDecl Which;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&D))
    Which = GlobalDecl(Constructor, Ctor_Complete);
  else if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&D))
    Which = GlobalDecl(Destructor, Dtor_Complete);
  else
    Which = GlobalDecl(&D);
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Mangler->mangleName(Which, Out);
  return string(Name);
}

static std::string displayName(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  return Method && Method->getParent()->isLambda() ? "<lambda>"
                                                   : qualifiedName(Function);
}

Operand ModuleLowering::function(const FunctionDecl &Function,
                                 bool FromLibrary) {
  const FunctionDecl *Definition = nullptr;
  bool HasBody = Function.hasBody(Definition) && Definition->getBody() &&
                 !Definition->isTemplated();
  const FunctionDecl &Best = HasBody ? *Definition : Function;
  bool IsLibrary = Models.isLibrary(Best) || Best.getBuiltinID();

  Operand &Known = Symbols[Function.getCanonicalDecl()];
  if (!Known) {
    std::string Name = displayName(Best);
    SymbolKind Kind =
        IsLibrary ? SymbolKind::LibraryFunction : SymbolKind::Function;
    if ((IsLibrary || !HasBody) && Models.isGpuLibrary(Name))
      Kind = SymbolKind::GpuLibraryFunction;
    ir::Behavior May = Models.behaviorOf(Name);
    if (Models.isUnmodelled(Best))
      May |= ir::Behavior::Unmodelled;
    if (unsigned Id = Best.getBuiltinID();
        Id && Best.getASTContext().BuiltinInfo.isPredefinedLibFunction(Id) &&
        Best.isExternC() && !mayRetainBuffer(nameOf(&Best)))
      May |= ir::Behavior::KeepsNothing;
    Known =
        addSymbol({.Is = Kind,
                   .LinkName = IsLibrary ? 0 : linkName(Best),
                   .Name = string(Name),
                   .Where = IsLibrary ? 0 : span(Best.getLocation()),
                   .Shared = Best.isInlined() || Best.isTemplateInstantiation(),
                   .May = May});
  }
  ir::Symbol &Entry = Unit.Symbols[Known.Value];
  if (HasBody && !Entry.Defined &&
      (IsLibrary ? Models.isFollowed(Best, FromLibrary)
                 : !Models.canSkipBody(Best))) {
    Entry.Defined = true;
    Pending.push_back({Definition, uint32_t(Known.Value)});
  }
  return Known;
}

Operand ModuleLowering::deviceCode(const FunctionDecl &Function) {
  const FunctionDecl *Pattern =
      Function.getTemplateInstantiationPattern(/*ForDefinition=*/false);
  const FunctionDecl &Code = Pattern ? *Pattern : Function;
  if (Operand Known = DeviceCode.lookup(Code.getCanonicalDecl()))
    return Known;
  std::string Name = qualifiedName(Code);
  Operand Self = DeviceCode[Code.getCanonicalDecl()] = addSymbol(
      {.Is = SymbolKind::DeviceCode,
       .LinkName = Code.isExternallyVisible()
                       ? string(Name + " " +
                                Code.getType().getCanonicalType().getAsString())
                       : 0,
       .Name = string(Name),
       .Shared = true});
  DeviceUses Found = findDeviceUses(Code, [&](const FunctionDecl &Callee) {
    return Models.isLibrary(Callee)
               ? std::nullopt
               : std::optional<uint32_t>(deviceCode(Callee).Value);
  });
  ir::Symbol &Entry = Unit.Symbols[Self.Value];
  Entry.Defined = Found.HasBody;
  Entry.Uses = std::move(Found.Uses);
  if (Code.hasAttr<CUDAGlobalAttr>())
    Entry.OnlyRead = readOnlyParameters(Code);
  if (Found.Spins)
    Entry.May = ir::Behavior::SignalsThreads;
  return Self;
}

// As a library's function, a variant is never analysed on its own.
Operand ModuleLowering::throwingVariant(const FunctionDecl &Function,
                                        unsigned Levels) {
  const FunctionDecl *Definition = Function.getDefinition();
  Operand &Known = Variants[{Definition, Levels}];
  if (!Known) {
    Known = addSymbol({.Is = SymbolKind::LibraryFunction,
                       .Name = string(displayName(*Definition)),
                       .Defined = true});
    Pending.push_back({Definition, uint32_t(Known.Value), Levels});
  }
  return Known;
}

Operand ModuleLowering::libraryCode(ir::Behavior May) {
  StringRef Name = May == ir::Behavior::SignalsThreads ? ir::AtomicCode
                   : May == ir::Behavior::Reorders     ? ir::ReorderingCode
                                                       : ir::PlainCode;
  Operand &Known = LibraryCode[May];
  if (!Known)
    Known = addSymbol(
        {.Is = SymbolKind::LibraryFunction, .Name = string(Name), .May = May});
  return Known;
}

Operand ModuleLowering::addThunk(Builder Body) {
  Operand Address = addSymbol({.Is = SymbolKind::LibraryFunction,
                               .Name = string("<thunk>"),
                               .Defined = true});
  Unit.Functions.push_back(std::move(Body).finish(Address.Value));
  return Address;
}

Operand ModuleLowering::variable(const VarDecl &Declared) {
  if (Operand Known = Symbols.lookup(Declared.getCanonicalDecl()))
    return Known;
  const VarDecl *Definition = Declared.getDefinition();
  if (!Definition)
    Definition = Declared.getActingDefinition();
  const VarDecl &Best = Definition ? *Definition : Declared;
  ir::Symbol Entry{
      .Is = SymbolKind::Variable,
      .LinkName = linkName(Best),
      .Name = string(qualifiedName(Best)),
      .Where = span(Best.getLocation()),
      .Defined = Definition && !Models.isLibrary(Best),
      .Shared = Best.isInline() || Best.isStaticLocal() ||
                isTemplateInstantiation(Best.getTemplateSpecializationKind()),
      .Memory = Allocator::Static,
      .Size = sizeOf(Context, Best.getType())};
  // Clang makes every constexpr variable a constant of the device as well. It
  // drops `__managed__`, so any `__device__` variable may be managed.
  const auto *Constant = Best.getAttr<CUDAConstantAttr>();
  if (Constant && !Constant->isImplicit())
    Entry.Memory = Allocator::Device;
  else if (Best.hasAttr<CUDADeviceAttr>() || Best.hasAttr<HIPManagedAttr>())
    Entry.Memory = Allocator::Managed;
  // nvcc lets several files define a device variable of the same name. Only a
  // managed scalar stays linked, since the host may pass values through it.
  Entry.Shared |= Entry.Memory != Allocator::Static;
  if (Entry.Memory == Allocator::Device ||
      (Entry.Memory == Allocator::Managed && Best.getType()->isArrayType()))
    Entry.LinkName = 0;

  Expr::EvalResult Folded;
  const Expr *Init = Best.getInit();
  if (Entry.Memory == Allocator::Static && Init && !Init->isValueDependent() &&
      Best.getType()->isIntegralOrEnumerationType() &&
      Init->EvaluateAsInt(Folded, Context))
    Entry.Initial = toInt64(Folded.Val.getInt());
  return Symbols[Declared.getCanonicalDecl()] = addSymbol(std::move(Entry));
}

Operand ModuleLowering::libraryVariable(StringRef Name) {
  Operand &Known = LibraryVariables[Name];
  if (!Known)
    Known = addSymbol({.Is = SymbolKind::Variable,
                       .LinkName = string(Name),
                       .Name = string(Name),
                       .Memory = Allocator::Static,
                       .Size = Builder::WordSize});
  return Known;
}

Operand ModuleLowering::guardOf(const VarDecl &Variable) {
  Operand &Known = Guards[&Variable];
  if (!Known)
    Known = addSymbol({.Is = SymbolKind::Variable,
                       .Name = string("<flag>"),
                       .Defined = true,
                       .Memory = Allocator::Static,
                       .Size = Builder::WordSize});
  return Known;
}

const CXXMethodDecl &
ModuleLowering::firstOverridden(const CXXMethodDecl &Method) {
  const CXXMethodDecl *First = &Method;
  while (First->size_overridden_methods())
    First = *First->begin_overridden_methods();
  return *First;
}

std::string ModuleLowering::overriddenName(const CXXMethodDecl &Method) {
  return isa<CXXDestructorDecl>(Method)
             ? "~"
             : qualifiedName(firstOverridden(Method));
}

ir::StringId ModuleLowering::methodName(const CXXMethodDecl &Method) {
  std::string Name = overriddenName(Method);
  if (!isa<CXXDestructorDecl>(Method))
    Name += " " +
            firstOverridden(Method).getType().getCanonicalType().getAsString();
  return string(Name);
}

ir::StringId ModuleLowering::fieldName(const FieldDecl &Field) {
  ir::StringId &Name = Fields[&Field];
  if (Name)
    return Name;
  const RecordDecl *Record = Field.getParent();
  // Clang would name a lambda by its line, which changes when lines move.
  std::string Text =
      Record->isLambda()
          ? llvm::formatv(
                "lambda {0} of {1}",
                Lambdas.try_emplace(Record, Lambdas.size()).first->second,
                Unit.MainFile)
                .str()
          : QualType(Context.getCanonicalTagType(Record))
                .getAsString(Context.getPrintingPolicy());
  // C has no linkage for types, and spells them with their tag.
  StringRef Class = Text;
  Class.consume_front("struct ");
  bool IsPrivate = Context.getLangOpts().CPlusPlus && !Record->isLambda() &&
                   !Record->isExternallyVisible();
  return Name = string(llvm::formatv("{0}::{1}{2}{3}", Class,
                                     Field.getName().empty()
                                         ? std::to_string(Field.getFieldIndex())
                                         : Field.getName().str(),
                                     IsPrivate ? " in " : "",
                                     IsPrivate ? Unit.MainFile : "")
                           .str());
}

Operand ModuleLowering::classTable(const CXXRecordDecl &Class) {
  if (Operand Known = Symbols.lookup(&Class))
    return Known;
  ir::Symbol Table{.Is = SymbolKind::ClassTable,
                   .Name = string(qualifiedName(Class)),
                   .Defined = true};
  // A lookup takes the first match, so the most derived class comes first.
  SmallVector<const CXXRecordDecl *> Classes{&Class};
  for (size_t Next = 0; Next < Classes.size(); ++Next) {
    Table.Classes.push_back(string(qualifiedName(*Classes[Next])));
    for (const CXXMethodDecl *Method : Classes[Next]->methods())
      if (Method->isVirtual() && !Method->isPureVirtual())
        Table.Methods.push_back(
            {methodName(*Method), uint32_t(function(*Method).Value)});
    for (const CXXBaseSpecifier &Base : Classes[Next]->bases())
      if (const auto *Parent = Base.getType()->getAsCXXRecordDecl();
          Parent && !Base.isVirtual() &&
          baseOffset(Context, *Classes[Next], *Parent) == 0)
        Classes.push_back(Parent);
  }
  return Symbols[&Class] = addSymbol(std::move(Table));
}

Operand ModuleLowering::staticClass(const CXXRecordDecl &Class) {
  Operand &Known = StaticClasses[&Class];
  // A library may derive from its own class out of sight, so the name must not
  // lead to the user's overriders as if they were all.
  if (!Known)
    Known = addSymbol(
        {.Is = SymbolKind::ClassTable,
         .Name = string(Models.isLibrary(Class) ? std::string(ir::PlainCode)
                                                : qualifiedName(Class))});
  return Known;
}

ir::Module lowerTranslationUnit(ASTContext &Context,
                                const ModelRegistry &Models,
                                const Options &Opts) {
  return ModuleLowering(Context, Models, Opts).run();
}

} // namespace xfer::lower
