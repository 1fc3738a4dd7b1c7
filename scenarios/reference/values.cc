// Where records come from, and how values add up.
#include <charconv>
#include <fstream>
#include <sstream>

#include "lowtide/scenarios/reference/flow.h"

namespace lowtide::scenarios::reference {

std::int64_t number_in(const std::string& text) {
  std::int64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end) throw Undetermined{"'" + text + "' is no number"};
  return number;
}

std::string sorted_and_joined(std::vector<std::string> values) {
  std::sort(values.begin(), values.end());
  std::string joined;
  for (const std::string& value : values) joined.append(value).push_back(',');
  if (!joined.empty()) joined.pop_back();
  return joined;
}

std::string combined(std::optional<kind::Combine::Op> op, const std::vector<std::string>& values) {
  using Op = kind::Combine::Op;
  if (!op) return sorted_and_joined(values);
  if (op == Op::kCount) return std::to_string(values.size());
  std::uint64_t sum = 0;
  std::vector<std::int64_t> numbers;
  for (const std::string& value : values) {
    sum += static_cast<std::uint64_t>(numbers.emplace_back(number_in(value)));
  }
  if (op == Op::kSum) return std::to_string(static_cast<std::int64_t>(sum));
  if (numbers.empty()) return "";
  const auto [least, most] = std::minmax_element(numbers.begin(), numbers.end());
  return std::to_string(op == Op::kMin ? *least : *most);
}

std::vector<Record> read(const kind::TextFile& file) {
  std::string text = file.text;
  if (!file.path.empty()) {
    const std::ifstream in(file.path, std::ios::binary);
    if (!in) throw Undetermined{"cannot read " + file.path};
    text = (std::ostringstream() << in.rdbuf()).str();
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::vector<Record> records;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r') && !lines.eof()) line.pop_back();
    records.push_back({"", line});
  }
  return records;
}

std::vector<Record> read(const kind::Sequence& sequence) {
  if (!sequence.count) throw Undetermined{"it is endless"};
  std::vector<Record> records;
  Timestamp time = sequence.start;
  for (std::int64_t i = 0; i < *sequence.count; ++i, time = shifted(time, sequence.step_ms)) {
    records.push_back({std::to_string(i % sequence.keys), std::to_string(i), time});
  }
  return records;
}

std::vector<Record> read(const std::vector<Element>& elements) {
  std::vector<Record> records;
  records.reserve(elements.size());
  for (const Element& element : elements) {
    records.push_back({element.key, element.value, element.time});
  }
  return records;
}

std::vector<Record> read(const kind::GrowingFile& file) {
  if (file.open || file.script.empty() || file.options.arrival_time) {
    throw Undetermined{"it depends on the world outside"};
  }
  kind::TextFile whole;
  for (const kind::GrowingFile::Change& change : file.script) {
    if (change.rotate || change.truncate) throw Undetermined{"its reader may miss a change"};
    whole.text += change.append;
    if (change.read_only) break;
  }
  std::vector<Record> records = read(whole);
  for (std::size_t line = 0; line < records.size(); ++line) {
    records[line].timestamp = static_cast<Timestamp>(line) * file.options.step_ms;
  }
  return records;
}

std::vector<Record> read(const kind::PartitionedLog& log) {
  const PartitionedLogOptions& options = log.options;
  const std::int64_t partitions = std::max(options.partitions, std::ssize(options.end_offsets));
  if (log.open || log.script.empty() || partitions == 0) {
    throw Undetermined{"its partitions are not known beforehand"};
  }
  std::vector<std::int64_t> offsets_left = options.end_offsets;
  offsets_left.resize(partitions, std::numeric_limits<std::int64_t>::max());
  std::vector<Element> elements;
  for (const kind::PartitionedLog::Change& change : log.script) {
    if (change.partition >= partitions) continue;
    std::int64_t& left = offsets_left[change.partition];
    for (const Element& element : change.add) {
      if (element.value == options.pill) left = 0;
      if (left-- <= 0) break;
      if (element.time == kMinusInfinity) throw Undetermined{"a record bears its time of arrival"};
      elements.push_back(element);
    }
    left -= change.gap;
  }
  return read(elements);
}

bool has_late_records(const kind::PartitionedLog& log) {
  if (log.options.partitions == 0 && log.options.end_offsets.empty()) return true;
  std::map<std::int64_t, Timestamp> watermarks;
  for (const kind::PartitionedLog::Change& change : log.script) {
    Timestamp& watermark = watermarks.try_emplace(change.partition, kMinusInfinity).first->second;
    for (const Element& element : change.add) {
      if (element.value == log.options.pill) break;
      if (element.time < watermark) return true;
      watermark = std::max(watermark, shifted(element.time, -log.options.lag_ms));
    }
  }
  return log.options.idle_us != kForever;
}

bool has_late_records(const kind::TestStream& stream) {
  Timestamp watermark = kMinusInfinity;
  for (const kind::TestStream::Turn& turn : stream.script) {
    for (const Element& element : turn.add) {
      if (element.time < watermark) return true;
    }
    watermark = std::max(watermark, turn.watermark);
  }
  return false;
}

}  // namespace lowtide::scenarios::reference
