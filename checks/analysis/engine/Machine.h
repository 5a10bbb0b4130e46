// Where a start of the interpreter stands: its path, frame, loops and threads.
// The parts of the engine and the properties all work on this.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_MACHINE_H
#define XFER_CHECKS_ANALYSIS_ENGINE_MACHINE_H

#include "checks/analysis/engine/Domain.h"
#include "checks/analysis/engine/Journal.h"
#include "checks/analysis/link/LinkedProgram.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace xfer::analysis {

/// The states that wait at blocks.
using Edges = std::map<uint32_t, State>;

struct Frame {
  EntityId Id;
  const LinkedModule &Unit;
  const ir::Function &Body;
  const Site *Caller;
  /// The objects from this one on were made during the call.
  ObjectId FirstObject;
  std::vector<Value> Temps;
  /// For each temp that is the address of a field, that field.
  std::vector<FieldKey> Fields;
  std::vector<std::optional<ObjectId>> Slots;
  Edges Pending;
  std::optional<State> Returned;
  Value Result = nullptr;
};

struct Thread {
  /// Null for a thread on its own.
  Value Number;
  const Frame *StartedIn;
  /// How many of the open loops lie around its start.
  size_t OuterLoops;
};

class Machine {
public:
  Machine(const LinkedProgram &Code, EntityId Start)
      : Code(Code), Start(Start), H(A), Blank(A) {}
  Machine(const Machine &) = delete;

  const LinkedProgram &Code;
  const EntityId Start;
  llvm::SmallVector<Value> Arguments;
  SiteTable Sites;
  Algebra A;
  Heap H;
  Journal Output;
  Domain *Properties = nullptr;

  /// The state before anything has run. Each property adds its part to it.
  State Blank;
  /// Empty where the path has ended.
  std::optional<State> Now;
  Frame *Top = nullptr;
  /// Outermost first.
  llvm::SmallVector<OpenLoop> OpenLoops;
  /// The user's loops that are running, be it their first iteration.
  llvm::SmallVector<const Site *> RunningLoops;
  llvm::SmallVector<Thread, 2> Threads;

  /// What the start has read of the program, through the next three.
  llvm::SetVector<std::pair<EntityId, uint8_t>> Read;
  /// The loops that were run once, for lack of budget.
  llvm::SetVector<const Site *> LoopsCut;

  const Entity &entity(EntityId Id) {
    Read.insert({Id, llvm::to_underlying(Aspect::Declaration)});
    return Code.Entities[Id];
  }
  const Entity &body(EntityId Id) {
    Read.insert({Id, llvm::to_underlying(Aspect::Body)});
    return entity(Id);
  }
  const Summary &summary(EntityId Id) {
    Read.insert({Id, llvm::to_underlying(Aspect::Summary)});
    return Code.Does[Id];
  }

  /// Whether the start has used up that many times its budget of steps.
  bool hasSpent(uint64_t Budgets = 1) const;
  bool startsAtMain() const { return Start == Code.Main; }
  /// Whether code of the run may go before the start, and pass it no context.
  bool startsAtCallback() const { return Code.Entities[Start].isCallback(); }
  const Conditions &path() const { return Now->Path; }
  Pointee resolve(Value Pointer) { return H.resolve(*Now, Pointer); }
  void notify(const Event &What) const { Properties->notify(What); }

  uint64_t file() const { return Code.Entities[Top->Id].File; }
  const Site *site(ir::SpanId Span);
  const Site *site(const ir::Instruction &I);
  /// Null if \p I has no result.
  Value unknownResult(const ir::Instruction &I);
  std::string_view name(const ir::Instruction &I) const {
    return Top->Unit.Code->Strings[I.Name];
  }

  /// Lets \p From wait at \p Block, with any state that is there already.
  void send(Edges &To, uint32_t Block, State From);
  /// Tells the properties what the pointer fields in these bytes hold.
  void reportFields(const State &In, const Target &Bytes, Value Size,
                    Holder Is);
  /// Drops what \p In knows of these variables.
  void forget(State &In, llvm::ArrayRef<ObjectId> Variables);
  /// The same for the current frame's slots from \p First up to \p End.
  void endScope(State &In, uint32_t First, uint32_t End);
};

/// The base of a property, which owns the part \p T of each state.
template <Lattice T> class Property {
protected:
  explicit Property(Machine &M, T Initial = {})
      : M(M), A(M.A), H(M.H), Id(M.Blank.addPart(std::move(Initial))) {}

  const T &state() const { return M.Now->view(Id); }
  const T &stateIn(const State &S) const { return S.view(Id); }
  T &editState() { return M.Now->edit(Id); }
  T &editStateIn(State &S) { return S.edit(Id); }

  Machine &M;
  Algebra &A;
  Heap &H;

private:
  PartId<T> Id;
};

} // namespace xfer::analysis

#endif
