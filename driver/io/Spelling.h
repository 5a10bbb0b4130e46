// Reads the values that the command line and the config share, and makes the
// error for a misspelt one.

#ifndef XFER_DRIVER_IO_SPELLING_H
#define XFER_DRIVER_IO_SPELLING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MathExtras.h"

namespace xfer::driver {

/// The `Name` in \p Table that is most like \p Word.
template <typename Rows>
llvm::StringRef nearestName(const Rows &Table, llvm::StringRef Word) {
  auto Distance = [&](const auto &Row) {
    return Word.edit_distance_insensitive(Row.Name);
  };
  return llvm::min_element(Table,
                           [&](const auto &Left, const auto &Right) {
                             return Distance(Left) < Distance(Right);
                           })
      ->Name;
}

template <typename T> struct Choice {
  llvm::StringRef Name;
  T Value;
};

template <typename T, size_t N>
llvm::Expected<T> parseChoice(const Choice<T> (&Choices)[N],
                              llvm::StringRef Word) {
  std::string Names;
  for (const Choice<T> &Each : Choices) {
    if (Each.Name == Word)
      return Each.Value;
    Names += (Names.empty() ? "" : ", ") + Each.Name.str();
  }
  return llvm::createStringError("'" + Word + "' is not one of: " + Names);
}

template <typename T, size_t N>
llvm::StringRef nameOf(const Choice<T> (&Choices)[N], T Value) {
  for (const Choice<T> &Each : Choices)
    if (Each.Value == Value)
      return Each.Name;
  return "";
}

inline llvm::Expected<unsigned> parseCount(llvm::StringRef Word) {
  unsigned Count = 0;
  if (Word.getAsInteger(10, Count))
    return llvm::createStringError("'" + Word + "' is not a whole number");
  return Count;
}

/// Reads "4096", "64KiB" or "2 GiB".
inline llvm::Expected<uint64_t> parseSize(llvm::StringRef Word) {
  constexpr Choice<uint64_t> Units[] = {
      {"", 1}, {"B", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
  llvm::StringRef Unit = Word;
  if (uint64_t Count = 0; !Unit.consumeInteger(10, Count))
    for (const Choice<uint64_t> &Each : Units)
      if (Each.Name == Unit.trim())
        return llvm::SaturatingMultiply(Count, Each.Value);
  return llvm::createStringError("'" + Word +
                                 "' is not a size such as 4096, 64KiB or 2GiB");
}

} // namespace xfer::driver

#endif
