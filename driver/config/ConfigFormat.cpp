// Reads and writes the YAML of a `.xfer-tidy` file.

#include "driver/config/ConfigFormat.h"
#include "driver/command/Flags.h"
#include "driver/config/CheckFilter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
using xfer::lower::Wrapper;

namespace xfer::driver {

constexpr unsigned ConfigVersion = 1;

namespace {

struct Threshold {
  StringRef Name;
  uint64_t Settings::*Value;
};

constexpr Threshold Thresholds[] = {
    {"small-async-bytes", &Settings::SmallAsyncBytes},
    {"min-register-bytes", &Settings::MinRegisterBytes},
    {"min-alloc-iterations", &Settings::MinAllocIterations},
    {"small-staged-bytes", &Settings::SmallStagedBytes},
    {"small-copy-bytes", &Settings::SmallCopyBytes},
    {"min-small-copies", &Settings::MinSmallCopies},
    {"min-pageable-bytes", &Settings::MinPageableBytes},
    {"max-register-once-bytes", &Settings::MaxRegisterOnceBytes},
};

constexpr Choice<Wrapper::Kind> EffectNames[] = {
    {"allocate", Wrapper::Kind::Allocate},
    {"release", Wrapper::Kind::Release},
    {"register", Wrapper::Kind::Register},
    {"unregister", Wrapper::Kind::Unregister},
    {"copy", Wrapper::Kind::Copy},
    {"wait", Wrapper::Kind::Wait},
    {"own", Wrapper::Kind::Own},
};

constexpr Choice<Allocator> MemoryNames[] = {
    {"pageable", Allocator::Malloc}, {"pinned", Allocator::Pinned},
    {"managed", Allocator::Managed}, {"device", Allocator::Device},
    {"pool", Allocator::Pool},
};

constexpr Choice<Direction> DirectionNames[] = {
    {"to-device", Direction::HostToDevice},
    {"to-host", Direction::DeviceToHost},
    {"device-to-device", Direction::DeviceToDevice},
    {"host-to-host", Direction::HostToHost},
    {"inferred", Direction::Inferred},
};

/// Keeps the first error, and reads nothing after it.
class ConfigReader {
public:
  ConfigReader(StringRef Text, StringRef Path) : Path(Path), Yaml(Text, Files) {
    Files.setDiagHandler(
        [](const SMDiagnostic &What, void *Reader) {
          static_cast<ConfigReader *>(Reader)->record(What);
        },
        this);
  }

  Expected<Config> read();

private:
  struct Key {
    StringRef Name;
    std::function<void(yaml::Node &)> Read;
  };

  void readConfig(yaml::Node &Node, Config &Result);
  void readThresholds(yaml::Node &Node, Settings &Result);
  Wrapper readWrapper(yaml::Node &Node, Place &NamePlace);

  /// Returns the keys that were there.
  StringSet<> readMapping(yaml::Node &Node, ArrayRef<Key> Keys);
  /// A lone item stands for a list of one.
  void readList(yaml::Node &Node, function_ref<void(yaml::Node &)> ReadItem);
  std::string readText(yaml::Node &Node);

  template <typename T, typename Parser>
  Key value(StringRef Name, T &Result, Parser Parse) {
    return {Name, [&, Parse](yaml::Node &Node) {
              check(Node, Parse(readText(Node)).moveInto(Result));
            }};
  }

  template <typename T, size_t N>
  Key choice(StringRef Name, T &Result, const Choice<T> (&Choices)[N]) {
    return value(Name, Result,
                 [&](StringRef Word) { return parseChoice(Choices, Word); });
  }

  void check(yaml::Node &Node, Error Outcome) {
    if (Outcome)
      fail(Node, toString(std::move(Outcome)));
  }

  void fail(yaml::Node &Node, const Twine &Why) { Yaml.printError(&Node, Why); }

  Place placeOf(const yaml::Node &Node) const {
    auto [Line, Column] = Files.getLineAndColumn(Node.getSourceRange().Start);
    auto [EndLine, EndColumn] =
        Files.getLineAndColumn(Node.getSourceRange().End);
    return {Path.str(), Line, Column, EndLine, EndColumn};
  }

