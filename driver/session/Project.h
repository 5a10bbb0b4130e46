// Decides which files a run parses, and with what flags.

#ifndef XFER_DRIVER_SESSION_PROJECT_H
#define XFER_DRIVER_SESSION_PROJECT_H

#include "driver/command/Command.h"
#include "driver/command/Database.h"
#include "driver/config/Config.h"
#include "driver/guess/FlagGuesser.h"

namespace xfer::driver {

struct ProjectOptions {
  /// What relative paths start from. A real path.
  std::string Directory;
  /// `-p`: a compile database, or its directory.
  std::string BuildDir;
  /// The flags after `--`, which keep a database from being looked for.
  std::optional<std::vector<std::string>> FixedFlags;
  std::vector<std::string> ExtraArgsBefore, ExtraArgs;
  std::string CudaPath;
  ConfigOverrides Overrides;
};

struct Source {
  Command Job;
  const Config *Rules;
  /// It is parsed only because it includes a named header, and its own findings
  /// are not reported.
  bool OnlyForHeader = false;
  /// What guesses its flags, if nothing gave it any.
  FlagGuesser *Guesser = nullptr;
};

struct Selection {
  /// By real path.
  std::map<std::string, Source> Sources;
  /// Files that cannot be parsed, and why.
  std::map<std::string, std::string> Unusable;
  /// The headers that were named.
  std::set<std::string> Headers;
  std::set<std::string> FactsFiles;
  Guesses Guessed;
  size_t Excluded = 0;
  /// It has every source of the compile database.
  bool IsWholeBuild = false;
};

/// Remembers the configs and databases that it reads, so it serves for one run.
class Project {
public:
  Project(ProjectOptions Opts, FileSystem &FS);

  /// \p Paths may name sources, headers, directories and facts files. With
  /// none, it takes the whole database.
  llvm::Expected<Selection> select(llvm::ArrayRef<std::string> Paths);

  /// Adds every source in the databases that `select` has consulted.
  llvm::Error addDatabases(Selection &Result);

  ConfigFinder &configs() { return Configs; }

private:
  llvm::Error addPath(llvm::StringRef Path, Selection &Result);
  llvm::Error addDirectory(llvm::StringRef Directory, Selection &Result);
  llvm::Error addSource(llvm::StringRef File, Selection &Result);
  llvm::Error addHeaders(Selection &Result);
  llvm::Expected<std::vector<std::string>>
  sourcesAround(llvm::StringRef Header);

  /// The guesser for the tree that \p File lies in.
  FlagGuesser &guesserFor(llvm::StringRef File);
  llvm::Error addGuess(const std::string &Flag, Command &Job,
                       Selection &Result);
  /// Gives each source whose flags are guessed those that suit its whole tree.
  llvm::Error addSharedGuesses(Selection &Result);

  /// Null if there is none.
  llvm::Expected<const Database *> databaseFor(llvm::StringRef Directory);
  /// All that have a say, in order. \p Entry may be null, or another file's.
  llvm::Expected<Flags> flagsFor(llvm::StringRef File, const Config &Rules,
                                 const Database::Entry *Entry, bool IsOwnEntry,
                                 bool RunsNvcc);
  /// Leaves the toolkit to be found.
  llvm::Expected<Command> commandFor(llvm::StringRef File, const Config &Rules,
                                     const Database *Build);
  llvm::Expected<Toolkit> toolkitFor(const Flags &Options,
                                     const Database::Entry *Entry);

  ProjectOptions Opts;
  FileSystem &FS;
  ConfigFinder Configs;
  llvm::StringMap<Database> Databases;
  /// By the root of the tree.
  std::map<std::string, FlagGuesser> Guessers;
  /// By the hint that led to it; the default one by "".
  llvm::StringMap<std::optional<Toolkit>> Toolkits;
};

} // namespace xfer::driver

#endif
