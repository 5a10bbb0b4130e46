// Reduces the flags of nvcc, GCC or Clang to those that affect parsing.

#include "driver/command/Flags.h"
#include "driver/command/FlagTables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace xfer::driver {

std::vector<std::string> splitWords(StringRef Line) {
  std::vector<std::string> Words;
  std::optional<std::string> Word;
  char Quote = 0;
  for (size_t I = 0; I < Line.size(); ++I) {
    char C = Line[I];
    if (!Quote && isSpace(C)) {
      if (Word)
        Words.push_back(*std::exchange(Word, std::nullopt));
      continue;
    }
    if (!Word)
      Word.emplace();
    if (C == '\\' && Quote != '\'' && I + 1 < Line.size() &&
        (!Quote || StringRef("\"\\$`").contains(Line[I + 1])))
      *Word += Line[++I];
    else if (Quote ? C == Quote : C == '"' || C == '\'')
      Quote = Quote ? '\0' : C;
    else
      *Word += C;
  }
  if (Word)
    Words.push_back(std::move(*Word));
  return Words;
}

std::vector<std::string> splitNvccVariable(StringRef Value) {
  std::vector<std::string> Words;
  while (!(Value = Value.ltrim()).empty()) {
    bool Quoted = false;
    Words.emplace_back(Value.take_until([&](char C) {
      Quoted ^= C == '"';
      return !Quoted && isSpace(C);
    }));
    Value = Value.drop_front(Words.back().size());
  }
  return Words;
}

StringRef macroName(StringRef Flag) {
  return Flag.substr(2).take_until([](char C) { return C == '=' || C == '('; });
}

/// nvcc splits at a comma unless it is quoted or follows a backslash.
static std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Items(1);
  bool Quoted = false;
  for (size_t I = 0; I < List.size(); ++I) {
    if (List[I] == ',' && !Quoted) {
      Items.emplace_back();
      continue;
    }
    if (List.substr(I).starts_with("\\,") || List.substr(I).starts_with("\\\""))
      ++I;
    else if (List[I] == '"')
      Quoted = !Quoted;
    Items.back() += List[I];
  }
  return Items;
}

/// nvcc would fail on `-DSHAPE=1,2` and `-DF=f(a,b)`, so they are not split.
static std::vector<std::string> splitDefinitions(StringRef List) {
  std::vector<std::string> Items;
  for (std::string &Item : splitList(List)) {
    StringRef Name = StringRef(Item).split('=').first;
    bool IsName = !Name.empty() && !isDigit(Name.front()) &&
                  all_of(Name, [](char C) { return isAlnum(C) || C == '_'; });
    if (Items.empty() ||
        (IsName && count(Items.back(), '(') == count(Items.back(), ')')))
      Items.push_back(std::move(Item));
    else
      Items.back() += "," + Item;
  }
  return Items;
}

static StringRef unquote(StringRef Text) {
  bool Quoted = Text.size() >= 2 && Text.front() == '"' && Text.back() == '"';
  return Quoted ? Text.drop_front().drop_back() : Text;
}

namespace {

struct Match {
  const FlagRow *Row = nullptr;
  /// None if it is the next word.
  std::optional<StringRef> Value;
};

class Translator {
public:
  Translator(StringRef Directory, FileSystem &FS, Flags &Result)
      : Directory(Directory), FS(FS), Result(Result) {}

  Error run(ArrayRef<std::string> Words, FlagSyntax Syntax);

private:
  Error translate(ArrayRef<std::string> Words, FlagSyntax Syntax);
  Error apply(const FlagRow &Row, StringRef Value);
  Error applyItem(const FlagRow &Row, StringRef Item);
  Error readOptionsFile(StringRef Name, FlagSyntax Syntax);
  Error addTemplate(StringRef Value);
  void passToClang(StringRef Word);

  std::string path(StringRef Name) const {
    return realPath(FS, absolutePath(Directory, unquote(Name)));
  }

  static constexpr unsigned MaxOptionsFiles = 64;

  StringRef Directory;
  FileSystem &FS;
  Flags &Result;
  /// Gathered until the end, since an option and its value may come through
  /// separate `-Xcompiler`s.
  std::vector<std::string> ForHost;
  unsigned OptionsFiles = 0;
};

} // namespace

