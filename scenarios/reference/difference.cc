// Holds what a sink got against what the reference gives.
#include <fmt/core.h>

#include <sstream>

#include "lowtide/replay/text/values.h"
#include "lowtide/scenarios/reference/flow.h"

namespace lowtide::scenarios::reference {
namespace {

/// The values within a group's text. An empty value cannot be told from an empty pane.
void append_parts(const std::string& text, std::vector<std::string>& parts) {
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, ',');) {
    if (!part.empty()) parts.push_back(part);
  }
}

/// The session that a pane's window went on to become part of. `expected` is sorted by key.
Window final_window(const Record& pane, const std::vector<Record>& expected) {
  const auto [first, end] =
      std::equal_range(expected.begin(), expected.end(), pane,
                       [](const Record& a, const Record& b) { return a.key < b.key; });
  const auto session = std::find_if(first, end, [&](const Record& total) {
    return total.window.start <= pane.window.start && pane.window.last <= total.window.last;
  });
  return session == end ? pane.window : session->window;
}

/// One record for each key and window, with no timestamp.
std::vector<Record> totals(std::vector<Record> panes, const Result& expected) {
  const Panes& how = *expected.panes;
  std::stable_sort(panes.begin(), panes.end(),
                   [](const Record& a, const Record& b) { return a.pane.index < b.pane.index; });
  std::map<std::pair<Bytes, Window>, std::vector<std::string>> parts;
  for (const Record& pane : panes) {
    const Window window = how.merging ? final_window(pane, expected.records) : pane.window;
    std::vector<std::string>& its_parts = parts[{pane.key, window}];
    if (how.accumulation == Accumulation::kAccumulating) {
      if (window != pane.window) continue;
      its_parts.clear();
    }
    append_parts(pane.value, its_parts);
  }
  const auto op = how.op == kind::Combine::Op::kCount ? kind::Combine::Op::kSum : how.op;
  std::vector<Record> records;
  records.reserve(parts.size());
  for (const auto& [name, values] : parts) {
    records.push_back({name.first, combined(op, values), kMinusInfinity, name.second});
  }
  return records;
}

std::string surplus(std::string_view word, const std::vector<Record>& all,
                    const std::vector<Record>& others) {
  std::vector<Record> extra;
  std::set_difference(all.begin(), all.end(), others.begin(), others.end(),
                      std::back_inserter(extra));
  if (extra.empty()) return "";
  const Record& first = extra.front();
  return fmt::format("{} {}, such as key '{}', value '{}' at {} in {}", extra.size(), word,
                     replay::printable(first.key), replay::printable(first.value),
                     replay::format_timestamp(first.timestamp),
                     replay::format_window(first.window));
}

}  // namespace

std::string difference(const Result& expected, std::vector<Record> actual) {
  if (!expected.undetermined.empty()) return "";
  std::vector<Record> wanted = expected.records;
  if (expected.panes) {
    try {
      wanted = totals(std::move(wanted), expected);
      actual = totals(std::move(actual), expected);
    } catch (const Undetermined& undetermined) {
      return "a pane is malformed: " + undetermined.why;
    }
  }
  for (std::vector<Record>* records : {&wanted, &actual}) {
    for (Record& record : *records) record.pane = {};
    std::sort(records->begin(), records->end());
  }
  const std::string missing = surplus("missing", wanted, actual);
  const std::string unexpected = surplus("unexpected", actual, wanted);
  return missing + (missing.empty() || unexpected.empty() ? "" : "; ") + unexpected;
}

}  // namespace lowtide::scenarios::reference
