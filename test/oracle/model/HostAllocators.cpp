// Replaces malloc, new and mmap. What the program itself allocates becomes a
// block; what the model and the libraries allocate goes on to the C library.

#include "test/oracle/model/Faults.h"
#include "test/oracle/model/Lifetimes.h"
#include "test/oracle/model/Races.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace oracle;

extern "C" {
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);
}

#define CALLER __builtin_return_address(0)

static void *allocateOnHost(size_t Bytes, Family Maker, const void *Caller,
                            bool Zeroed = false) {
  markReached(Caller);
  Block *Fresh = allocateBlock(Bytes, Maker, Space::Pageable,
                               thisThread().siteOf(Caller), Zeroed);
  return Fresh ? Fresh->start() : nullptr;
}

static void *allocateAligned(size_t Alignment, size_t Bytes,
                             const void *Caller) {
  // Blocks of a page or more start at a page.
  return isInstrumented(Caller) ? allocateOnHost(std::max(Bytes, Alignment),
                                                 Family::Malloc, Caller)
                                : __libc_memalign(Alignment, Bytes);
}

static void *allocateForNew(size_t Bytes, const void *Caller) {
  void *Result = isInstrumented(Caller)
                     ? allocateOnHost(Bytes, Family::New, Caller)
                     : __libc_malloc(Bytes);
  if (!Result)
    throw std::bad_alloc();
  return Result;
}

static void releaseOnHost(void *Address, const char *Releaser, Family Accepted,
                          const void *Caller) {
  if (!Address && isInstrumented(Caller)) {
    markReached(Caller);
    return noteNullRelease(thisThread().siteOf(Caller));
  }
  if (!isInArena(Address))
    return __libc_free(Address);
  markReached(Caller);
  Site Where = thisThread().siteOf(Caller);
  Block *Old = blockToRelease(Address, Where);
  if (!Old)
    return;
  if (Old->Maker != Accepted) {
    reportMismatch(Releaser, Old, Where);
    reportUnpredictable("a release by the wrong allocator");
    if (Old->Maker == Family::Pool)
      checkRaces(thisThread(), {Old->Bytes, Use::Release, Where, false});
  }
  releaseBlock(*Old, Where);
}

void *malloc(size_t Bytes) noexcept {
  return isInstrumented(CALLER) ? allocateOnHost(Bytes, Family::Malloc, CALLER)
                                : __libc_malloc(Bytes);
}

void *calloc(size_t Count, size_t Size) noexcept {
  return isInstrumented(CALLER) ? allocateOnHost(Count * Size, Family::Malloc,
                                                 CALLER, /*Zeroed=*/true)
                                : __libc_calloc(Count, Size);
}

void *realloc(void *Address, size_t Bytes) noexcept {
  if (Address ? !isInArena(Address) : !isInstrumented(CALLER))
    return __libc_realloc(Address, Bytes);
  void *Result = allocateOnHost(Bytes, Family::Malloc, CALLER);
  if (!Result)
    return nullptr;
  if (const Block *Old = allocationAt(Address)) {
    memcpy(Result, Address, std::min(Bytes, Old->Bytes.size()));
    allocationAt(Result)->Written = Old->Written;
  }
  releaseOnHost(Address, "realloc", Family::Malloc, CALLER);
  return Result;
}

void *aligned_alloc(size_t Alignment, size_t Bytes) noexcept {
  return allocateAligned(Alignment, Bytes, CALLER);
}

int posix_memalign(void **Result, size_t Alignment, size_t Bytes) noexcept {
  *Result = allocateAligned(Alignment, Bytes, CALLER);
  return *Result ? 0 : ENOMEM;
}

void free(void *Address) noexcept {
  releaseOnHost(Address, "free", Family::Malloc, CALLER);
}

void *operator new(size_t Bytes) { return allocateForNew(Bytes, CALLER); }
void *operator new[](size_t Bytes) { return allocateForNew(Bytes, CALLER); }

void operator delete(void *Address) noexcept {
  releaseOnHost(Address, "delete", Family::New, CALLER);
}
void operator delete[](void *Address) noexcept {
  releaseOnHost(Address, "delete", Family::New, CALLER);
}
void operator delete(void *Address, size_t) noexcept {
  releaseOnHost(Address, "delete", Family::New, CALLER);
}
void operator delete[](void *Address, size_t) noexcept {
  releaseOnHost(Address, "delete", Family::New, CALLER);
}

void *mmap(void *Hint, size_t Bytes, int Protection, int Flags, int File,
           off_t Offset) noexcept {
  if (!isInstrumented(CALLER) || !(Flags & MAP_ANONYMOUS))
    return reinterpret_cast<void *>( // NOLINT(performance-no-int-to-ptr)
        syscall(SYS_mmap, Hint, Bytes, Protection, Flags, File, Offset));
  void *Result = allocateOnHost(Bytes, Family::Mmap, CALLER, /*Zeroed=*/true);
  if (!Result)
    return MAP_FAILED;
  allocationAt(Result)->Written = Flags & MAP_POPULATE;
  return Result;
}

int munmap(void *Address, size_t Bytes) noexcept {
  if (!isInArena(Address))
    return syscall(SYS_munmap, Address, Bytes);
  releaseOnHost(Address, "munmap", Family::Mmap, CALLER);
  return 0;
}

int mlock(const void *Address, size_t) noexcept {
  if (Block *Locked = allocationAt(Address))
    Locked->Written = true;
  return 0;
}
