// A whole collection, and the reference evaluator's steps from one to the next.
#pragma once

#include "lowtide/scenarios/reference/reference.h"

namespace lowtide::scenarios::reference {

struct Flow : Result {
  kind::Window windowing{};
  bool may_be_late = false;  ///< Whether a record may come behind the watermark.
};

/// Thrown by a step whose output depends on the run.
struct Undetermined {
  std::string why;
};

/// Throws Undetermined for text that is no number: the run must fail there.
std::int64_t number_in(const std::string& text);
std::string sorted_and_joined(std::vector<std::string> values);
std::string combined(std::optional<kind::Combine::Op> op, const std::vector<std::string>& values);

std::vector<Record> read(const kind::TextFile& file);
std::vector<Record> read(const kind::Sequence& sequence);
std::vector<Record> read(const std::vector<Element>& elements);
std::vector<Record> read(const kind::GrowingFile& file);
std::vector<Record> read(const kind::PartitionedLog& log);
bool has_late_records(const kind::TestStream& stream);
bool has_late_records(const kind::PartitionedLog& log);

std::vector<Window> windows_at(const kind::Window& windowing, Timestamp time);
/// Throws Undetermined unless every record arrives before its window closes.
void require_on_time(const Flow& flow);
Flow grouped(const Flow& input, std::optional<kind::Combine::Op> op);
std::vector<Record> ticks(const Flow& input, const kind::Ticker& ticker);
/// What a side join appends to this record's value.
std::string side_suffix(const Flow& side, const Record& main, bool by_key);

}  // namespace lowtide::scenarios::reference
