// Keeps those of Clang's errors that nvcc would raise for host code.

#include "driver/parse/ErrorCollector.h"
#include "driver/parse/ExecutionSpaces.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace xfer::driver {

constexpr size_t MaxErrors = 20, MaxNotes = 4;

/// Rules of Clang that nvcc and GCC do not have. Breaking one leaves the host's
/// side of the AST whole, or else DialectAction mends it.
constexpr unsigned ClangOnlyErrors[] = {
    diag::err_cuda_extern_shared,
    diag::err_cuda_device_kernel_launch_not_supported,
    diag::err_cuda_device_kernel_launch_require_rdc,
    diag::err_deduction_guide_target_attr,
    diag::err_cuda_host_shared,
    diag::err_dynamic_var_init,
    diag::err_ref_bad_target,
    diag::err_shared_var_init,
    diag::err_ref_bad_target_global_initializer,
    diag::err_main_arg_wrong,
    diag::err_main_surplus_args,
    diag::err_variable_object_no_init,
};

constexpr unsigned ClashErrors[] = {
    diag::err_constructor_redeclared,      diag::err_destructor_redeclared,
    diag::err_different_language_linkage,  diag::err_conflicting_types,
    diag::err_member_redeclared,           diag::err_mismatched_exception_spec,
    diag::err_ovl_diff_return_type,        diag::err_redefinition,
    diag::err_static_non_static,           diag::err_using_decl_conflict,
    diag::err_using_decl_conflict_reverse, diag::err_ovl_ambiguous_call,
};

static bool isInDeviceCode(const Decl *D) {
  const auto *Scope = dyn_cast_if_present<DeclContext>(D);
  for (; Scope; Scope = Scope->getParent())
    if (isDeviceOnly(*cast<Decl>(Scope)))
      return true;
  return false;
}

/// CUDA 13 removed several members of cudaDeviceProp. No check needs them.
static bool readsRemovedProperty(const Diagnostic &Info) {
  if (Info.getID() != diag::err_no_member)
    return false;
  SmallString<128> Text;
  Info.FormatDiagnostic(Text);
  return Text.ends_with("cudaDeviceProp'") &&
         llvm::is_contained({"clockRate", "memoryClockRate", "computeMode",
                             "deviceOverlap", "kernelExecTimeoutEnabled",
                             "maxTexture1DLinear",
                             "singleToDoublePrecisionPerfRatio",
                             "cooperativeMultiDeviceLaunch"},
                            Text.str().split('\'').second.split('\'').first);
}

bool ErrorCollector::matters(const Diagnostic &Info) const {
  if (llvm::is_contained(ClangOnlyErrors, Info.getID()) ||
      readsRemovedProperty(Info))
    return false;
  const Sema *Analysis = CurrentSema();
  if (!Analysis)
    return true;
  return !isInDeviceCode(cast_if_present<Decl>(Analysis->CurContext)) &&
         llvm::none_of(Analysis->CodeSynthesisContexts, [](const auto &Step) {
           return isInDeviceCode(Step.Entity);
         });
}

/// GCC checks the syntax and the names of a template at once, and its types
/// later.
bool ErrorCollector::mayWaitForInstance(const Diagnostic &Info) const {
  const Sema *Analysis = CurrentSema();
  const DeclContext *Scope = Analysis ? Analysis->CurContext : nullptr;
  return Scope && Scope->isFunctionOrMethod() && Scope->isDependentContext() &&
         Info.getID() >= diag::DIAG_START_SEMA &&
         !llvm::is_contained(
             {diag::err_undeclared_var_use, diag::err_unknown_typename},
             Info.getID());
}

Note ErrorCollector::describe(const Diagnostic &Info) const {
  SmallString<128> Text;
  Info.FormatDiagnostic(Text);
  Note Result{.Text = std::string(Text)};
  if (!Info.hasSourceManager() || Info.getLocation().isInvalid())
    return Result;
  const SourceManager &Sources = Info.getSourceManager();
  auto [File, Offset] =
      Sources.getDecomposedLoc(Sources.getFileLoc(Info.getLocation()));
  if (OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File)) {
    unsigned Line = Sources.getLineNumber(File, Offset);
    unsigned Column = Sources.getColumnNumber(File, Offset);
    Result.Where = {realPath(FS, Entry->getName()), Line, Column, Line, Column};
  }
  return Result;
}

void ErrorCollector::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                      const Diagnostic &Info) {
  if (Level == DiagnosticsEngine::Note) {
    if (KeepNotes && Errors.back().Notes.size() < MaxNotes)
      Errors.back().Notes.push_back(describe(Info));
    return;
  }
  KeepNotes = Level >= DiagnosticsEngine::Error &&
              (Errors.size() < MaxErrors ||
               Info.getID() == diag::err_pp_file_not_found) &&
              matters(Info);
  if (KeepNotes) {
    if (Errors.empty())
      StartInTemplate = mayWaitForInstance(Info);
    SawClash |= llvm::is_contained(ClashErrors, Info.getID());
    Note Said = describe(Info);
    Errors.push_back({std::move(Said.Where), std::move(Said.Text)});
  }
}

} // namespace xfer::driver
