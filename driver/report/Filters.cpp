// Filters findings by their header, their line, or a NOLINT comment.

#include "driver/report/Filters.h"
#include "driver/config/CheckFilter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace xfer::driver {

bool passesHeaderFilter(StringRef Pattern, StringRef File) {
  return !Pattern.empty() && Regex(Pattern).match(File);
}

Expected<LineFilter> LineFilter::parse(StringRef Text) {
  auto Refuse = [](const Twine &Why) {
    return createStringError(
        Why + R"(; write it like [{"name":"a.cu","lines":[[1,9]]}])");
  };
  LineFilter Filter;
  if (Text.empty())
    return Filter;
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return Refuse(toString(Parsed.takeError()));
  if (!Parsed->getAsArray())
    return Refuse("it is not an array");
  for (const json::Value &Item : *Parsed->getAsArray()) {
    File &Next = Filter.Files.emplace_back();
    std::vector<std::vector<int64_t>> Ranges;
    json::Path::Root Root("an entry");
    json::ObjectMapper Fields(Item, Root);
    if (!Fields || !Fields.map("name", Next.Name) ||
        !Fields.mapOptional("lines", Ranges))
      return Refuse(toString(Root.getError()));
    for (const std::vector<int64_t> &Range : Ranges) {
      if (Range.size() != 2 || Range[0] < 1 || Range[0] > Range[1])
        return Refuse("a range is a first line and a last");
      Next.Ranges.emplace_back(Range[0], Range[1]);
    }
  }
  return Filter;
}

static bool endsWithPath(StringRef File, StringRef Tail) {
  Tail.consume_front("./");
  return File.consume_back(Tail) &&
         (File.empty() || File.back() == '/' || Tail.starts_with("/"));
}

bool LineFilter::covers(const Place &Where) const {
  return any_of(Files, [&](const File &Each) {
    return endsWithPath(Where.File, Each.Name) &&
           (Each.Ranges.empty() || any_of(Each.Ranges, [&](auto Range) {
              return Range.first <= Where.Line && Where.Line <= Range.second;
            }));
  });
}

bool LineFilter::passes(const Finding &What) const {
  return Files.empty() || covers(What.Where) ||
         any_of(What.Notes,
                [&](const Note &Each) { return covers(Each.Where); });
}

static bool isSameList(StringRef Left, StringRef Right) {
  SmallVector<StringRef> One, Other;
  Left.split(One, ',');
  Right.split(Other, ',');
  return std::ranges::equal(One, Other, [](StringRef A, StringRef B) {
    return A.trim() == B.trim();
  });
}

std::vector<Suppressions::Range> Suppressions::scan(StringRef File) {
  struct Opening {
    Place Where;
    StringRef Checks;
  };
  constexpr StringLiteral Stem = "NOLINT";
  std::vector<Range> Result;
  std::vector<Opening> Open;
  // Blocks that name only another tool's checks are ignored.
  auto Unmatched = [&](const Opening &Half, StringRef Complaint) {
    if (Half.Checks == "*" || Half.Checks.contains("xfer"))
      Errors.push_back({Half.Where, Complaint.str()});
  };

  for (auto [Index, Text] : enumerate(Texts.lines(File))) {
    unsigned Line = Index + 1;
    for (size_t At = Text.find(Stem); At != StringRef::npos;
         At = Text.find(Stem, At + 1)) {
      StringRef Rest = Text.drop_front(At + Stem.size());
      StringRef Kind = Rest.take_while(isAlpha), Checks = "*";
      Rest = Rest.drop_front(Kind.size());
      if (Rest.consume_front("(") && Rest.contains(')'))
        Checks = Rest.split(')').first.trim();
      unsigned Column = At + 1;
      Opening Here{{File.str(), Line, Column, Line, Column}, Checks};

      if (Kind.empty()) {
        Result.push_back({Line, Line, Checks});
      } else if (Kind == "NEXTLINE") {
        Result.push_back({Line + 1, Line + 1, Checks});
      } else if (Kind == "BEGIN") {
        Open.push_back(Here);
      } else if (Kind == "END") {
        auto Begin = find_if(reverse(Open), [&](const Opening &Each) {
          return isSameList(Each.Checks, Checks);
        });
        if (Begin == Open.rend()) {
          Unmatched(Here, "no NOLINTBEGIN with the same checks comes before "
                          "this NOLINTEND");
          continue;
        }
        Result.push_back({Begin->Where.Line, Line, Checks});
        Open.erase(std::next(Begin).base());
      }
    }
  }
  for (const Opening &Each : Open)
    Unmatched(Each,
              "no NOLINTEND with the same checks follows this NOLINTBEGIN");
  return Result;
}

Suppressions::Suppressions(SourceTexts &Texts, ArrayRef<Occurrence> All)
    : Texts(Texts) {
  for (const Occurrence &Each : All)
    Statements.emplace(Each.Alone.Check, Each.Alone.Where.File,
                       Each.Alone.Where.Line);
}

bool Suppressions::isSilenced(const Place &Where, StringRef Check, Naming How) {
  auto [Known, IsNew] = Ranges.try_emplace(Where.File);
  if (IsNew)
    Known->second = scan(Where.File);
  auto [Entry, IsNewCheck] =
      Silenced.try_emplace({Where.File, Check.str(), How});
  BitVector &Lines = Entry->second;
  if (IsNewCheck) {
    // Lines count from 1, and a NOLINTNEXTLINE may stand on the last.
    Lines.resize(Texts.lines(Where.File).size() + 2);
    for (const Range &Each : Known->second)
      if (matchesAnyGlob(Each.Checks, Check) &&
          (How == Naming::Any || Each.Checks.contains("xfer")))
        Lines.set(Each.First, Each.Last + 1);
  }
  return Where.Line < Lines.size() && Lines[Where.Line];
}

bool Suppressions::suppresses(const Occurrence &Each) {
  StringRef Check = Each.Alone.Check;
  return any_of(Each.Anchors,
                [&](const Place &Where) {
                  return isSilenced(Where, Check, Naming::Any);
                }) ||
         any_of(Each.Chain, [&](const Link &Step) {
           const Place &Where = Step.Where;
           return !Statements.contains({Check, Where.File, Where.Line}) &&
                  isSilenced(Where, Check, Naming::Explicit);
         });
}

} // namespace xfer::driver
