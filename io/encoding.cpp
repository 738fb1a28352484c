#include "io/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>

namespace tonks {
namespace {

constexpr std::string_view kMark = "\xEF\xBB\xBF";

std::optional<std::string> convert(std::string_view text, const char* from) {
  iconv_t opened = iconv_open("UTF-8", from);
  if (std::bit_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string result(3 * text.size(), '\0');
  char* in = const_cast<char*>(text.data());  // only read
  char* out = result.data();
  std::size_t in_left = text.size();
  std::size_t out_left = result.size();
  if (iconv(opened, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1)) return std::nullopt;
  result.resize(result.size() - out_left);
  return result;
}

/// A deck or a table starts with ASCII, of which every other byte is 0 in UTF-16.
const char* utf16_of(std::string_view text) {
  if (text.size() < 2) return nullptr;
  if (text.starts_with("\xFF\xFE") || (text[0] != 0 && text[1] == 0)) return "UTF-16LE";
  return text.starts_with("\xFE\xFF") || (text[0] == 0 && text[1] != 0) ? "UTF-16BE" : nullptr;
}

}  // namespace

bool is_plain_utf8(std::string_view text) {
  if (utf16_of(text) != nullptr) return false;
  const bool ascii =
      std::all_of(text.begin(), text.end(), [](unsigned char letter) { return letter < 0x80; });
  return ascii || (!text.starts_with(kMark) && convert(text, "UTF-8"));
}

std::string as_utf8(std::string_view text) {
  const char* utf16 = utf16_of(text);
  if (text.starts_with(kMark)) text.remove_prefix(kMark.size());
  // Windows's superset of Latin-1 has the curly quotes and the dashes.
  for (const char* from : {utf16 != nullptr ? utf16 : "UTF-8", "CP1252", "ISO-8859-1"}) {
    if (const std::optional<std::string> found = convert(text, from))
      return found->substr(found->starts_with(kMark) ? kMark.size() : 0);
  }
  return std::string(text);
}

}  // namespace tonks
