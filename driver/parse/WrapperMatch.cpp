// Holds the wrappers of the config against the functions that a source
// declares.

#include "driver/parse/WrapperMatch.h"
#include "checks/analysis/lower/Names.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace xfer::driver {

/// None if they are too far apart.
static std::optional<unsigned> distanceBetween(StringRef Written,
                                               StringRef Name) {
  // People paste in template arguments and parameters.
  Written = Written.take_until([](char C) { return C == '('; });
  if (Written.ends_with(">"))
    Written = Written.take_front(Written.rfind('<'));
  StringRef Own = unqualified(Written);
  unsigned Most = std::max<size_t>(Own.size() / 3, 2);
  if (Name.empty() ||
      Own.edit_distance_insensitive(unqualified(Name), true, Most) > Most)
    return std::nullopt;
  unsigned Distance = Written.edit_distance_insensitive(Name);
  if (Distance > Most && Own != unqualified(Name))
    return std::nullopt;
  return Distance;
}

bool isNearer(StringRef Written, StringRef Name, StringRef Best) {
  std::optional<unsigned> New = distanceBetween(Written, Name);
  return New &&
         std::pair(*New, Name) <
             std::pair(distanceBetween(Written, Best).value_or(UINT_MAX), Best);
}

namespace {

class WrapperMatcher {
public:
  WrapperMatcher(ASTContext &Context, const lower::Options &Opts)
      : Context(Context), SkipPrecompiled(Opts.SkipPrecompiled) {
    for (const lower::Wrapper &Each : Opts.Wrappers) {
      Matches.push_back({Each.Name});
      for (StringRef Part : llvm::split(Each.Name, "::"))
        Words.insert(&Context.Idents.get(Part));
    }
  }

  std::vector<WrapperMatch> run(const ir::Module &IR) &&;

private:
  void visitScope(const DeclContext &Scope);
  void visit(const Decl &D);
  void match(const FunctionDecl &Function);
  void suggest(StringRef Name);

  bool isInSystemHeader(const Decl &D) const {
    return Context.getSourceManager().isInSystemHeader(D.getLocation());
  }

  ASTContext &Context;
  bool SkipPrecompiled;
  std::vector<WrapperMatch> Matches;
  /// The parts of the wrappers' names.
  llvm::SmallPtrSet<const IdentifierInfo *, 16> Words;
  llvm::DenseSet<const Decl *> Seen;
};

} // namespace

void WrapperMatcher::suggest(StringRef Name) {
  for (WrapperMatch &Each : Matches)
    if (!Each.Arguments && isNearer(Each.Name, Name, Each.NearName))
      Each.NearName = Name;
}

void WrapperMatcher::match(const FunctionDecl &Function) {
  std::string Name = lower::qualifiedName(Function);
  bool TakesAny =
      Function.isVariadic() || !Function.hasPrototype() ||
      any_of(Function.parameters(), std::mem_fn(&Decl::isParameterPack));
  for (WrapperMatch &Each : Matches)
    if (Each.Name == Name)
      Each.Arguments = std::max(Each.Arguments.value_or(0),
                                TakesAny ? UINT_MAX : Function.getNumParams());
  suggest(Name);
}

/// The namespaces of libraries are large, and mostly lie in the precompiled
/// header, so they are searched by name.
void WrapperMatcher::visitScope(const DeclContext &Scope) {
  if (Scope.isFileContext())
    for (const IdentifierInfo *Word : Words)
      for (const Decl *D : Scope.lookup(Word))
        visit(*D);
  if (Scope.isNamespace() && isInSystemHeader(cast<Decl>(Scope)))
    return;
  bool Skip = SkipPrecompiled && Scope.isTranslationUnit();
  for (const Decl *D : Skip ? Scope.noload_decls() : Scope.decls())
    if (Scope.isRecord() || !(D->isImplicit() || isInSystemHeader(*D)))
      visit(*D);
}

void WrapperMatcher::visit(const Decl &D) {
  if (!Seen.insert(&D).second)
    return;
  if (const FunctionDecl *Function = D.getAsFunction()) {
    match(*Function);
  } else if (const auto *Template = dyn_cast<ClassTemplateDecl>(&D)) {
    visit(*Template->getTemplatedDecl());
    // A lookup finds no specialization.
    SmallVector<ClassTemplatePartialSpecializationDecl *> Partial;
    Template->getPartialSpecializations(Partial);
    for (const Decl *Each : Partial)
      visit(*Each);
    for (const auto *Each : Template->specializations())
      if (Each->isExplicitSpecialization())
        visit(*Each);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(&D)) {
    if (Friend->getFriendDecl() && Friend->getFriendDecl()->getAsFunction())
      visit(*Friend->getFriendDecl());
  } else if (const auto *Class = dyn_cast<RecordDecl>(&D)) {
    if (Class->getDefinition() && !Class->isImplicit())
      visitScope(*Class->getDefinition());
  } else if (isa<NamespaceDecl, LinkageSpecDecl>(D)) {
    visitScope(cast<DeclContext>(D));
  }
}

/// The instructions that stand for the call of a wrapper bear its name.
static bool isCalled(const ir::Module &IR, StringRef Wrapper) {
  ir::StringId Name = llvm::find(IR.Strings, Wrapper) - IR.Strings.begin();
  return Name != 0 && Name < IR.Strings.size() &&
         llvm::any_of(
             IR.Functions,
             [&](const ir::Function &Function) {
               return llvm::any_of(
                   Function.Blocks, [&](const ir::Block &Block) {
                     return llvm::any_of(Block.Instructions,
                                         [&](const ir::Instruction &Each) {
                                           return Each.Name == Name &&
                                                  Each.Code != ir::Op::Field;
                                         });
                   });
             });
}

std::vector<WrapperMatch> WrapperMatcher::run(const ir::Module &IR) && {
  visitScope(*Context.getTranslationUnitDecl());
  // A function that is declared inside another shows only in its calls.
  for (WrapperMatch &Each : Matches)
    if (!Each.Arguments && isCalled(IR, ir::plainName(Each.Name)))
      Each.Arguments = UINT_MAX;
  // These include the functions of libraries that the source calls.
  for (const ir::Symbol &Each : IR.Symbols)
    if (Each.Is == ir::Symbol::Kind::LibraryFunction ||
        Each.Is == ir::Symbol::Kind::GpuLibraryFunction)
      suggest(IR.Strings[Each.Name]);
  return std::move(Matches);
}

std::vector<WrapperMatch> matchWrappers(ASTContext &Context,
                                        const lower::Options &Opts,
                                        const ir::Module &IR) {
  if (Opts.Wrappers.empty())
    return {};
  return WrapperMatcher(Context, Opts).run(IR);
}

} // namespace xfer::driver
