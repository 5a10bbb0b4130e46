// Reads and writes the YAML of a `.xfer-tidy` file.

#ifndef XFER_DRIVER_CONFIG_CONFIGFORMAT_H
#define XFER_DRIVER_CONFIG_CONFIGFORMAT_H

#include "driver/config/Config.h"

namespace xfer::driver {

/// The keys of a wrapper that give the position of an argument.
inline constexpr Choice<std::optional<unsigned> lower::Wrapper::*>
    ArgumentKeys[] = {
        {"pointer", &lower::Wrapper::Pointer},
        {"size", &lower::Wrapper::Size},
        {"destination", &lower::Wrapper::Destination},
        {"source", &lower::Wrapper::Source},
        {"destination-offset", &lower::Wrapper::DestinationOffset},
        {"source-offset", &lower::Wrapper::SourceOffset},
        {"stream", &lower::Wrapper::Stream},
};

/// An error starts with \p Path, the line and the column.
llvm::Expected<Config> parseConfig(llvm::StringRef Text, llvm::StringRef Path);

/// Writes every key, in a form that `parseConfig` reads back.
void printConfig(const Config &Which, llvm::raw_ostream &Out);

/// Writes a config that has only \p Flags.
void printFlagsConfig(llvm::ArrayRef<std::string> Flags,
                      llvm::raw_ostream &Out);

void printWrappers(llvm::ArrayRef<lower::Wrapper> Wrappers,
                   llvm::raw_ostream &Out);

} // namespace xfer::driver

#endif
