// What the text of a loop or a function says of it, whichever path is taken.

#ifndef XFER_CHECKS_CODESHAPES_H
#define XFER_CHECKS_CODESHAPES_H

#include "checks/analysis/cuda/Facts.h"

namespace xfer {

/// A loop of fewer launches takes about as long as one allocation.
constexpr uint64_t FewestSteps = 16;

/// How a loop advances.
enum class Progress : uint8_t {
  /// It does the same again, as for the steps of a simulation or a solver.
  Steps,
  /// It takes the next element of something.
  Items,
  /// It takes the next part of one job: a chunk, or a level of a reduction.
  Parts,
};

/// What each call of a function does, or each iteration of a loop.
struct Habits {
  bool UsesFile = false;
  /// It runs a whole loop of steps that launch kernels.
  bool RunsSteps = false;
  /// It always comes to a launch, or to a call that may launch; it may do so.
  bool Launches = false, MayLaunch = false;
  bool MaySetDevice = false;
};

struct LoopShape {
  Progress Advances = Progress::Steps;
  Habits Iteration;
  /// Its test has a small constant bound.
  bool IsShort = false;
  /// Its test reads a variable that is named for chunks.
  bool CountsChunks = false;

  /// Such chunks are as large as a GPU's memory allows.
  bool dealsChunksToDevices() const {
    return CountsChunks && Iteration.MaySetDevice;
  }

  bool isStepsOfLaunches() const {
    return Advances == Progress::Steps && Iteration.MayLaunch && !IsShort;
  }
};

/// Works out each answer when it is first asked for.
class CodeShapes {
public:
  explicit CodeShapes(const analysis::Facts &Program) : Program(Program) {}

  Habits habitsOf(const analysis::Entity &Function);
  /// None for a recursion.
  std::optional<LoopShape> shapeOf(const analysis::Loop &Record);
  /// Whether the function of \p From may run steps of launches, in the lines
  /// from there up to \p LastLine.
  bool mayRunSteps(const analysis::Site &From, unsigned LastLine);
  /// How many places call it.
  size_t callsOf(const analysis::Entity &Function);
  /// Whether it is a small function that several places call.
  bool isWrapper(const analysis::Entity &Function);
  /// Whether the program of \p Part is seen whole, and all its streams are
  /// blocking.
  bool hasOnlyBlockingStreams(const analysis::Entity &Part);
  std::vector<const analysis::Entity *>
  callersOf(const analysis::Entity &Function) const;

private:
  const analysis::LinkedProgram &programOf(const analysis::Entity &Part) const;
  LoopShape shapeOf(const analysis::Entity &Function, const ir::Loop &L);
  Habits habitsOf(const analysis::Entity &Function, const ir::Instruction &I);
  Habits habitsOf(const analysis::Entity &Function, const ir::Loop *Within);

  const analysis::Facts &Program;
  llvm::DenseMap<const analysis::Entity *, Habits> Functions;
  llvm::DenseMap<std::pair<const analysis::Entity *, const ir::Loop *>,
                 LoopShape>
      Loops;
  llvm::DenseMap<const analysis::Entity *, size_t> CallCounts;
  llvm::DenseMap<const analysis::LinkedProgram *, bool> OnlyBlocking;
};

bool isGivenStream(const analysis::Entity &Function);
/// Whether its own body waits for a stream, an event or the device.
bool waitsItself(const analysis::Entity &Function);
/// Whether its own body reads a `bool` from a field.
bool testsOwnFlag(const analysis::Entity &Function);
/// Whether each iteration of \p In makes \p Memory anew.
bool isAllocatedIn(const analysis::Buffer &Memory, const analysis::Loop &In);
/// Whether the elements that the copy at \p At reads and writes are pointers.
bool copiesPointers(const analysis::Site &At);

} // namespace xfer

#endif
