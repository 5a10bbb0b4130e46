// The one serialiser: for the IR, cache entries, facts files and workers'
// replies. It takes numbers, enums, strings, optionals, vectors, pairs, tuples,
// arrays and plain structs of those; any other type does not compile.
//
// The bytes are a 64-bit version and then the value, with no names or tags.
// Numbers are LEB128, and a string or a vector starts with its length. They are
// disposable: what users keep across releases must not depend on them.

#ifndef XFER_CHECKS_ANALYSIS_IR_ENCODING_H
#define XFER_CHECKS_ANALYSIS_IR_ENCODING_H

#include "checks/analysis/ir/Aggregate.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"
#include <bit>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace xfer {
namespace encoding {

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <typename T>
concept Text =
    std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view> ||
    std::is_base_of_v<llvm::StringRef, T>;
template <typename T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
/// `std::vector` or `llvm::SmallVector`.
template <typename T>
concept Vector = !Text<T> && requires(T Items) { Items.resize(0); };
template <typename T>
concept TupleLike = requires { std::tuple_size<T>::value; };

constexpr size_t VersionBytes = sizeof(uint64_t), MaxNumberBytes = 10;

/// Calls \p Visit on each part of a pair, tuple, array or struct.
template <typename T, typename Visitor>
void forEachPart(T &Whole, Visitor &Visit) {
  auto VisitAll = [&](auto &...Parts) { (Visit(Parts), ...); };
  if constexpr (TupleLike<T>)
    std::apply(VisitAll, Whole);
  else
    visitMembers(Whole, VisitAll);
}

/// Signed numbers are zigzag-coded, so that small negative ones are short too.
template <Number T> uint64_t toBits(T Value) {
  if constexpr (std::is_enum_v<T>)
    return toBits(static_cast<std::underlying_type_t<T>>(Value));
  else if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<uint64_t>(double{Value});
  else if constexpr (std::is_signed_v<T>)
    return Value < 0 ? ~(static_cast<uint64_t>(Value) << 1)
                     : static_cast<uint64_t>(Value) << 1;
  else
    return Value;
}

template <Number T> T fromBits(uint64_t Bits) {
  if constexpr (std::is_enum_v<T>)
    return static_cast<T>(fromBits<std::underlying_type_t<T>>(Bits));
  else if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(std::bit_cast<double>(Bits));
  else if constexpr (std::is_signed_v<T>)
    return static_cast<T>((Bits & 1) != 0 ? ~(Bits >> 1) : Bits >> 1);
  else
    return static_cast<T>(Bits);
}

/// A writer or a reader leaves pointers to an object that knows their targets.
struct NoPointers {};

template <typename Pointers = NoPointers> class Writer {
public:
  explicit Writer(uint64_t Version, Pointers *Targets = nullptr)
      : Bytes(VersionBytes, '\0'), Targets(Targets) {
    llvm::support::endian::write64le(Bytes.data(), Version);
  }

  template <typename T> void operator()(const T &Value) {
    if constexpr (Number<T>) {
      number(toBits(Value));
    } else if constexpr (std::is_pointer_v<T>) {
      Targets->write(*this, Value);
    } else if constexpr (Text<T>) {
      number(Value.size());
      Bytes.append(Value.data(), Value.size());
    } else if constexpr (Optional<T>) {
      number(Value.has_value());
      if (Value)
        (*this)(*Value);
    } else if constexpr (Vector<T>) {
      number(Value.size());
      for (const auto &Item : Value)
        (*this)(Item);
    } else {
      forEachPart(Value, *this);
    }
  }

  std::string take() { return std::move(Bytes); }

private:
  void number(uint64_t Bits) {
    for (; Bits >= 0x80; Bits >>= 7)
      Bytes.push_back(static_cast<char>(Bits | 0x80));
    Bytes.push_back(static_cast<char>(Bits));
  }

  std::string Bytes;
  Pointers *Targets;
};

/// After a failure every read gives zero, so only `isComplete` needs testing.
template <typename Pointers = NoPointers> class Reader {
public:
  explicit Reader(llvm::StringRef Bytes, Pointers *Targets = nullptr)
      : Next(Bytes.bytes_begin()), End(Bytes.bytes_end()), Targets(Targets) {}

  template <typename T> void operator()(T &Value) {
    if constexpr (Number<T>) {
      uint64_t Bits = number();
      Value = fromBits<T>(Bits);
      if (toBits(Value) != Bits)
        fail();
    } else if constexpr (std::is_pointer_v<T>) {
      Targets->read(*this, Value);
    } else if constexpr (Text<T>) {
      size_t Size = length();
      Value = llvm::StringRef(reinterpret_cast<const char *>(Next), Size);
      Next += Size;
    } else if constexpr (Optional<T>) {
      if (number() != 0)
        (*this)(Value.emplace());
      else
        Value.reset();
    } else if constexpr (Vector<T>) {
      Value.resize(length());
      for (auto &Item : Value)
        (*this)(Item);
    } else {
      forEachPart(Value, *this);
    }
  }

  bool isComplete() const { return !Failed && Next == End; }

private:
  uint64_t number() {
    return Next != End && *Next < 0x80 ? *Next++ : longNumber();
  }

  LLVM_ATTRIBUTE_NOINLINE uint64_t longNumber() {
    const char *Error = nullptr;
    // LLVM's decoder shifts too far on a longer number.
    const uint8_t *Limit = Next + std::min<size_t>(End - Next, MaxNumberBytes);
    uint64_t Bits = llvm::decodeULEB128AndInc(Next, Limit, &Error);
    return Error ? fail() : Bits;
  }

  /// Each item takes a byte at least, which bounds what a bad length allocates.
  size_t length() {
    uint64_t Count = number();
    return Count <= static_cast<size_t>(End - Next) ? Count : fail();
  }

  uint64_t fail() {
    Failed = true;
    Next = End;
    return 0;
  }

  const uint8_t *Next, *End;
  Pointers *Targets;
  bool Failed = false;
};

/// Spells out the structure of a type: `{u4 s [i8]}` is a struct of a
/// `uint32_t`, a string and a vector of `int64_t`.
class SchemaPrinter {
public:
  template <typename T> void operator()(const T &Sample) {
    if constexpr (std::is_enum_v<T>) {
      Schema += 'e';
      (*this)(std::underlying_type_t<T>());
    } else if constexpr (Number<T>) {
      Schema += std::is_same_v<T, bool>       ? 'b'
                : std::is_floating_point_v<T> ? 'f'
                : std::is_signed_v<T>         ? 'i'
                                              : 'u';
      Schema += std::to_string(sizeof(T));
    } else if constexpr (Text<T>) {
      Schema += 's';
    } else if constexpr (Optional<T>) {
      Schema += '?';
      (*this)(typename T::value_type());
    } else if constexpr (Vector<T>) {
      Schema += '[';
      printElement<typename T::value_type>();
      Schema += ']';
    } else {
      char Separator = '{';
      auto PrintPart = [&](const auto &Part) {
        Schema += std::exchange(Separator, ' ');
        (*this)(Part);
      };
      forEachPart(Sample, PrintPart);
      Schema += '}';
    }
  }

