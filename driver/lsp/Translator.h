// Translates a report to the language server protocol, for one document.

#ifndef XFER_DRIVER_LSP_TRANSLATOR_H
#define XFER_DRIVER_LSP_TRANSLATOR_H

#include "driver/report/Report.h"
#include "driver/report/SourceTexts.h"
#include "llvm/Support/JSON.h"

namespace xfer::driver {

/// It writes plain JSON, since `lsp::Diagnostic` has no code and no link.
class Translator {
public:
  /// \p File is the document's real path. \p Uris has the editor's own name for
  /// each open file, by real path.
  Translator(std::string File, const llvm::StringMap<std::string> &Uris,
             SourceTexts &Texts)
      : File(std::move(File)), Uris(Uris), Texts(Texts) {}

  /// Where \p Each shows in the document: at its place, at each statement that
  /// pays for it, and with none of those at its first note there.
  std::vector<Place> anchors(const Warning &Each) const;

  /// For these, each warning in \p Run must have an anchor.
  llvm::json::Array diagnostics(const Report &Run);
  llvm::json::Array codeActions(const Report &Run);

  /// The diagnostic that keeps a document that was not analysed from looking
  /// clean.
  static llvm::json::Object failure(const llvm::Twine &Why);

private:
  std::string uri(llvm::StringRef Path) const;
  llvm::json::Value range(const Place &Where);
  llvm::json::Object diagnostic(const Warning &Each, const Place &At);
  llvm::json::Object quickFix(const Warning &Each, const Place &At,
                              const Fix &TheFix);
  Fix suppression(llvm::StringRef Check, const Place &At);

  std::string File;
  const llvm::StringMap<std::string> &Uris;
  SourceTexts &Texts;
};

} // namespace xfer::driver

#endif
