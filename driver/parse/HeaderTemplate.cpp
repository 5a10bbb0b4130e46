// Every line keeps its number.

#include "driver/parse/HeaderTemplate.h"
#include "driver/io/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace xfer::driver {

static std::string fillLine(StringRef Line) {
  static const Regex Option(
      "^[ \t]*#[ \t]*(cmakedefine|cmakedefine01|mesondefine|undef)[ \t]+"
      "([A-Za-z0-9_]+)(.*)");
  static const Regex Value("@[A-Za-z0-9_]+@|\\$\\{[A-Za-z0-9_]+\\}");
  std::string Filled = Line.str();
  if (SmallVector<StringRef> Parts; Option.match(Line, &Parts)) {
    StringRef Keyword = Parts[1], Name = Parts[2], Rest = Parts[3];
    if (Keyword == "cmakedefine01")
      return ("#define " + Name + " 0").str();
    // A text, such as a path, is no switch. A comment may go on below.
    Filled = Rest.ltrim().starts_with("\"")
                 ? ("#define " + Name + Rest).str()
                 : Rest.substr(Rest.find("/*")).str();
  }
  while (Value.match(Filled))
    Filled = Value.sub("0", Filled);
  return Filled;
}

std::string fillTemplate(StringRef Text) {
  Text.consume_front(ByteOrderMark);
  return join(map_range(split(Text, '\n'), fillLine), "\n");
}

} // namespace xfer::driver
