// Interns call stacks, and notes which addresses of the program ran.

#include "test/oracle/model/Sites.h"
#include "test/oracle/model/Range.h"

#include <cassert>
#include <compare>
#include <cstdint>
#include <dlfcn.h>
#include <set>
#include <sys/mman.h>

namespace oracle {

struct Frame {
  Site Caller;
  uintptr_t Offset;
  friend auto operator<=>(const Frame &, const Frame &) = default;
};

constexpr size_t MaxCodeBytes = 2 << 20;
static Range Library, Program;
static std::set<Frame> Frames;
/// One bit for each byte of the program.
static uint8_t *Reached;

static uintptr_t offsetOf(const void *Address) {
  return reinterpret_cast<uintptr_t>(Address) - Program.Begin;
}

static bool isInProgram(const void *Address) {
  return Program.contains({Address, 1});
}

Site extend(Site Caller, const void *Address) {
  if (!isInProgram(Address) || (Caller && Caller->Offset == offsetOf(Address)))
    return Caller;
  return &*Frames.insert({Caller, offsetOf(Address)}).first;
}

std::string describe(Site Where) {
  std::string Text;
  for (; Where; Where = Where->Caller)
    Text += std::to_string(Where->Offset) + ' ';
  return Text;
}

void locateObject(const void *Address) {
  dl_find_object Object;
  [[maybe_unused]] int Status =
      _dl_find_object(const_cast<void *>(Address), &Object);
  assert(Status == 0);
  char *Start = static_cast<char *>(Object.dlfo_map_start);
  Range Mapped(Start, static_cast<char *>(Object.dlfo_map_end) - Start);
  (!Library.Begin || Library == Mapped ? Library : Program) = Mapped;
}

bool isInstrumented(const void *Address) {
  return isInProgram(Address) || Library.contains({Address, 1});
}

void startCoverage() {
  Reached = static_cast<uint8_t *>(mmap(nullptr, MaxCodeBytes / 8,
                                        PROT_READ | PROT_WRITE,
                                        MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

void markReached(const void *Address) {
  if (!isInProgram(Address))
    return;
  uintptr_t Offset = offsetOf(Address);
  assert(Offset < MaxCodeBytes && "the program is too large");
  Reached[Offset / 8] |= 1 << Offset % 8;
}

std::string describeCoverage() {
  std::string Text;
  for (size_t Byte = 0; Byte < MaxCodeBytes / 8; ++Byte)
    for (unsigned Bit = 0; Reached[Byte] >> Bit; ++Bit)
      if (Reached[Byte] >> Bit & 1)
        Text += std::to_string(Byte * 8 + Bit) + ' ';
  return Text;
}

} // namespace oracle