static Match findFlag(ArrayRef<FlagRow> Table, StringRef Word) {
  auto [Name, Value] = Word.split('=');
  for (const FlagRow &Row : Table)
    if (Name == Row.Short || (Name == Row.Long && !Name.empty()))
      return {&Row, Name == Word ? std::nullopt : std::optional(Value)};
  for (const FlagRow &Row : Table)
    if (is_contained({FlagValue::Attached, FlagValue::AttachedList},
                     Row.Value) &&
        Word.starts_with(Row.Short))
      return {&Row, Word.drop_front(Row.Short.size())};
  return {};
}

Error Translator::translate(ArrayRef<std::string> Words, FlagSyntax Syntax) {
  // What follows these is an ordinary option, or its value.
  auto IsTransparent = [](StringRef Word) {
    return is_contained({"-Xclang", "-Xpreprocessor", "-Xarch_host"}, Word);
  };
  auto Rest = to_vector_of<StringRef>(
      make_filter_range(reverse(Words), std::not_fn(IsTransparent)));
  while (!Rest.empty()) {
    StringRef Word = Rest.pop_back_val();
    if (Word.consume_front("@")) {
      if (Error Failure = readOptionsFile(Word, Syntax))
        return Failure;
      continue;
    }
    Match Found;
    if (Syntax == FlagSyntax::Nvcc)
      Found = findFlag(tables::Nvcc, Word);
    if (!Found.Row)
      Found = findFlag(tables::Host, Word);
    if (!Found.Row) {
      passToClang(Word);
      continue;
    }
    if (!Found.Value && Found.Row->Value != FlagValue::None) {
      if (Rest.empty())
        return createStringError("the compiler flag '" + Word +
                                 "' needs a value");
      Found.Value = Rest.pop_back_val();
    }
    if (Error Failure = apply(*Found.Row, Found.Value.value_or("")))
      return Failure;
  }
  return Error::success();
}

Error Translator::run(ArrayRef<std::string> Words, FlagSyntax Syntax) {
  size_t OldMacros = Result.Macros.size(), OldDirs = Result.IncludeDirs.size();
  if (Error Failure = translate(Words, Syntax))
    return Failure;
  size_t OwnMacros = Result.Macros.size(), OwnDirs = Result.IncludeDirs.size();
  while (!ForHost.empty())
    if (Error Failure = translate(std::exchange(ForHost, {}), FlagSyntax::Host))
      return Failure;
  // nvcc gives the host compiler those flags first, and then its own.
  auto Reorder = [](std::vector<std::string> &List, size_t Old, size_t Own) {
    std::rotate(List.begin() + Old, List.begin() + Own, List.end());
  };
  if (Syntax == FlagSyntax::Nvcc) {
    Reorder(Result.Macros, OldMacros, OwnMacros);
    Reorder(Result.IncludeDirs, OldDirs, OwnDirs);
  }
  return Error::success();
}

Error Translator::apply(const FlagRow &Row, StringRef Value) {
  if (!is_contained({FlagValue::List, FlagValue::AttachedList}, Row.Value))
    return applyItem(Row, Value);
  if (Row.Effect == FlagEffect::HostFlags)
    Value = unquote(Value);
  for (const std::string &Item : Row.Effect == FlagEffect::Define
                                     ? splitDefinitions(Value)
                                     : splitList(Value))
    if (Error Failure = applyItem(Row, Item))
      return Failure;
  return Error::success();
}

/// None for `native` and `all`.
static std::optional<unsigned> architectureOf(StringRef Text) {
  // In `arch=compute_80,code=sm_86`, the first is what the source sees.
  if (size_t At = Text.find("arch="); At != StringRef::npos)
    Text = Text.substr(At);
  if (uint16_t Number = 0; !Text.split('_').second.consumeInteger(10, Number))
    return Number * 10U;
  return std::nullopt;
}

