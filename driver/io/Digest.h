// Hashes contents, for cache keys, checksums and identifiers.

#ifndef XFER_DRIVER_IO_DIGEST_H
#define XFER_DRIVER_IO_DIGEST_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace xfer::driver {

constexpr size_t DigestLength = 32;

/// `DigestLength` hexadecimal digits.
inline std::string digest(llvm::StringRef Bytes) {
  llvm::XXH128_hash_t Hash =
      llvm::xxh3_128bits(llvm::arrayRefFromStringRef(Bytes));
  return llvm::utohexstr(Hash.high64, /*LowerCase=*/true, DigestLength / 2) +
         llvm::utohexstr(Hash.low64, /*LowerCase=*/true, DigestLength / 2);
}

} // namespace xfer::driver

#endif
