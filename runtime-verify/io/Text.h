// Formats quantities, escapes untrusted text, and splits and joins strings.

#ifndef XFER_VERIFY_IO_TEXT_H
#define XFER_VERIFY_IO_TEXT_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace xfer {

std::string formatBytes(uint64_t Bytes);
std::string formatSeconds(double Seconds);
std::string formatPercent(double Share);
/// Three significant digits.
std::string formatNumber(double Value);
/// "1 call", "2 calls".
std::string formatCount(uint64_t Count, std::string_view Noun);

/// Spells out control characters, changes of text direction and broken UTF-8.
std::string printable(std::string_view Text);

/// A separator at the very end starts no further part.
std::vector<std::string> split(std::string_view Text, char Separator);
std::string join(const std::vector<std::string> &Parts,
                 std::string_view Separator);

} // namespace xfer

#endif
