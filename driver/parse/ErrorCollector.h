// Keeps those of Clang's errors that nvcc would raise for host code.

#ifndef XFER_DRIVER_PARSE_ERRORCOLLECTOR_H
#define XFER_DRIVER_PARSE_ERRORCOLLECTOR_H

#include "driver/parse/Parser.h"
#include "clang/Basic/Diagnostic.h"
#include <functional>

namespace clang {
class Sema;
} // namespace clang

namespace xfer::driver {

class ErrorCollector : public clang::DiagnosticConsumer {
public:
  explicit ErrorCollector(FileSystem &FS) : FS(FS) {}

  /// Only Sema knows in which function an error arises.
  void watch(std::function<const clang::Sema *()> GetSema) {
    CurrentSema = std::move(GetSema);
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;

  std::vector<ParseError> take() { return std::move(Errors); }

  /// Whether an error said that two declarations of a function clash.
  bool sawClash() const { return SawClash; }
  /// Whether the first error is one of types, in the body of a template.
  bool startInTemplate() const { return StartInTemplate; }

private:
  bool matters(const clang::Diagnostic &Info) const;
  bool mayWaitForInstance(const clang::Diagnostic &Info) const;
  Note describe(const clang::Diagnostic &Info) const;

  FileSystem &FS;
  std::function<const clang::Sema *()> CurrentSema = [] { return nullptr; };
  std::vector<ParseError> Errors;
  bool KeepNotes = false, SawClash = false, StartInTemplate = false;
};

} // namespace xfer::driver

#endif
