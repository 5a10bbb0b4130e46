// The serialiser: what it carries, what it refuses, and what changes a version.

#include "checks/analysis/ir/Encoding.h"
#include "llvm/ADT/SmallVector.h"
#include "gtest/gtest.h"
#include <array>

namespace xfer::encoding {
namespace {

enum class Colour : uint8_t { Red, Green };

struct Tree {
  int Label = 0;
  std::vector<Tree> Children;
  bool operator==(const Tree &) const = default;
};

struct Mixed {
  bool Flag = false;
  int64_t Signed = 0;
  uint64_t Unsigned = 0;
  double Real = 0;
  Colour Tint = Colour::Red;
  std::string Name;
  std::optional<int> Limit = 7;
  std::vector<std::string> Words{"a", "b"};
  llvm::SmallVector<short, 2> Few;
  std::pair<std::string, unsigned> Count;
  std::array<std::optional<Colour>, 2> Sides;
  std::optional<Tree> Root;
  bool operator==(const Mixed &) const = default;
};

struct Widest {
  int A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y,
      Z;
  std::string A1, B1, C1, D1, E1, F1, G1, H1, I1, J1;
  bool operator==(const Widest &) const = default;
};

template <typename Member> struct Outer {
  std::vector<std::optional<Member>> Items;
};

} // namespace

static Mixed mixed() {
  return {true,
          INT64_MIN,
          UINT64_MAX,
          -0.25,
          Colour::Green,
          std::string("a\0b", 3),
          std::nullopt,
          {},
          {-1, 64, -65},
          {"calls", 128},
          {std::nullopt, Colour::Green},
          Tree{1, {{2}, {3, {{4}}}}}};
}

TEST(Encoding, CarriesEveryKindOfMemberOverItsDefault) {
  EXPECT_EQ(decode<Mixed>(encode(mixed())), mixed());
  EXPECT_EQ(decode<Mixed>(encode(Mixed())), Mixed());
}

TEST(Encoding, CarriesTheWidestStruct) {
  static_assert(detail::countMembers<Widest>() == MaxMembers);
  Widest Value{.A = 1, .Z = 26, .J1 = "last"};
  EXPECT_EQ(decode<Widest>(encode(Value)), Value);
}

TEST(Encoding, RefusesEveryPrefixAndTrailingBytes) {
  std::string Bytes = encode(mixed());
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_FALSE(decode<Mixed>(Bytes.substr(0, Size))) << Size;
  EXPECT_FALSE(decode<Mixed>(Bytes + '\0'));
}

TEST(Encoding, RefusesNumbersAndLengthsThatDoNotFit) {
  EXPECT_EQ(decode<uint8_t>(encode(255U, 0), 0), 255);
  EXPECT_FALSE(decode<uint8_t>(encode(256U, 0), 0));
  EXPECT_FALSE(decode<int8_t>(encode(-129, 0), 0));
  EXPECT_FALSE(decode<bool>(encode(2U, 0), 0));
  EXPECT_FALSE(decode<std::vector<int>>(encode(UINT64_MAX, 0), 0));
  EXPECT_FALSE(
      decode<uint64_t>(encodeKey() + std::string(20, '\x80') + '\1', 0));
}

TEST(Encoding, SpellsOutTheSchema) {
  EXPECT_EQ(
      schemaOf<Mixed>(),
      "{b1 i8 u8 f8 eu1 s ?i4 [s] [i2] {s u4} {?eu1 ?eu1} ?{i4 [{i4 [^0]}]}}");
}

TEST(Encoding, AMemberAtAnyDepthChangesTheVersion) {
  struct Before {
    int Line;
  };
  struct After {
    int Line, Column;
  };
  // No item is stored, so only the version tells the two apart.
  std::string Bytes = encode(Outer<Before>());
  EXPECT_TRUE(decode<Outer<Before>>(Bytes));
  EXPECT_FALSE(decode<Outer<After>>(Bytes));
  EXPECT_TRUE(hasOtherVersion(Bytes, versionOf<Outer<After>>()));
}

TEST(Encoding, KeysKeepTheirPartsApart) {
  using llvm::StringRef;
  EXPECT_NE(encodeKey(StringRef("ab"), StringRef("c")),
            encodeKey(StringRef("a"), StringRef("bc")));
}

} // namespace xfer::encoding
