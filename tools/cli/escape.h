// Users' text, made safe for where it is going. Nothing is dropped: a byte that cannot be shown
// becomes the four characters \xNN.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lowtide::tools {

std::string valid_utf8(std::string_view text);

/// Valid UTF-8 with no control characters but tab and newline, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// For the content of an XML or HTML element, or of a quoted attribute.
std::string xml_escaped(std::string_view text);

/// One word for a POSIX shell, quoted only if it must be.
std::string shell_word(std::string_view word);
std::string shell_command(const std::vector<std::string>& words);

}  // namespace lowtide::tools