Error Translator::applyItem(const FlagRow &Row, StringRef Item) {
  if (Item.empty() && Row.Value != FlagValue::None)
    return Error::success();
  switch (Row.Effect) {
  case FlagEffect::None:
    break;
  case FlagEffect::Define:
    Result.Macros.push_back("-D" + Item.str());
    break;
  case FlagEffect::Undefine:
    Result.Macros.push_back("-U" + Item.str());
    break;
  case FlagEffect::Macro:
    if (Item == Row.When)
      Result.Implied.emplace(Row.Macro);
    else
      Result.Implied.erase(Row.Macro.str());
    break;
  case FlagEffect::IncludeDir:
    Result.IncludeDirs.push_back(path(Item));
    break;
  case FlagEffect::QuoteDir:
    Result.QuoteDirs.push_back(path(Item));
    break;
  case FlagEffect::ForcedInclude:
    // One that is not in the directory is looked for on the include path.
    Result.ForcedIncludes.push_back(isFile(FS, path(Item)) ? path(Item)
                                                           : Item.str());
    break;
  case FlagEffect::HeaderTemplate:
    return addTemplate(Item);
  case FlagEffect::ClangPath:
    Result.Other.push_back(Row.Short.str() + path(Item));
    break;
  case FlagEffect::TemplateDepth:
    if (all_of(Item, isDigit))
      passToClang("-ftemplate-depth=" + Item.str());
    break;
  case FlagEffect::Language:
    Result.Lang = StringSwitch<std::optional<Language>>(Item)
                      .Cases({"c", "c-header"}, Language::C)
                      .Cases({"c++", "c++-header"}, Language::Cxx)
                      .Cases({"cu", "cuda"}, Language::Cuda)
                      .Default(std::nullopt);
    break;
  case FlagEffect::Standard:
    Result.Standard = Item;
    break;
  case FlagEffect::Architecture:
    Result.Architecture = architectureOf(Item);
    break;
  case FlagEffect::OtherArchitecture:
    if (std::optional<unsigned> Number = architectureOf(Item))
      Result.OtherArchitectures.insert(*Number);
    break;
  case FlagEffect::HostCompiler:
    Result.HostCompiler = sys::path::filename(unquote(Item));
    break;
  case FlagEffect::CudaPath:
    Result.CudaPath = path(Item);
    break;
  case FlagEffect::HostFlags:
    append_range(ForHost, splitWords(Item));
    break;
  case FlagEffect::OptionsFile:
    return readOptionsFile(Item, FlagSyntax::Nvcc);
  }
  return Error::success();
}

Error Translator::addTemplate(StringRef Value) {
  auto [File, Header] = Value.rsplit('=');
  if (Header.empty())
    return createStringError("--header-template takes FILE=HEADER, not '" +
                             Value + "'");
  if (Expected<std::string> Text = readText(FS, path(File)); !Text)
    return createStringError("cannot read the header template '" + File +
                             "': " + toString(Text.takeError()));
  Result.Templates[Header.str()] = path(File);
  return Error::success();
}

Error Translator::readOptionsFile(StringRef Name, FlagSyntax Syntax) {
  std::string Path = path(Name);
  if (++OptionsFiles > MaxOptionsFiles)
    return createStringError("more than " + Twine(MaxOptionsFiles) +
                             " options files; does '" + Path +
                             "' name itself?");
  // CMake writes its module maps during the build, and they hold no flag that
  // is kept.
  if (Name.ends_with(".modmap"))
    return Error::success();
  Expected<std::string> Text = readText(FS, Path);
  if (!Text)
    return createStringError("cannot read the options file '" + Path +
                             "': " + toString(Text.takeError()));
  StringRef Line = *Text;
  Line.consume_front(ByteOrderMark);
  return translate(splitWords(Line), Syntax);
}

void Translator::passToClang(StringRef Word) {
  if (Word.starts_with("-fopenmp="))
    Word = "-fopenmp";
  if (any_of(tables::Verbatim, [&](StringRef Pattern) {
        return Pattern.consume_back("*") ? Word.starts_with(Pattern)
                                         : Word == Pattern;
      }))
    Result.Other.emplace_back(Word);
}

Error translateFlags(ArrayRef<std::string> Words, FlagSyntax Syntax,
                     StringRef Directory, FileSystem &FS, Flags &Result) {
  return Translator(Directory, FS, Result).run(Words, Syntax);
}

} // namespace xfer::driver
