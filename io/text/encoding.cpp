#include "io/text/encoding.hpp"

#include <boost/locale/encoding.hpp>

#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// A deck or a table starts with a byte-order mark or with an ASCII character, whose high byte is 0 in
/// UTF-16.
const char* unicode_form_of(std::string_view bytes) {
  if (bytes.size() < 2) return "UTF-8";
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  return bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0) ? "UTF-16BE" : "UTF-8";
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
  namespace conv = boost::locale::conv;
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  if (bytes.starts_with(kMark)) bytes.remove_prefix(kMark.size());
  const auto decode = [&](const char* charset, conv::method_type on_error) {
    return conv::to_utf<char>(bytes.data(), bytes.data() + bytes.size(), charset, on_error);
  };
  try {
    std::string text = decode(unicode_form_of(bytes), conv::stop);
    if (text.starts_with(kMark)) text.erase(0, kMark.size());
    return text;
  } catch (const conv::conversion_error&) {
    return decode("CP1252", conv::skip);  // Latin-1 of Windows, with curly quotes and dashes
  }
}

std::string with_plain_spaces(std::string text) {
  text = replaced(std::move(text),
                  {"\u00a0", "\u2002", "\u2003", "\u2007", "\u2009", "\u200a", "\u202f", "\u3000"}, " ");
  return replaced(std::move(text), {"\u200b", "\u2060", "\ufeff"}, "");
}

}  // namespace tonks
