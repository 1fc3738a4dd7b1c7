// split-words: words as the C locale sees them, so that any bytes will do.
#include "lowtide/scenarios/transforms/table.h"

namespace lowtide::scenarios {
namespace {

void emit_words(const Record& line, Context& out) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  std::size_t start = line.value.find_first_not_of(kSpaces);
  while (start != Bytes::npos) {
    const std::size_t end = line.value.find_first_of(kSpaces, start);
    out.emit(line.value.substr(start, end - start), "1");
    start = line.value.find_first_not_of(kSpaces, end);
  }
}

Stream attach_split_words(const kind::SplitWords& /*kind*/, const Site& site) {
  return site.input.par_do(site.name, emit_words);
}

}  // namespace

KindEntry split_words_entry() { return kind_entry({.name = "split-words"}, attach_split_words); }

}  // namespace lowtide::scenarios
