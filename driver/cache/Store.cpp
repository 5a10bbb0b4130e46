// A directory of entries that many processes may share.

#include "driver/cache/Store.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace xfer::driver {

/// What one byte of the ledger stands for.
constexpr uint64_t LedgerUnit = 16 << 10;

/// Includes the key, so that an entry stored under the wrong name is refused.
static std::string checksum(StringRef Key, StringRef Bytes) {
  return digest(Key.str() + digest(Bytes));
}

StringRef Store::Entry::bytes() const {
  return File->getBuffer().substr(DigestLength);
}

Expected<Store> Store::open(StringRef Directory, uint64_t MaxBytes) {
  std::error_code Failure = sys::fs::create_directories(Directory);
  if (!Failure)
    Failure = sys::fs::access(Directory + "/.", sys::fs::AccessMode::Write);
  if (Failure)
    return errorCodeToError(Failure);
  return Store(Directory, MaxBytes);
}

std::string Store::pathOf(StringRef Key) const {
  // LLVM prunes only files with this prefix, so others in the directory are
  // safe.
  return Directory + "/llvmcache-" + Key.str();
}

std::optional<Store::Entry> Store::get(StringRef Key) const {
  std::string Path = pathOf(Key);
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return std::nullopt;
  StringRef Stated = (*File)->getBuffer().take_front(DigestLength);
  Entry Found(std::move(*File));
  if (Stated != checksum(Key, Found.bytes()))
    return std::nullopt;
  // Pruning goes by the time of access, which most mounts do not keep.
  utimensat(AT_FDCWD, Path.c_str(), nullptr, 0);
  return Found;
}

void Store::put(StringRef Key, StringRef Bytes) const {
  // The temporary file has the prefix too, so one left by a killed run is
  // pruned.
  int Descriptor = -1;
  SmallString<256> Draft;
  if (sys::fs::createUniqueFile(pathOf("draft-%%%%%%%%%%%%"), Descriptor,
                                Draft))
    return;
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  Out << checksum(Key, Bytes) << Bytes;
  Out.close();
  if (Out.has_error() || sys::fs::rename(Draft, pathOf(Key)))
    unlink(Draft.c_str());
  Out.clear_error();

  std::error_code Failure;
  raw_fd_ostream Ledger(ledgerPath(), Failure, sys::fs::OF_Append);
  if (Failure)
    return;
  Ledger.indent(divideCeil(DigestLength + Bytes.size(), LedgerUnit));
  Ledger.close();
  Ledger.clear_error();
}

std::string Store::add(StringRef Bytes) const {
  std::string Key = digest(Bytes);
  put(Key, Bytes);
  return Key;
}

bool Store::hasRoomFor(uint64_t Bytes) const {
  rlimit Limit = {};
  ErrorOr<sys::fs::space_info> Disk = sys::fs::disk_space(Directory);
  return getrlimit(RLIMIT_FSIZE, &Limit) == 0 && Bytes <= Limit.rlim_cur &&
         Disk && Bytes <= Disk->available;
}

void Store::exclusively(StringRef Key, function_ref<void()> Work) const {
  // Each key has its own byte of one file, and the lock ends with its process.
  // Without a lock, the work is only done twice.
  int Locks = ::open((Directory + "/locks").c_str(),
                     O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  struct flock Byte = {.l_type = F_WRLCK,
                       .l_whence = SEEK_SET,
                       .l_start = static_cast<off_t>(xxh3_64bits(Key) >> 34),
                       .l_len = 1};
  if (Locks >= 0)
    fcntl(Locks, F_SETLKW, &Byte);
  Work();
  if (Locks >= 0)
    close(Locks);
}

void Store::prune() const {
  // Pruning leaves this much room, so none is due until that much is written.
  uint64_t Room = MaxBytes / 32, Units = 0;
  bool MayBeFull =
      sys::fs::file_size(ledgerPath(), Units) || Units * LedgerUnit > Room;
  if (MayBeFull)
    unlink(ledgerPath().c_str());
  CachePruningPolicy Policy;
  Policy.Interval = std::chrono::hours(MayBeFull ? 0 : 1);
  Policy.Expiration = std::chrono::days(30);
  Policy.MaxSizeBytes = std::max<uint64_t>(MaxBytes - Room, 1);
  pruneCache(Directory, Policy);
}

} // namespace xfer::driver
