// Reads versioned JSON documents, with errors that name the offending key.

#ifndef XFER_VERIFY_IO_JSONREADER_H
#define XFER_VERIFY_IO_JSONREADER_H

#include "runtime-verify/io/Error.h"
#include "runtime-verify/patterns/Vocabulary.h"
#include <limits>
#include <nlohmann/json.hpp>

namespace xfer {

class JsonReader {
public:
  JsonReader(const nlohmann::json &Value, std::string Path)
      : Value(Value), Path(std::move(Path)) {}

  /// A missing key reads as null.
  JsonReader operator[](const char *Key) const {
    static const nlohmann::json Null;
    expect(Value.is_object() || Value.is_null(), "an object");
    auto Found = Value.find(Key);
    return {Found == Value.end() ? Null : *Found,
            Path.empty() ? Key : Path + "." + Key};
  }

  bool isNull() const { return Value.is_null(); }

  template <typename T> T as() const {
    if constexpr (std::is_same_v<T, std::string>) {
      expect(Value.is_string(), "a string");
      return Value.get<T>();
    } else if constexpr (std::is_same_v<T, bool>) {
      expect(Value.is_boolean(), "true or false");
      return Value.get<T>();
    } else if constexpr (std::is_enum_v<T>) {
      std::optional<T> Known = fromWord<T>(as<std::string>());
      expect(Known.has_value(), "one of the documented words");
      return *Known;
    } else if constexpr (std::is_floating_point_v<T>) {
      expect(Value.is_number() && Value.get<T>() >= 0, "a number, 0 or more");
      return Value.get<T>();
    } else {
      expect(Value.is_number_unsigned() &&
                 Value.get<uint64_t>() <=
                     uint64_t(std::numeric_limits<T>::max()),
             "a whole number in range");
      return Value.get<T>();
    }
  }

  template <typename T> std::optional<T> asOptional() const {
    return isNull() ? std::nullopt : std::optional<T>(as<T>());
  }

  template <typename T> T orDefault() const { return isNull() ? T() : as<T>(); }

  /// Null reads as an empty array.
  template <typename Fn> auto map(Fn ReadElement) const {
    expect(Value.is_array() || Value.is_null(), "an array");
    std::vector<decltype(ReadElement(*this))> Elements;
    Elements.reserve(Value.size());
    for (size_t I = 0; I < Value.size(); ++I)
      Elements.push_back(ReadElement(
          JsonReader(Value[I], Path + "[" + std::to_string(I) + "]")));
    return Elements;
  }

  std::vector<std::string> strings() const {
    return map([](const JsonReader &Item) { return Item.as<std::string>(); });
  }

  void expect(bool Holds, const char *What) const {
    if (!Holds)
      throw Error((Path.empty() ? "the text" : "'" + Path + "'") +
                  " should be " + What);
  }

private:
  const nlohmann::json &Value;
  std::string Path;
};

/// Calls `Read` on a document whose version is at most `Newest`. `Title` is
/// what errors call it.
template <typename Fn>
auto readDocument(std::string_view Text, const std::string &Title,
                  unsigned Newest, Fn Read) {
  try {
    nlohmann::json Document = nlohmann::json::parse(Text);
    JsonReader Root(Document, "");
    if (auto Version = Root["version"].as<unsigned>(); Version > Newest)
      throw Error("version " + std::to_string(Version) +
                  " is newer than this runtime-verify, which reads version " +
                  std::to_string(Newest) + "; upgrade it");
    return Read(Root);
  } catch (const nlohmann::json::exception &Failure) {
    std::string Reason = Failure.what();
    throw Error(Title + ": not JSON: " + Reason.substr(Reason.find(' ') + 1));
  } catch (const Error &Failure) {
    throw Error(Title + ": " + Failure.what());
  }
}

} // namespace xfer

#endif
