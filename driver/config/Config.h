// What a `.xfer-tidy` file says, and which one governs a source.

#ifndef XFER_DRIVER_CONFIG_CONFIG_H
#define XFER_DRIVER_CONFIG_CONFIG_H

#include "checks/Registry.h"
#include "checks/analysis/lower/Wrapper.h"
#include "driver/io/Files.h"
#include "driver/io/Spelling.h"
#include "llvm/ADT/StringMap.h"

namespace xfer::driver {

constexpr llvm::StringLiteral ConfigFileName = ".xfer-tidy";

inline constexpr Choice<Impact> ImpactNames[] = {{"low", Impact::Low},
                                                 {"high", Impact::High}};

struct Config {
  /// The file that it was read from, if any.
  std::string Path;
  /// Globs that amend the default checks.
  std::string Checks;
  Impact MinImpact = Impact::Low;
  std::string HeaderFilter = ".*";
  /// Compiler flags and globs of paths, both relative to `directory()`.
  std::vector<std::string> Flags, Exclude;
  Settings Tuning;
  std::vector<lower::Wrapper> Wrappers;
  /// Where the name of each stands.
  std::vector<Place> WrapperPlaces;

  llvm::StringRef directory() const;
  bool enables(const Check &Which) const;
  bool excludes(llvm::StringRef File) const;
};

/// The options that win over every config file.
struct ConfigOverrides {
  /// Stands in for the nearest `.xfer-tidy`. Absolute.
  std::string File;
  std::string Checks;
  std::optional<Impact> MinImpact;
  std::optional<std::string> HeaderFilter;
  bool PeerAccessEnabled = false;
};

class ConfigFinder {
public:
  ConfigFinder(FileSystem &FS, ConfigOverrides Overrides)
      : FS(FS), Overrides(std::move(Overrides)) {}

  /// The config for the files in the absolute \p Directory. It lives as long as
  /// the finder.
  llvm::Expected<const Config &> forDirectory(llvm::StringRef Directory);
  llvm::Expected<const Config &> forFile(llvm::StringRef File);

private:
  llvm::Expected<const Config &> load(llvm::StringRef Path);

  FileSystem &FS;
  ConfigOverrides Overrides;
  llvm::StringMap<Config> ByPath;
  llvm::StringMap<const Config *> ByDirectory;
};

llvm::Error validateRegex(llvm::StringRef Pattern);

} // namespace xfer::driver

#endif
