#include "lowtide/scenarios/yaml/spelling.h"

#include <algorithm>

#include "lowtide/replay/text/values.h"

namespace lowtide::scenarios::yaml {
namespace {

/// Letters added, dropped, changed or swapped.
std::size_t slips_between(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string canonical(std::string_view word) {
  std::string plain(word);
  for (char& c : plain) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if (c == '_') c = '-';
  }
  return plain;
}

std::string in_quotes(std::string_view text) { return "'" + replay::printable(text) + "'"; }

std::string_view nearest(std::string_view typed, const std::vector<std::string_view>& words) {
  constexpr std::size_t kLongest = 60;
  const std::string plain = canonical(typed.substr(0, kLongest));
  std::string_view best;
  std::size_t fewest = std::max<std::size_t>(1, plain.size() / 3) + 1;
  for (const std::string_view word : words) {
    const std::size_t slips = slips_between(plain, canonical(word.substr(0, kLongest)));
    if (slips < fewest) {
      best = word;
      fewest = slips;
    }
  }
  return best;
}

std::string suggestion(std::string_view typed, const std::vector<std::string_view>& words) {
  constexpr std::size_t kMostListed = 30;
  const std::string_view best = nearest(typed, words);
  if (!best.empty()) return "; did you mean " + in_quotes(best) + "?";
  if (words.empty() || words.size() > kMostListed) return "";
  std::string list;
  for (const std::string_view word : words) list += ", " + replay::printable(word);
  return "; the choices are" + list.substr(1);
}

}  // namespace lowtide::scenarios::yaml
