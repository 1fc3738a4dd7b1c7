#include "lowtide/scenarios/builder/combiner.h"

#include <charconv>
#include <map>

#include "lowtide/engine/windowing/lifting.h"
#include "lowtide/replay/text/values.h"

namespace lowtide::scenarios {
namespace {

Combiner of_numbers(std::int64_t (*operation)(std::int64_t, std::int64_t), Bytes empty) {
  return {[](std::string_view value) { return std::to_string(to_number(value)); },
          [operation](std::string_view a, std::string_view b) {
            const std::int64_t first = to_number(a);
            return std::to_string(operation(first, to_number(b)));
          },
          std::move(empty)};
}

class Lifter final : public Processor {
 public:
  Lifter(Combiner combiner, const WindowingStrategy& windowing)
      : combiner_(std::move(combiner)),
        may_merge_(may_precombine(windowing, /*keeps_timestamps=*/true)),
        keep_latest_(windowing.output_time == OutputTime::kLatest) {}

  void process(Bundle& bundle) override {
    const std::span<Record> records = bundle.records();
    for (Record& record : records) record.value = combiner_.lift(record.value);
    const bool merging = may_merge_ && records.size() > 1 && bundle.choose(kLiftingSite, 2) == 0;
    const Timestamp watermark = bundle.output_watermark();

    std::map<std::pair<std::string_view, const Window&>, Record*> partials;
    std::vector<Record*> results;
    for (Record& record : records) {
      // Merging a late record would make an on-time one late, or hide its own lateness.
      if (merging && record.timestamp >= watermark) {
        const auto [found, fresh] = partials.try_emplace({record.key, record.window}, &record);
        if (!fresh) {
          absorb(*found->second, record);
          continue;
        }
      }
      results.push_back(&record);
    }
    for (Record* result : results) bundle.emit(0, std::move(*result));
  }

 private:
  void absorb(Record& partial, const Record& record) const {
    partial.value = combiner_.merge(partial.value, record.value);
    partial.timestamp = keep_latest_ ? std::max(partial.timestamp, record.timestamp)
                                     : std::min(partial.timestamp, record.timestamp);
  }

  Combiner combiner_;
  bool may_merge_;
  bool keep_latest_;
};

}  // namespace

Bytes Combiner::merge_all(const std::vector<std::string_view>& results) const {
  if (results.empty()) return empty;
  Bytes merged(results.front());
  for (std::size_t next = 1; next < results.size(); ++next) merged = merge(merged, results[next]);
  return merged;
}

Combiner sum() { return of_numbers(wrapping_sum, "0"); }

Combiner count() {
  Combiner counter = sum();
  counter.lift = [](std::string_view) { return Bytes("1"); };
  return counter;
}

Combiner minimum() {
  return of_numbers([](std::int64_t a, std::int64_t b) { return std::min(a, b); }, "");
}

Combiner maximum() {
  return of_numbers([](std::int64_t a, std::int64_t b) { return std::max(a, b); }, "");
}

ProcessorFactory lifted(Combiner combiner, const WindowingStrategy& windowing) {
  return [prototype = Lifter(std::move(combiner), windowing)](NodeId) {
    return std::make_unique<Lifter>(prototype);
  };
}

std::int64_t to_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw std::invalid_argument("'" + replay::printable(text) + "' is not a whole number");
  }
  return number;
}

}  // namespace lowtide::scenarios
