// What the engine tells the properties, and leaves to them.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_DOMAIN_H
#define XFER_CHECKS_ANALYSIS_ENGINE_DOMAIN_H

#include "checks/analysis/engine/State.h"
#include "checks/analysis/link/Summary.h"
#include <variant>

namespace xfer::analysis {

/// A loop of the user's whose later iterations are being run.
struct OpenLoop {
  const Site *Where;
  /// The number of iterations done, which is at least 1.
  Value Counter;
  /// How many loops lie around it, itself included.
  unsigned Depth;
  /// Its step multiplies or divides.
  bool Geometric;
  /// The objects from these on were made in the loop, and in this iteration.
  ObjectId FirstOfLoop, FirstOfIteration;
};

/// Why a function with a body is not followed.
enum class CutReason : uint8_t {
  /// It holds no operation that is judged.
  Irrelevant,
  Budget,
  Recursion,
  /// It is one of several targets of an indirect call.
  Indirect,
  /// Code with no body is given its address.
  Callback,
  /// It was followed as a thread, and never ended.
  EndlessThread,
};

/// How far the object gets that holds a field.
enum class Holder : uint8_t {
  /// It is a local variable, and has stayed in its function.
  Local,
  /// Such a variable is passed to a callee that is not followed.
  Lent,
  /// It outlives the function that stores to it.
  Lasting,
};

namespace event {

/// A variable is named for the first time. \p Global is null for a local one.
struct Declare {
  ObjectId Object;
  const ir::Symbol *Global;
};

/// What the path knew of these variables is void, as at the end of their scope.
struct Forget {
  State &In;
  llvm::ArrayRef<ObjectId> Objects;
};

/// The program uses some bytes. A null size reaches to the end.
struct Access {
  const Target &Bytes;
  Value Size;
  /// ir::Reads and ir::Writes. With neither, only the pages are brought in.
  uint16_t Flags;
  /// Null if the use is only possible, as one by unknown code is.
  const ir::Instruction *At;

  bool usesValues() const { return Flags & (ir::Reads | ir::Writes); }
};

/// A pointer is stored in a field.
struct StoreField {
  FieldKey Key;
  const Pointee &Stored;
  Holder In;
};

/// A function with a body may run here, and is not followed.
struct Cut {
  const ir::Instruction &At;
  EntityId Callee;
  CutReason Why;
  llvm::ArrayRef<Value> Arguments;
};

/// A summary stands in for a call. All that it reaches has been told by now.
struct UnknownCall {
  const ir::Instruction &At;
  llvm::ArrayRef<Value> Arguments;
  const Summary &Does;
  /// Null for an indirect call.
  const Entity *Callee = nullptr;
  /// The summary comes from the program's code, and not from a guess.
  bool HasBody = false;
  /// The callee is not that of the call, but a function that it was given.
  bool IsCallback = false;
  ir::Behavior May = ir::Behavior::None;
  /// For a callee with no body: the values born after this are its work.
  uint32_t Began = 0;
};

/// That call can reach an object.
struct Escape {
  const UnknownCall &Call;
  const Target &Reached;
  Use Uses;
  /// It is an argument, and not only reachable from one.
  bool IsArgument;
};

/// A thread starts or ends. One of a team has a number.
struct BeginThread {
  Value Number;
};
struct EndThread {
  Value Number;
};

/// The members of a team wait for each other.
struct Barrier {
  Value Number;
};

/// Another thread may have run up to here.
struct Signal {};

/// A pass over the innermost open loop begins.
struct BeginIteration {
  const OpenLoop &Loop;
};

/// The pass is dropped, since the guess that it began with did not hold.
struct DropIteration {};

/// The pass stands for all the iterations after the first.
struct EndIteration {
  const OpenLoop &Loop;
  const Widening &Guess;
  /// The states at its top, and where it goes round. `Back` may be null.
  const State &Head, *Back;
  /// What holds if the loop's test passes once more. Null if it cannot.
  const Conditions *Continues;
  /// How often the whole loop runs.
  std::optional<uint64_t> Exactly, AtMost;
  /// It is a `for` loop.
  bool Counted;
};

/// A loop of the user's is left through its test.
struct LeaveLoop {
  const State &Entry, &Exit;
};

} // namespace event

using Event =
    std::variant<event::Declare, event::Forget, event::Access,
                 event::StoreField, event::Cut, event::UnknownCall,
                 event::Escape, event::BeginThread, event::EndThread,
                 event::Barrier, event::Signal, event::BeginIteration,
                 event::DropIteration, event::EndIteration, event::LeaveLoop>;

class Domain {
public:
  virtual ~Domain() = default;

  /// Runs an instruction to which the engine gives no meaning. An operand that
  /// is `none`, or is left out, has a null value.
  virtual Value execute(const ir::Instruction &I,
                        llvm::ArrayRef<Value> Operands) = 0;
  virtual void notify(const Event &What) = 0;
  /// Whether it matters just how the host uses this object, or with none any.
  virtual bool watches(std::optional<ObjectId> Id) const = 0;
  /// Whether an iteration from \p Entry to \p Back leaves something going that
  /// the next few may meet.
  virtual bool carriesWork(const State &Entry, const State &Back) const = 0;
};

} // namespace xfer::analysis

#endif
