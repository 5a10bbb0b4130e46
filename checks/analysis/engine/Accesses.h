// The program's loads and stores, and the fields that they go through.

#ifndef XFER_CHECKS_ANALYSIS_ENGINE_ACCESSES_H
#define XFER_CHECKS_ANALYSIS_ENGINE_ACCESSES_H

#include "checks/analysis/engine/Variables.h"

namespace xfer::analysis {

class Accesses {
public:
  Accesses(Machine &M, Variables &Names) : M(M), A(M.A), H(M.H), Names(Names) {}

  Value field(const ir::Instruction &I);
  Value load(const ir::Instruction &I);
  void store(const ir::Instruction &I);
  void access(const ir::Instruction &I);
  void move(const ir::Instruction &I);

private:
  void touch(const Target &T, Value Size, uint16_t Flags,
             const ir::Instruction &At);
  bool isOwnLocal(const Pointee &To) const;
  void notePointerStore(const Pointee &To, FieldKey Key, Value Pointer);

  Machine &M;
  Algebra &A;
  Heap &H;
  Variables &Names;
};

} // namespace xfer::analysis

#endif
