// Aligns a chain with the user's frames of a stack.

#include "runtime-verify/trace/Chains.h"
#include <algorithm>
#include <filesystem>

using namespace xfer;

namespace fs = std::filesystem;

bool xfer::isUserFrame(const Frame &F) {
  constexpr std::string_view Libraries[] = {
      "/include/c++/", "/include/cccl/", "/include/thrust/",
      "/include/cub/", "/include/cuda/", "/include/cuda_runtime.h"};
  return F.Line && !F.Module.starts_with("python") &&
         !F.Module.starts_with("libpython") &&
         std::ranges::none_of(Libraries, [&](std::string_view Part) {
           return F.File.find(Part) != std::string::npos;
         });
}

static bool endsWithPath(const std::string &Path, const std::string &Tail) {
  return Path == Tail || Path.ends_with("/" + Tail);
}

bool ChainMatcher::isSameFile(const std::string &Traced,
                              const std::string &Named) const {
  // For a file's first function, addr2line may give the right line but the name
  // of nvcc's intermediate file, tmpxft_00001a2b_00000000-6_STEM.cudafe1.cpp.
  if (Traced.ends_with(".cudafe1.cpp")) {
    std::string Stem = fs::path(Traced).stem().stem();
    if (Stem.starts_with("tmpxft_"))
      Stem.erase(0, Stem.find('_', Stem.find('-')) + 1);
    return Stem == fs::path(Named).stem();
  }

  std::string Path = fs::path(Traced).lexically_normal();
  fs::path Whole = (fs::path(Directory) / Named).lexically_normal();
  // Within this checkout, a file with the same name is another file.
  if (Path == Whole ||
      (Directory.size() > 1 && Path.starts_with(Directory + "/")))
    return Path == Whole;

  // The program was built in another checkout, or with its paths remapped.
  std::string Tail = Whole.lexically_relative(Directory);
  if (Tail.empty() || Tail.starts_with(".."))
    Tail = fs::path(Named).lexically_normal();
  while (Tail.starts_with("../"))
    Tail.erase(0, 3);
  return endsWithPath(Path, Tail) || endsWithPath(Whole, Path);
}

/// Debug information puts a call in a macro's argument on the macro's line.
unsigned ChainMatcher::firstLineOfStatement(const Place &Where) {
  auto [Known, IsNew] = Sources.try_emplace(Where.File);
  std::vector<std::string> &Source = Known->second;
  if (IsNew)
    Source = readSource(Directory, Where.File);
  unsigned Line = Where.Line;
  while (Line > 1 && Line <= Source.size() &&
         (Source[Line - 2].ends_with('(') || Source[Line - 2].ends_with(',')))
    --Line;
  return Line;
}

bool ChainMatcher::isAt(const Frame &F, const Place &Where) {
  return F.Line && F.Line <= Where.EndLine &&
         F.Line >= firstLineOfStatement(Where) &&
         isSameFile(F.File, Where.File);
}

bool ChainMatcher::cameThrough(const Site &S, const Chain &Way) {
  // One frame may be at several places, so the search goes on from the last.
  auto Last = S.Stack.begin(), Unmatched = Last;
  bool LacksFrame = false;
  for (const Place &Where : Way) {
    auto Found = std::find_if(Last, S.Stack.end(),
                              [&](const Frame &F) { return isAt(F, Where); });
    if (Found == S.Stack.end()) {
      LacksFrame = true;
      continue;
    }
    if (LacksFrame && Unmatched < Found &&
        std::any_of(Unmatched, Found, isUserFrame))
      return false;
    LacksFrame = false;
    Last = Found;
    Unmatched = Found + 1;
  }
  return Unmatched != S.Stack.begin() &&
         (!LacksFrame || std::none_of(Unmatched, S.Stack.end(), isUserFrame));
}

std::vector<Chain> xfer::chainsOf(const Finding &F) {
  if (F.Chains.empty()) {
    std::vector<Chain> Ways;
    Ways.reserve(F.Calls.size());
    for (const Place &Call : F.Calls)
      Ways.push_back({Call, F.Where});
    if (Ways.empty())
      Ways.push_back({F.Where});
    return Ways;
  }

  auto IsTold = [&](const Place &Where) {
    return Where == F.Where || std::ranges::count(F.Notes, Where, &Note::Where);
  };
  std::vector<Chain> Ways = F.Chains;
  for (Chain &Way : Ways)
    while (Way.size() > 1 && !IsTold(Way.back()))
      Way.pop_back();
  return Ways;
}
