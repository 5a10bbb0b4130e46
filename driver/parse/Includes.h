// What a source includes, as the preprocessor sees it during a parse.

#ifndef XFER_DRIVER_PARSE_INCLUDES_H
#define XFER_DRIVER_PARSE_INCLUDES_H

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace xfer::driver {

/// The system headers that a source includes, itself or through the project's
/// headers, and the macros of the project that could change their meaning.
struct LibraryIncludes {
  struct Header {
    /// As it is spelled.
    std::string Name;
    /// How many of `Macros` precede its first inclusion.
    size_t MacrosBefore = 0;

    bool operator==(const Header &) const = default;
  };

  std::vector<Header> Headers;
  /// Those that are set or unset before the last of the headers, in order.
  std::vector<std::string> Macros;
};

/// Takes the directives of the project's files in the order of a parse.
class LibraryIncludesBuilder {
public:
  explicit LibraryIncludesBuilder(LibraryIncludes &Result) : Result(Result) {}

  void addMacro(std::string Name) { Pending.push_back(std::move(Name)); }
  void addHeader(std::string Name);

private:
  LibraryIncludes &Result;
  std::vector<std::string> Pending;
};

struct Includes {
  /// The real paths of the project's headers.
  std::vector<std::string> Project;
  LibraryIncludes Libraries;
};

/// Has \p Parse fill in \p Result as it goes.
void recordIncludes(clang::Preprocessor &Parse, Includes &Result);

} // namespace xfer::driver

#endif
