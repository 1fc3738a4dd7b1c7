// A text file that does not change, as a source of lines.
#pragma once

#include "lowtide/engine/model/processor.h"

namespace lowtide {

/// Throws InputError if the file cannot be read or is larger than `most_bytes`.
Bytes read_file(const std::string& path, std::uint64_t most_bytes = std::uint64_t{1} << 30);

/// One record for each line, without its LF or CRLF. A UTF-8 byte order mark is skipped.
ProcessorFactory text_lines(Blob text);

}  // namespace lowtide
