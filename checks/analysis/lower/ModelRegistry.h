// The library models by namespace, and which code counts as a library's.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_MODELREGISTRY_H
#define XFER_CHECKS_ANALYSIS_LOWER_MODELREGISTRY_H

#include "checks/analysis/lower/LibraryModel.h"
#include "llvm/ADT/StringMap.h"

namespace xfer::lower {

/// How the code in a library's namespace is treated.
enum class Sources {
  /// It is library code in system headers, and the user's elsewhere.
  System,
  /// Like System, but the bodies of its templates are parsed, since only they
  /// instantiate a user's allocator, deleter or generic lambda.
  Standard,
  /// It is library code in any header, even one that is reached through `-I`.
  Opaque,
  /// Like Opaque, but the bodies of its templates are parsed.
  Generic,
  /// Through `-I` it is lowered like the user's code, but the library's model
  /// and API rows still apply.
  Readable,
};

class ModelRegistry {
public:
  ModelRegistry() = default;
  ModelRegistry(const ModelRegistry &) = delete;

  /// \p Namespaces are outermost ones, and the global namespace is "".
  void add(std::unique_ptr<LibraryModel> Model, Sources Treatment,
           llvm::ArrayRef<llvm::StringRef> Namespaces);
  /// Adds the model of the classes that the config names, in any namespace.
  void addConfigured(std::unique_ptr<LibraryModel> Model) {
    Configured = std::move(Model);
  }

  /// Whether \p D is library code: it has no source place, and is lowered only
  /// if a model follows it.
  bool isLibrary(const clang::Decl &D) const;
  /// Whether the parser may skip the body of \p D without changing the IR: the
  /// answer to `ASTConsumer::shouldSkipFunctionBody`.
  bool canSkipBody(const clang::Decl &D) const;
  /// Whether the templates of the library that \p D is in are parsed, and so
  /// instantiate the user's code that they call.
  bool parsesTemplatesOf(const clang::Decl &D) const;
  /// Whether calls of \p Function are offered to the models.
  bool isModelled(const clang::FunctionDecl &Function) const;
  /// Whether the user wrote \p Function, so that no API row applies to it,
  /// whatever its name.
  bool isUsersOwn(const clang::FunctionDecl &Function) const;

  /// The models of the namespace that \p D is in.
  llvm::ArrayRef<const LibraryModel *> modelsAt(const clang::Decl &D) const;
  /// The model that claims \p Type, or null. \p Type may be null.
  const LibraryModel *modelOf(clang::QualType Type) const;
  /// The same, if it is a \p Kind.
  template <typename Kind> const Kind *modelOf(clang::QualType Type) const {
    return llvm::dyn_cast_if_present<Kind>(modelOf(Type));
  }
  /// What a pointer or a claimed class holds or points to, or a null type.
  clang::QualType elementType(clang::QualType Type) const;

  /// Whether it holds only numbers and text: no pointer to the user's memory,
  /// and no object with code of the user's.
  bool isPlainData(clang::QualType Type) const;
  /// Whether a library's class holds an object of the user's that its type does
  /// not name, as `std::function` and `std::any` do.
  bool erasesType(clang::QualType Class) const;
  /// Whether \p Function is of a library that the models do not cover.
  bool isUnmodelled(const clang::FunctionDecl &Function) const;

  // These combine the models' answers. LibraryModel describes each question.
  bool isFollowed(const clang::FunctionDecl &Callee, bool FromLibrary) const;
  bool mayThrow(const clang::FunctionDecl &Function) const;
  Allocator memoryOf(clang::QualType AllocatorClass) const;
  bool isOnDevice(clang::QualType Type) const;
  bool isGpuLibrary(llvm::StringRef Name) const;
  /// What the models know of the function, and what its name suggests.
  ir::Behavior behaviorOf(llvm::StringRef Name) const;

private:
  struct Namespace {
    Sources Treatment = Sources::System;
    llvm::SmallVector<const LibraryModel *> Models;
  };
  const Namespace &namespaceOf(const clang::Decl &D) const;

  std::vector<std::unique_ptr<LibraryModel>> All;
  std::unique_ptr<LibraryModel> Configured;
  llvm::StringMap<Namespace> Claimed;
  Namespace Unclaimed;
};

} // namespace xfer::lower

#endif
