// The interface between the lowering and the model of a library. The models are
// in models/, and docs/lowering.md says how to add one.

#ifndef XFER_CHECKS_ANALYSIS_LOWER_LIBRARYMODEL_H
#define XFER_CHECKS_ANALYSIS_LOWER_LIBRARYMODEL_H

#include "checks/analysis/lower/LoweringPart.h"
#include "llvm/Support/ExtensibleRTTI.h"

namespace xfer::lower {

class ModelRegistry;

/// Emits IR for a library's classes and functions, in place of their code.
///
/// A model has no state. It is asked only about declarations in the namespaces
/// that it was registered with, except by the last group of methods. Each
/// method has a default, so a model overrides only those that it needs.
class LibraryModel : public llvm::RTTIExtends<LibraryModel, llvm::RTTIRoot> {
public:
  static char ID;

  explicit LibraryModel(const ModelRegistry &Models) : Models(Models) {}

  // Classes. A model lays out the objects of a class that it claims in words of
  // its own choosing, within their real size.

  virtual bool claims(clang::QualType /*Class*/) const { return false; }
  /// What the class holds or points to. By default, its first template
  /// argument.
  virtual clang::QualType elementType(clang::QualType Class) const;
  /// Lowers a constructor, a method or an operator of a claimed class. A model
  /// that declines must have emitted nothing.
  virtual Modelled callOnObject(FunctionLowering &, const CallSite &) const {
    return std::nullopt;
  }
  /// Invokes an object as a function, where library code would.
  virtual Modelled invoke(FunctionLowering &, Located /*Callable*/,
                          llvm::ArrayRef<Located> /*Values*/,
                          Operand /*Result*/) const {
    return std::nullopt;
  }

  /// Default-constructs an object. By default it is zeroed.
  virtual void create(FunctionLowering &F, Located Object) const;
  /// Copy-constructs an object, or returns false to leave that to its own
  /// constructor.
  virtual bool copy(FunctionLowering &, Located /*To*/,
                    Operand /*From*/) const {
    return false;
  }
  /// The same from a value of another type. \p Moves says that it is an rvalue.
  virtual bool convert(FunctionLowering &, Located /*To*/, Located /*From*/,
                       bool /*Moves*/) const {
    return false;
  }
  /// Move-constructs an object. By default its words are moved, and those of
  /// the source are zeroed.
  virtual void move(FunctionLowering &F, Located To, Operand From) const;
  virtual void destroy(FunctionLowering &, Located /*Object*/) const {}
  /// Whether `destroy` can change anything that is tracked.
  virtual bool needsDestruction(FunctionLowering &,
                                clang::QualType /*Class*/) const {
    return true;
  }
  /// Exchanges two objects, by three moves.
  void swap(FunctionLowering &F, Located First, Operand Second) const;

  // Functions, and classes that no model claims.

  /// Lowers a call whose object, if it has one, no model claims. A model that
  /// declines must have emitted nothing.
  virtual Modelled call(FunctionLowering &, const CallSite &) const {
    return std::nullopt;
  }
  /// Whether this function is lowered from its own source, like a user's.
  /// \p FromLibrary says that the caller is such a function too.
  virtual bool follows(const clang::FunctionDecl &,
                       bool /*FromLibrary*/) const {
    return false;
  }
  /// The object that \p Value refers to if it is a reference wrapper, else
  /// \p Value itself.
  virtual Located unwrapReference(FunctionLowering &, Located Value) const {
    return Value;
  }
  /// The stream on which a function that is given \p Object is meant to work.
  virtual Modelled streamOf(FunctionLowering &, Located /*Object*/) const {
    return std::nullopt;
  }
  /// The stream that the library keeps for all its work, which a function that
  /// is given an object of a claimed class, and no stream, should use too.
  virtual Modelled ambientStreamOf(FunctionLowering &) const {
    return std::nullopt;
  }
  /// The call that gives that stream.
  virtual llvm::StringRef ambientStreamName() const { return ""; }
  /// Called for each use of a pointer field, with the field's address.
  virtual void noteField(FunctionLowering &, const clang::MemberExpr &,
                         Operand /*Address*/) const {}
  /// Whether this function throws on bad input, and not only when memory runs
  /// out or CUDA fails.
  virtual bool mayThrow(const clang::FunctionDecl &) const { return false; }
  /// Whether the class holds nothing but numbers and what its template
  /// arguments are, as a container does.
  virtual bool holdsOnlyArguments(clang::QualType /*Class*/) const {
    return false;
  }
  /// Whether the model knows only a few classes of its library.
  virtual bool isPartial() const { return false; }
  /// The kind of memory that this allocator class gives.
  virtual Allocator memoryOf(clang::QualType /*AllocatorClass*/) const {
    return Allocator::Unknown;
  }

  // Every model is asked these, whatever the namespace.

  /// Whether a function that is only declared, and not in a system header, is
  /// the library's.
  virtual bool declares(const clang::FunctionDecl &) const { return false; }
  /// Whether an iterator or an execution policy belongs to the device.
  virtual bool isOnDevice(clang::QualType /*Class*/) const { return false; }
  /// Whether the function of this qualified name may queue or await work on a
  /// device.
  virtual bool isGpuLibrary(llvm::StringRef /*Name*/) const { return false; }
  /// What the function of this qualified name may do. Any answer, even None,
  /// also says that it is no wrapper around CUDA's waits or registrations.
  virtual std::optional<ir::Behavior>
  behaviorOf(llvm::StringRef /*Name*/) const {
    return std::nullopt;
  }

protected:
  /// A model may use this many words of an object and still be moved by
  /// `moveWords`.
  static constexpr uint64_t MostWords = 3;

  /// Copies the words of an object, of which the first is a pointer, and zeroes
  /// the first \p Cleared of the source.
  static void moveWords(FunctionLowering &F, Located To, Operand From,
                        uint64_t Cleared);

  const ModelRegistry &Models;
};

} // namespace xfer::lower

#endif