  std::string take() { return std::move(Schema); }

private:
  /// A tree holds a vector of its own type, which is printed as `^DEPTH`.
  template <typename T> void printElement() {
    static char Identity;
    if (auto Open = llvm::find(Enclosing, &Identity); Open != Enclosing.end()) {
      Schema += '^' + std::to_string(Open - Enclosing.begin());
      return;
    }
    Enclosing.push_back(&Identity);
    (*this)(T());
    Enclosing.pop_back();
  }

  std::string Schema;
  std::vector<const char *> Enclosing;
};

template <typename T> std::string schemaOf() {
  SchemaPrinter Print;
  Print(T());
  return Print.take();
}

} // namespace encoding

/// A hash of the types and the order of all members of \p T, at any depth. It
/// does not see names or enumerators; `ir::formatVersion` adds the IR's.
template <typename T> uint64_t versionOf() {
  static const uint64_t Version = llvm::xxh3_64bits(encoding::schemaOf<T>());
  return Version;
}

template <typename T>
std::string encode(const T &Value, uint64_t Version = versionOf<T>()) {
  encoding::Writer Write(Version);
  Write(Value);
  return Write.take();
}

/// Whether \p Bytes start with a version, and it is not \p Version.
inline bool hasOtherVersion(llvm::StringRef Bytes, uint64_t Version) {
  return Bytes.size() >= encoding::VersionBytes &&
         llvm::support::endian::read64le(Bytes.data()) != Version;
}

/// None if \p Bytes are damaged or of another version. A `StringRef` in the
/// result points into them. An enum may hold any value of its underlying type.
template <typename T>
std::optional<T> decode(llvm::StringRef Bytes,
                        uint64_t Version = versionOf<T>()) {
  if (hasOtherVersion(Bytes, Version))
    return std::nullopt;
  encoding::Reader Read(Bytes.substr(encoding::VersionBytes));
  T Value{};
  Read(Value);
  if (!Read.isComplete())
    return std::nullopt;
  return Value;
}

/// Bytes that differ whenever one of \p Values does, to be hashed for a key.
template <typename... T> std::string encodeKey(const T &...Values) {
  return encode(std::tie(Values...), /*Version=*/0);
}

} // namespace xfer

#endif
