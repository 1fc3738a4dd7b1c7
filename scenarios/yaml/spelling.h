// How words are spelled, and what a misspelled one was meant to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lowtide::scenarios::yaml {

/// In lower case and with "-" for "_": the one spelling of a key or a fixed word.
std::string canonical(std::string_view word);
/// Safe to print, and in quotes.
std::string in_quotes(std::string_view text);
/// The word that `typed` is most likely a slip for, or nothing.
std::string_view nearest(std::string_view typed, const std::vector<std::string_view>& words);
/// "; did you mean 'x'?", or failing that, the words if there are few.
std::string suggestion(std::string_view typed, const std::vector<std::string_view>& words);

}  // namespace lowtide::scenarios::yaml
