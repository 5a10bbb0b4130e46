// Numbers the instructions of a program, so that a block, a loop and a function
// are each a range.

#ifndef XFER_DRIVER_FIX_PROOF_STEPS_H
#define XFER_DRIVER_FIX_PROOF_STEPS_H

#include "checks/analysis/link/Program.h"
#include "llvm/ADT/SmallVector.h"
#include <map>

namespace xfer::proof {

using analysis::EntityId;
using ir::Op;

using StepId = uint32_t;
constexpr StepId NoStep = UINT32_MAX;

/// The end is exclusive.
struct Span {
  StepId Begin = 0, End = 0;

  bool contains(StepId Step) const { return Begin <= Step && Step < End; }
};

class Steps {
public:
  explicit Steps(const analysis::Program &Linked);

  auto all() const { return llvm::seq<StepId>(All.size()); }
  const ir::Instruction &operator[](StepId Step) const { return *All[Step].I; }
  /// `none` if it is left out.
  ir::Operand operand(StepId Step, size_t Index) const;
  EntityId functionOf(StepId Step) const { return All[Step].Function; }
  const analysis::Entity &owner(StepId Step) const {
    return Linked.Entities[functionOf(Step)];
  }
  uint32_t blockOf(StepId Step) const { return All[Step].Block; }
  /// The name of the API function, or of the callee of a direct call.
  llvm::StringRef nameOf(StepId Step) const;
  /// The step that defines a temp, or NoStep for a parameter.
  StepId definition(EntityId Function, const ir::Operand &Temp) const {
    return Bodies[Function].Definitions[Temp.Value];
  }

  Span body(EntityId Function) const;
  Span block(EntityId Function, uint32_t Block) const;
  Span extent(EntityId Function, const ir::Loop &Loop) const;
  /// Innermost first.
  llvm::SmallVector<const ir::Loop *> loopsAround(StepId Step) const;
  /// The start of the thread or the host function whose text holds \p Step.
  StepId sectionOf(StepId Step) const { return All[Step].Section; }
  /// Whether its block goes on to end the program, or to throw.
  bool leadsToStop(StepId Step) const;

  /// For a call in a macro's definition, that call and not the macro's use.
  Place placeOf(StepId Step) const;
  /// As in "in line 7 of io.cu".
  std::string describe(StepId Step) const;
  /// The steps for the calls that are written at \p Where:
  /// those of each instance of a template, and of each use of a macro.
  llvm::ArrayRef<StepId> at(const Place &Where) const;

  const analysis::Program &Linked;

private:
  struct Entry {
    const ir::Instruction *I;
    EntityId Function;
    uint32_t Block;
    StepId Section;
  };
  struct Body {
    /// With one more, for the end.
    std::vector<StepId> BlockStarts;
    std::vector<StepId> Definitions;
    /// For each block its innermost loop, and for each loop the one around it.
    std::vector<const ir::Loop *> Innermost, Outer;
  };
  using Position =
      std::tuple<unsigned, unsigned, unsigned, unsigned, llvm::StringRef>;

  void add(EntityId Function);

  std::vector<Entry> All;
  std::vector<Body> Bodies;
  std::map<Position, llvm::SmallVector<StepId, 1>> ByPlace;
};

/// Steps in ascending order.
struct StepSet : std::vector<StepId> {
  bool contains(StepId Step) const { return meets({Step, Step + 1}); }
  bool meets(Span Range) const { return !within(Range).empty(); }
  llvm::ArrayRef<StepId> within(Span Range) const;
};

} // namespace xfer::proof

#endif
