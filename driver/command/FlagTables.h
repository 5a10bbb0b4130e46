// The options of nvcc and of the host compilers that take a value or affect
// parsing. Any other is dropped.

#ifndef XFER_DRIVER_COMMAND_FLAGTABLES_H
#define XFER_DRIVER_COMMAND_FLAGTABLES_H

#include "llvm/ADT/StringRef.h"

namespace xfer::driver {

enum class FlagEffect {
  None,
  Define,
  Undefine,
  IncludeDir,
  QuoteDir,
  ForcedInclude,
  HeaderTemplate,
  /// Clang takes it under its short name, with an absolute path.
  ClangPath,
  TemplateDepth,
  Language,
  Standard,
  Architecture,
  OtherArchitecture,
  HostCompiler,
  CudaPath,
  HostFlags,
  OptionsFile,
  /// Defines `Macro`, if it takes no value or is given the value `When`.
  /// Another value takes that back.
  Macro,
};

enum class FlagValue {
  None,
  /// `-name value` or `-name=value`.
  One,
  /// The same, or `-namevalue`.
  Attached,
  /// Like `One`, and split at commas.
  List,
  /// Like `Attached`, and split at commas.
  AttachedList,
};

struct FlagRow {
  llvm::StringRef Short, Long;
  FlagValue Value = FlagValue::One;
  FlagEffect Effect = FlagEffect::None;
  llvm::StringRef Macro, When;
};

namespace tables {
using E = FlagEffect;
using V = FlagValue;

// clang-format off
inline constexpr FlagRow Nvcc[] = {
    {"-D", "--define-macro", V::AttachedList, E::Define},
    {"-U", "--undefine-macro", V::AttachedList, E::Undefine},
    {"-I", "--include-path", V::AttachedList, E::IncludeDir},
    {"-isystem", "--system-include", V::List, E::ClangPath},
    {"-include", "--pre-include", V::List, E::ForcedInclude},
    {"-x", "--x", V::One, E::Language},
    {"-std", "--std", V::One, E::Standard},
    {"-ftemplate-depth", "--ftemplate-depth", V::One, E::TemplateDepth},
    {"-arch", "--gpu-architecture", V::One, E::Architecture},
    {"-gencode", "--generate-code", V::One, E::OtherArchitecture},
    {"-ccbin", "--compiler-bindir", V::One, E::HostCompiler},
    {"-Xcompiler", "--compiler-options", V::List, E::HostFlags},
    {"-optf", "--options-file", V::List, E::OptionsFile},
    // The linter's own, for a tree that was never built.
    {"--header-template", "", V::One, E::HeaderTemplate},

    {"-G", "--device-debug", V::None, E::Macro, "__CUDACC_DEBUG__"},
    {"-dc", "--device-c", V::None, E::Macro, "__CUDACC_RDC__"},
    {"-rdc", "--relocatable-device-code", V::One, E::Macro, "__CUDACC_RDC__", "true"},
    {"-ewp", "--extensible-whole-program", V::None, E::Macro, "__CUDACC_EWP__"},
    {"-extended-lambda", "--extended-lambda", V::None, E::Macro, "__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-extended-lambda", "--expt-extended-lambda", V::None, E::Macro, "__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", V::None, E::Macro, "__CUDACC_RELAXED_CONSTEXPR__"},
    {"-default-stream", "--default-stream", V::One, E::Macro, "CUDA_API_PER_THREAD_DEFAULT_STREAM", "per-thread"},

    // `-O` and `-Werror` are left out: to GCC they are whole options, and nvcc's
    // values for them are dropped like the names of input files.
    {"-arbin", "--archiver-binary"},
    {"-brief-diag", "--brief-diagnostics"},
    {"-code", "--gpu-code"},
    {"-compress-mode", "--compress-mode"},
    {"-cudadevrt", "--cudadevrt"},
    {"-cudart", "--cudart"},
    {"-ddp", "--dependency-drive-prefix"},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility"},
    {"-device-stack-protector", "--device-stack-protector"},
    {"-diag-error", "--diag-error"},
    {"-diag-suppress", "--diag-suppress"},
    {"-diag-warn", "--diag-warn"},
    {"-dopt", "--dopt"},
    {"-dp", "--drive-prefix"},
    {"-e", "--entries"},
    {"-fdevice-time-trace", "--fdevice-time-trace"},
    {"-fmad", "--fmad"},
    {"-frandom-seed", "--frandom-seed"},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit"},
    {"-ftz", "--ftz"},
    {"-hls", "--host-linker-script"},
    {"-idp", "--input-drive-prefix"},
    {"-jtd", "--jump-table-density"},
    {"-keep-dir", "--keep-dir"},
    {"-L", "--library-path"},
    {"-l", "--library"},
    {"-ldir", "--libdevice-directory"},
    {"-m", "--machine"},
    {"-maxrregcount", "--maxrregcount"},
    {"-MF", "--dependency-output"},
    {"-MT", "--dependency-target-name"},
    {"-o", "--output-file"},
    {"-odir", "--output-directory"},
    {"-Ofc", "--Ofast-compile"},
    {"-opt-info", "--optimization-info"},
    {"-prec-div", "--prec-div"},
    {"-prec-sqrt", "--prec-sqrt"},
    {"-run-args", "--run-args"},
    {"-sanitize", "--sanitize"},
    {"-split-compile", "--split-compile"},
    {"-split-compile-extended", "--split-compile-extended"},
    {"-static-global-template-stub", "--static-global-template-stub"},
    {"-t", "--threads"},
    {"-target-dir", "--target-directory"},
    {"-time", "--time"},
    {"-Xarchive", "--archive-options"},
    {"-Xcicc", ""},
    {"-Xcudafe", ""},
    {"-Xfatbin", ""},
    {"-Xlinker", "--linker-options"},
    {"-Xnvlink", "--nvlink-options"},
    {"-Xptxas", "--ptxas-options"},
};

inline constexpr FlagRow Host[] = {
    {"-include-pch", ""},
    {"-D", "--define-macro", V::Attached, E::Define},
    {"-U", "--undefine-macro", V::Attached, E::Undefine},
    {"-I", "--include-directory", V::Attached, E::IncludeDir},
    {"-iquote", "", V::Attached, E::QuoteDir},
    {"-isystem", "", V::Attached, E::ClangPath},
    {"-idirafter", "", V::Attached, E::ClangPath},
    {"-isysroot", "", V::Attached, E::ClangPath},
    {"--sysroot=", "--sysroot", V::Attached, E::ClangPath},
    {"--gcc-toolchain=", "", V::Attached, E::ClangPath},
    {"--gcc-install-dir=", "", V::Attached, E::ClangPath},
    {"-include", "--include", V::Attached, E::ForcedInclude},
    {"-imacros", "--imacros", V::Attached, E::ForcedInclude},
    {"-x", "--language", V::Attached, E::Language},
    {"-std", "--std", V::One, E::Standard},
    {"--cuda-gpu-arch", "--offload-arch", V::One, E::OtherArchitecture},
    {"--cuda-path", "", V::One, E::CudaPath},
    {"-Wp,", "", V::AttachedList, E::HostFlags},
    {"-fgpu-rdc", "", V::None, E::Macro, "__CUDACC_RDC__"},
    {"-fgpu-default-stream", "", V::One, E::Macro, "CUDA_API_PER_THREAD_DEFAULT_STREAM", "per-thread"},
    {"-mllvm", ""},
    {"-Xassembler", ""},
    {"-Xarch_device", ""},
    {"-Xcuda-fatbinary", ""},
    {"-Xcuda-ptxas", ""},
    {"-Xlinker", ""},
};

/// Clang takes these as they are. A `*` stands for any ending.
inline constexpr llvm::StringRef Verbatim[] = {
    "-fbracket-depth=*", "-fchar8_t", "-fconstexpr-depth=*", "-fconstexpr-steps=*",
    "-fdeclspec", "-fms-extensions", "-fno-char8_t", "-fno-openmp", "-fno-operator-names",
    "-fopenmp", "-fshort-enums", "-fshort-wchar", "-fsigned-char", "-ftemplate-depth=*",
    "-funsigned-char", "-maes", "-march=*", "-mavx", "-mavx2", "-mavx512bw", "-mavx512cd",
    "-mavx512dq", "-mavx512f", "-mavx512vl", "-mbmi", "-mbmi2", "-mf16c", "-mfma", "-mlzcnt",
    "-mpclmul", "-mpopcnt", "-msse3", "-msse4", "-msse4.1", "-msse4.2", "-mssse3",
    "-nostdinc++", "--target=*",
};
// clang-format on

} // namespace tables
} // namespace xfer::driver

#endif
