// HTML in which text is escaped unless it is markup already.

#ifndef XFER_VERIFY_REPORT_MARKUP_H
#define XFER_VERIFY_REPORT_MARKUP_H

#include "runtime-verify/io/Text.h"
#include <initializer_list>

namespace xfer {

class Markup {
public:
  using Attributes =
      std::initializer_list<std::pair<const char *, std::string>>;

  Markup() = default;
  Markup(const char *Text) : Markup(std::string(Text)) {}
  Markup(const std::string &Text) {
    for (char C : printable(Text)) {
      if (C == '<' || C == '>' || C == '&' || C == '"')
        Html += "&#" + std::to_string(C) + ";";
      else
        Html += C;
    }
  }

  /// For text that is part of this program.
  static Markup trusted(std::string_view Html) {
    Markup Result;
    Result.Html = Html;
    return Result;
  }

  Markup &operator+=(const Markup &More) {
    Html += More.Html;
    return *this;
  }
  friend Markup operator+(Markup First, const Markup &Second) {
    First += Second;
    return First;
  }

  const std::string &str() const { return Html; }

private:
  std::string Html;
};

inline Markup element(const char *Name, Markup::Attributes Attributes,
                      const Markup &Content) {
  std::string Html = std::string("<") + Name;
  for (const auto &[Key, Value] : Attributes)
    Html.append(" ")
        .append(Key)
        .append("=\"")
        .append(Markup(Value).str())
        .append("\"");
  return Markup::trusted(Html + ">" + Content.str() + "</" + Name + ">");
}

inline Markup element(const char *Name, const Markup &Content) {
  return element(Name, {}, Content);
}

} // namespace xfer

#endif