  void record(const SMDiagnostic &What) {
    if (Failure.empty())
      Failure = (Path + ":" + Twine(What.getLineNo()) + ":" +
                 Twine(What.getColumnNo() + 1) + ": " + What.getMessage())
                    .str();
  }

  StringRef Path;
  SourceMgr Files;
  yaml::Stream Yaml;
  std::string Failure;
};

} // namespace

/// In all of YAML's spellings, as clang-tidy takes them.
static Expected<bool> parseTruth(StringRef Word) {
  if (std::optional<bool> Truth = yaml::parseBool(Word))
    return *Truth;
  return createStringError("'" + Word + "' is not one of: true, false");
}

/// LLVM's parser has a node of its own only for a value that is left out.
static bool isNull(const yaml::Node &Node) {
  const auto *Scalar = dyn_cast<yaml::ScalarNode>(&Node);
  return isa<yaml::NullNode>(Node) ||
         (Scalar && is_contained({"~", "null", "Null", "NULL"},
                                 Scalar->getRawValue().rtrim()));
}

Expected<Config> ConfigReader::read() {
  Config Result{.Path = Path.str()};
  yaml::document_iterator Document = Yaml.begin();
  if (yaml::Node *Root = Document->getRoot())
    readConfig(*Root, Result);
  if (Failure.empty() && ++Document != Yaml.end())
    if (yaml::Node *Next = Document->getRoot();
        Next && !isa<yaml::NullNode>(Next))
      fail(*Next, "a config holds one YAML document");
  if (!Failure.empty())
    return createStringError(Failure);
  return Result;
}

void ConfigReader::readConfig(yaml::Node &Node, Config &Result) {
  auto Version = [&](yaml::Node &Value) {
    if (std::string Text = readText(Value); Text != utostr(ConfigVersion))
      fail(Value, "this xfer-tidy reads configs of version " +
                      Twine(ConfigVersion) + ", not '" + Text + "'");
  };
  auto Glob = [&](yaml::Node &Item) {
    std::string Globs = readText(Item);
    check(Item, validateCheckGlobs(Globs));
    Result.Checks += (Result.Checks.empty() ? "" : ",") + Globs;
  };
  auto HeaderFilter = [&](yaml::Node &Value) {
    Result.HeaderFilter = readText(Value);
    check(Value, validateRegex(Result.HeaderFilter));
  };
  auto Flags = [&](yaml::Node &Value) {
    if (isa<yaml::SequenceNode>(Value))
      readList(Value, [&](yaml::Node &Item) {
        Result.Flags.push_back(readText(Item));
      });
    else if (!isNull(Value))
      Result.Flags = splitWords(readText(Value));
  };
  auto Globs = [&](StringRef Name, std::vector<std::string> &Into) -> Key {
    return {Name, [&](yaml::Node &Value) {
              readList(Value, [&](yaml::Node &Item) {
                Into.push_back(readText(Item));
              });
            }};
  };
  auto Row = [&](yaml::Node &Item) {
    Result.Wrappers.push_back(
        readWrapper(Item, Result.WrapperPlaces.emplace_back()));
  };
  readMapping(
      Node, {{"version", Version},
             {"checks", [&](yaml::Node &Value) { readList(Value, Glob); }},
             choice("min-impact", Result.MinImpact, ImpactNames),
             {"header-filter", HeaderFilter},
             {"flags", Flags},
             Globs("exclude", Result.Exclude),
             Globs("hot", Result.Tuning.Hot),
             Globs("cold", Result.Tuning.Cold),
             value("peer-access-enabled",
                   Result.Tuning.PeerAccessEnabledElsewhere, parseTruth),
             {"thresholds",
              [&](yaml::Node &Value) { readThresholds(Value, Result.Tuning); }},
             {"wrappers", [&](yaml::Node &Value) { readList(Value, Row); }}});
  if (!Result.Tuning.Hot.empty() || !Result.Tuning.Cold.empty())
    Result.Tuning.Directory = Result.directory();
}

void ConfigReader::readThresholds(yaml::Node &Node, Settings &Result) {
  std::vector<Key> Keys;
  for (const auto &[Name, Member] : Thresholds)
    Keys.push_back(Name.ends_with("-bytes")
                       ? value(Name, Result.*Member, parseSize)
                       : value(Name, Result.*Member, parseCount));
  readMapping(Node, Keys);
}

namespace {
struct WrapperShape {
  SmallVector<StringRef> Required, Optional;
};
} // namespace

static WrapperShape shapeOf(Wrapper::Kind Effect) {
  switch (Effect) {
  case Wrapper::Kind::Allocate:
    return {{"memory"}, {"pointer", "size"}};
  case Wrapper::Kind::Release:
    return {{"memory", "pointer"}, {}};
  case Wrapper::Kind::Register:
    return {{"pointer"}, {"size"}};
  case Wrapper::Kind::Unregister:
    return {{"pointer"}, {}};
  case Wrapper::Kind::Copy:
    return {
        {"destination", "source"},
        {"size", "stream", "direction", "destination-offset", "source-offset"}};
  case Wrapper::Kind::Own:
    return {{"memory"}, {"size"}};
  case Wrapper::Kind::Wait:
    return {{}, {"stream"}};
  }
  llvm_unreachable("every effect has a shape");
}

Wrapper ConfigReader::readWrapper(yaml::Node &Node, Place &NamePlace) {
  Wrapper Row;
  auto ReadName = [&](yaml::Node &Value) {
    Row.Name = readText(Value);
    NamePlace = placeOf(Value);
  };
  std::vector<Key> Keys = {{"name", ReadName},
                           choice("effect", Row.Effect, EffectNames),
                           choice("memory", Row.Memory, MemoryNames),
                           choice("direction", Row.Way, DirectionNames)};
  for (const auto &[Name, Member] : ArgumentKeys)
    Keys.push_back(value(Name, Row.*Member, parseCount));
  StringSet<> Given = readMapping(Node, Keys);
  Row.Name.erase(0, Row.Name.find_first_not_of(':'));

  WrapperShape Shape = shapeOf(Row.Effect);
  Shape.Required.insert(Shape.Required.begin(), {"name", "effect"});
  for (const Key &Each : Keys) {
    bool Required = is_contained(Shape.Required, Each.Name);
    if (Required && !Given.contains(Each.Name))
      fail(Node, "this wrapper needs the key '" + Each.Name + "'");
    if (!Required && Given.contains(Each.Name) &&
        !is_contained(Shape.Optional, Each.Name))
      fail(Node, "the key '" + Each.Name + "' means nothing for the effect '" +
                     nameOf(EffectNames, Row.Effect) + "'");
  }
  return Row;
}

StringSet<> ConfigReader::readMapping(yaml::Node &Node, ArrayRef<Key> Keys) {
  StringSet<> Given;
  auto *Mapping = dyn_cast<yaml::MappingNode>(&Node);
  if (!Mapping) {
    if (!isNull(Node))
      fail(Node, "expected lines of the form 'key: value'");
    return Given;
  }
  for (yaml::KeyValueNode &Pair : *Mapping) {
    yaml::Node *KeyNode = Pair.getKey();
    if (!KeyNode)
      break;
    std::string Name = readText(*KeyNode);
    const Key *Known =
        find_if(Keys, [&](const Key &Each) { return Each.Name == Name; });
    if (Known == Keys.end())
      fail(*KeyNode, "unknown key '" + Name + "'; did you mean '" +
                         nearestName(Keys, Name) + "'?");
    else if (!Given.insert(Name).second)
      fail(*KeyNode, "the key '" + Name + "' is given twice");
    else if (yaml::Node *Value = Pair.getValue())
      Known->Read(*Value);
    if (!Failure.empty())
      break;
  }
  return Given;
}

void ConfigReader::readList(yaml::Node &Node,
                            function_ref<void(yaml::Node &)> ReadItem) {
  if (auto *List = dyn_cast<yaml::SequenceNode>(&Node)) {
    for (yaml::Node &Item : *List) {
      ReadItem(Item);
      if (!Failure.empty())
        break;
    }
  } else if (!isNull(Node)) {
    ReadItem(Node);
  }
}

std::string ConfigReader::readText(yaml::Node &Node) {
  SmallString<64> Storage;
  if (auto *Scalar = dyn_cast<yaml::ScalarNode>(&Node))
    return fromStrictUtf8(Scalar->getValue(Storage));
  if (auto *Block = dyn_cast<yaml::BlockScalarNode>(&Node))
    return fromStrictUtf8(Block->getValue());
  if (isa<yaml::AliasNode>(Node))
    fail(Node, "a value that starts with '*' needs quotes");
  else if (!isa<yaml::NullNode>(Node))
    fail(Node, "expected a single value");
  return "";
}

/// YAML forbids tabs in indentation, but editors put them there.
static std::string indentWithSpaces(StringRef Text) {
  std::string Result;
  bool InIndent = true;
  for (char C : Text) {
    if (InIndent && C == '\t')
      Result.append(2, ' ');
    else
      Result += C;
    InIndent = C == '\n' || (InIndent && isSpace(C));
  }
  return Result;
}

Expected<Config> parseConfig(StringRef Text, StringRef Path) {
  std::string Plain = indentWithSpaces(toStrictUtf8(Text));
  return ConfigReader(Plain, Path).read();
}

static std::string quoted(StringRef Text) {
  return '"' + yaml::escape(toStrictUtf8(Text), /*EscapePrintable=*/false) +
         '"';
}

static std::string quotedList(ArrayRef<std::string> Items) {
  return "[" + join(map_range(Items, quoted), ", ") + "]";
}

void printWrappers(ArrayRef<Wrapper> Wrappers, raw_ostream &Out) {
  Out << "wrappers:" << (Wrappers.empty() ? " []\n" : "\n");
  for (const Wrapper &Row : Wrappers) {
    Out << "  - {name: " << quoted(Row.Name)
        << ", effect: " << nameOf(EffectNames, Row.Effect);
    if (Row.Memory != Allocator::Unknown)
      Out << ", memory: " << nameOf(MemoryNames, Row.Memory);
    if (Row.Effect == Wrapper::Kind::Copy)
      Out << ", direction: " << nameOf(DirectionNames, Row.Way);
    for (const auto &[Name, Member] : ArgumentKeys)
      if (std::optional<unsigned> Argument = Row.*Member)
        Out << ", " << Name << ": " << *Argument;
    Out << "}\n";
  }
}

void printFlagsConfig(ArrayRef<std::string> Flags, raw_ostream &Out) {
  Out << "version: " << ConfigVersion
      << "\nflags:" << (Flags.empty() ? " []\n" : "\n");
  for (StringRef Flag : Flags)
    Out << "  - " << quoted(Flag) << '\n';
}

void printConfig(const Config &Which, raw_ostream &Out) {
  Out << "version: " << ConfigVersion << "\nchecks:\n";
  for (const Check &Each : allChecks())
    Out << "  - " << (Which.enables(Each) ? "" : "-") << Each.Name << '\n';
  Out << "min-impact: " << nameOf(ImpactNames, Which.MinImpact)
      << "\nheader-filter: " << quoted(Which.HeaderFilter)
      << "\nflags: " << quotedList(Which.Flags)
      << "\nexclude: " << quotedList(Which.Exclude)
      << "\nhot: " << quotedList(Which.Tuning.Hot)
      << "\ncold: " << quotedList(Which.Tuning.Cold)
      << "\npeer-access-enabled: "
      << toStringRef(Which.Tuning.PeerAccessEnabledElsewhere)
      << "\nthresholds:\n";
  for (const auto &[Name, Member] : Thresholds)
    Out << "  " << Name << ": " << Which.Tuning.*Member << '\n';
  printWrappers(Which.Wrappers, Out);
}

} // namespace xfer::driver
