// Guesses the flags of sources that come with none.

#ifndef XFER_DRIVER_GUESS_FLAGGUESSER_H
#define XFER_DRIVER_GUESS_FLAGGUESSER_H

#include "driver/command/Command.h"
#include "driver/guess/SourceTree.h"
#include "driver/parse/Directives.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include <map>
#include <set>

namespace xfer::driver {

using FlagList = llvm::SetVector<std::string, std::vector<std::string>,
                                 std::set<std::string>>;

/// What a run guessed. Directories are absolute.
struct Guesses {
  FlagList Flags;
  /// The macros that were defined because they hide CUDA code.
  std::set<std::string> Switches;
};

/// The flags, with the directories below \p Directory made relative to it.
std::vector<std::string> relativeFlags(const Guesses &Guessed,
                                       llvm::StringRef Directory);

/// Sentences that tell the user what was guessed.
std::vector<std::string> describe(const Guesses &Guessed,
                                  llvm::StringRef Directory);

/// Serves the sources of one tree.
class FlagGuesser {
public:
  FlagGuesser(FileSystem &FS, llvm::StringRef Root)
      : FS(FS), Root(Root), Tree(FS, Root) {}

  /// The flags with which \p Job finds its headers.
  FlagList searchPathOf(const Command &Job);

  /// The macros that hide CUDA code in the files that were seen so far, and
  /// that no header defines. They are meant for all sources, since a macro
  /// may change a class that several share.
  std::set<std::string> switches() const;

  /// The flag for the project's C++ standard, if the default will not do.
  std::optional<std::string> standard() const;

private:
  struct Walk;

  void visit(const std::string &File, Walk &State);
  /// The project's file that \p Include names, if there is one.
  std::optional<std::string> resolve(const Directive &Include,
                                     llvm::StringRef Includer, Walk &State);
  bool isInAny(llvm::ArrayRef<std::string> Directories,
               llvm::StringRef Header) const;
  bool isInSystem(llvm::StringRef Header) const;

  FileSystem &FS;
  std::string Root;
  SourceTree Tree;
  std::map<std::string, std::vector<Directive>> Scanned;
  /// By the first part of a header's name.
  llvm::StringMap<std::vector<std::string>> Installed;
};

} // namespace xfer::driver

#endif // XFER_DRIVER_GUESS_FLAGGUESSER_H
