// Finds call sites and keeps their totals.

#include "runtime-verify/trace/Recorder.h"
#include <bit>
#include <climits>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace xfer;

Recorder::Recorder(Recording &File, std::function<uint64_t()> Now)
    : File(File), Now(std::move(Now)), Pending(1 << 20) {}

[[gnu::noinline]] Recording::Site *
Recorder::findSite(const TracedCall &Function) {
  const void *Base = __builtin_frame_address(0);
  {
    std::lock_guard Guard(Lock);
    if (Recording::Site *Known = Recent.find(Base, &Function))
      return Known;
  }
  Stack Calls(Base);
  Recording::Site *Site = siteOf(Function, Calls);
  std::lock_guard Guard(Lock);
  if (Site)
    Recent.add(Base, &Function, std::move(Calls), *Site);
  else
    ++File.DroppedCalls;
  return Site;
}

static std::string pathOf(const link_map &Module) {
  // The program itself has no name here, and a library may have a relative one.
  const char *Name = *Module.l_name ? Module.l_name : "/proc/self/exe";
  char Path[PATH_MAX];
  return realpath(Name, Path) ? Path : Name;
}

Recording::Site *Recorder::siteOf(const TracedCall &Function,
                                  const Stack &Calls) {
  std::string Key(reinterpret_cast<const char *>(Calls.returns().data()),
                  Calls.returns().size() * sizeof(void *));
  Key += Function.Name;
  {
    std::lock_guard Guard(Lock);
    if (auto Found = Sites.find(Key); Found != Sites.end())
      return Found->second;
    if (File.SiteCount == Recording::MaxSites)
      return nullptr;
  }

  // Outside our lock: dladdr takes the loader's, under which the constructors
  // of a library may call CUDA.
  std::vector<std::pair<std::string, uintptr_t>> Frames;
  for (void *Return : Calls.returns()) {
    Dl_info Info;
    void *Found = nullptr;
    if (!dladdr1(Return, &Info, &Found, RTLD_DL_LINKMAP))
      continue;
    const auto &Module = *static_cast<link_map *>(Found);
    Frames.emplace_back(pathOf(Module),
                        reinterpret_cast<uintptr_t>(Return) - Module.l_addr);
  }

  std::lock_guard Guard(Lock);
  if (auto Found = Sites.find(Key); Found != Sites.end())
    return Found->second;
  if (File.SiteCount == Recording::MaxSites)
    return nullptr;
  Recording::Site &Site = File.Sites[File.SiteCount];
  Function.Name.copy(Site.Call, sizeof(Site.Call) - 1);
  Site.Kind = Function.Kind;
  Site.Allocates = Function.Allocates;
  for (const auto &[Path, Address] : Frames)
    if (std::optional<uint32_t> Module = findModule(Path))
      Site.Stack[Site.Depth++] = {*Module, Address};
  ++File.SiteCount;
  return Sites[Key] = &Site;
}

std::optional<uint32_t> Recorder::findModule(std::string_view Path) {
  for (uint32_t I = 0; I < File.ModuleCount; ++I)
    if (Path == File.Modules[I])
      return I;
  if (File.ModuleCount == Recording::MaxModules)
    return std::nullopt;
  Path.copy(File.Modules[File.ModuleCount], sizeof(File.Modules[0]) - 1);
  return File.ModuleCount++;
}

Recording::Site *Recorder::findAcquirer(uintptr_t Address) {
  std::lock_guard Guard(Lock);
  auto Found = Live.find(Address);
  return Found == Live.end() ? nullptr : Found->second;
}

bool Recorder::noteCopy(Recording::Site &Site, uint32_t Correlation,
                        const std::optional<PlainCopy> &Copy) {
  std::lock_guard Guard(Lock);
  return Habits.note(&Site - File.Sites, Site.Sum, Correlation, Copy);
}

Recorder::Call Recorder::begin(Recording::Site &Site, uint32_t Correlation,
                               bool MayWait) {
  std::lock_guard Guard(Lock);
  Call Open{&Site, Now()};
  if (MayWait)
    Open.Ticket = Waits.begin(Site.Sum, Correlation, Open.Begin);
  return Open;
}

uint64_t Recorder::end(const Call &Open) {
  // The clock may have been set back.
  uint64_t End = std::max(Now(), Open.Begin);
  std::lock_guard Guard(Lock);
  if (Open.Ticket)
    Waits.end(*Open.Ticket, End);
  return End - Open.Begin;
}

void Recorder::addCall(Recording::Site &Site, const Totals &Made,
                       uintptr_t Acquired) {
  std::lock_guard Guard(Lock);
  Site.Sum += Made;
  if (Acquired)
    Live[Acquired] = &Site;
}

void Recorder::addRelease(uintptr_t Released, uint64_t Nanoseconds) {
  std::lock_guard Guard(Lock);
  if (auto Allocation = Live.extract(Released))
    Allocation.mapped()->Sum.ReleaseNanoseconds += Nanoseconds;
}

void Recorder::expectTransfers(uint32_t Correlation, const Call &Open) {
  std::lock_guard Guard(Lock);
  Pending[Correlation % Pending.size()] = {
      Correlation, uint32_t(Open.Site - File.Sites), *Open.Ticket};
}

void Recorder::addTransfer(uint32_t Correlation, Route Way,
                           const Traffic &Transfer, uint64_t Start) {
  std::lock_guard Guard(Lock);
  const Expected &Copy = Pending[Correlation % Pending.size()];
  if (!Correlation || Copy.Correlation != Correlation)
    return;
  File.Sites[Copy.Site].Sum.on(Way) += Transfer;
  Habits.noteTransfer(Copy.Site, Way, Transfer);
  if (Start)
    Waits.noteTransfer(Copy.Ticket, Start);
}

void Recorder::addKernel(uint32_t Correlation, uint64_t End) {
  std::lock_guard Guard(Lock);
  Waits.noteKernel(Correlation, End);
}

bool xfer::isResident(uintptr_t Start, size_t Bytes) {
  constexpr size_t Samples = 16;
  uintptr_t PageMask = ~uintptr_t(sysconf(_SC_PAGESIZE) - 1);
  size_t Resident = 0;
  for (size_t I = 0; I < Samples; ++I) {
    uintptr_t Page = (Start + Bytes / (2 * Samples) * (2 * I + 1)) & PageMask;
    unsigned char State = 0;
    if (mincore(std::bit_cast<void *>(Page), 1, &State) == 0)
      Resident += State & 1;
  }
  return Resident >= Samples - 2;
}
