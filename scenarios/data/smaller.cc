#include "lowtide/scenarios/data/smaller.h"

#include <numeric>

namespace lowtide::scenarios {
namespace {

/// The list without each of this many parts of it.
template <class T>
std::vector<std::vector<T>> without_each_part(const std::vector<T>& list, std::size_t parts) {
  std::vector<std::vector<T>> variants;
  if (list.size() * 2 <= parts) return variants;  // A bolder round already took single items.
  parts = std::min(parts, list.size());
  for (std::size_t part = parts; part-- > 0;) {
    std::vector<T>& rest = variants.emplace_back(list);
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(list.size() * part / parts),
               rest.begin() + static_cast<std::ptrdiff_t>(list.size() * (part + 1) / parts));
  }
  return variants;
}

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// Variants of one source that each lack about one in `parts` of its records.
struct Cutter {
  void operator()(const kind::Create& create) {
    for (auto& rest : without_each_part(create.records, parts)) {
      cuts.emplace_back(kind::Create{std::move(rest)});
    }
  }

  void operator()(const kind::TextFile& file) {
    constexpr std::size_t kMostBytes = 64 << 10;
    if (file.text.size() > kMostBytes) {
      if (parts > 2) return;
      cuts.emplace_back(kind::TextFile{.text = file.text.substr(0, kMostBytes)});
      cuts.emplace_back(kind::TextFile{.text = file.text.substr(file.text.size() - kMostBytes)});
      return;
    }
    for (const auto& rest : without_each_part(lines_in(file.text), parts)) {
      kind::TextFile cut;
      for (const std::string_view line : rest) cut.text += line;
      cuts.emplace_back(std::move(cut));
    }
  }

  void operator()(const kind::TestStream& stream) {
    for (auto& rest : without_each_part(stream.script, parts)) {
      cuts.emplace_back(kind::TestStream{std::move(rest)});
    }
    for (std::size_t turn = 0; turn < stream.script.size() && stream.script.size() < 32; ++turn) {
      for (auto& rest : without_each_part(stream.script[turn].add, parts)) {
        kind::TestStream cut = stream;
        cut.script[turn].add = std::move(rest);
        cuts.emplace_back(std::move(cut));
      }
    }
  }

  void operator()(const kind::Sequence& sequence) {
    const auto share = static_cast<std::int64_t>(parts);
    if (sequence.count && *sequence.count * 2 > share) {
      kind::Sequence cut = sequence;
      *cut.count -= std::max<std::int64_t>(1, *sequence.count / share);
      cuts.emplace_back(cut);
    }
    if (parts == 2 && sequence.keys > 1) {
      kind::Sequence cut = sequence;
      cut.keys /= 2;
      cuts.emplace_back(cut);
    }
  }

  void operator()(const auto& /*other*/) const {}

  std::size_t parts;
  std::vector<Kind> cuts{};
};

/// The scenario without a transform that nothing reads, or with its readers reading its one input.
std::optional<Scenario> without_transform(Scenario scenario, std::size_t index) {
  const Transform gone = scenario.pipeline[index];
  if (scenario.pipeline.size() == 1 || std::ranges::count(scenario.until, gone.name) > 0) return {};
  scenario.pipeline.erase(scenario.pipeline.begin() + static_cast<std::ptrdiff_t>(index));
  const auto bypass = [&gone](Port& port) {
    if (port.transform != gone.name) return true;
    if (gone.inputs.size() != 1 || port.output != 0) return false;
    port = gone.inputs.front();
    return true;
  };
  for (Transform& transform : scenario.pipeline) {
    if (!std::ranges::all_of(transform.inputs, bypass)) return {};
    if (transform.side && !bypass(*transform.side)) return {};
  }
  return scenario;
}

struct RecordCounter {
  std::uint64_t operator()(const kind::Create& create) const { return create.records.size(); }
  std::uint64_t operator()(const kind::TextFile& file) const { return lines_in(file.text).size(); }
  std::uint64_t operator()(const kind::Sequence& sequence) const {
    return static_cast<std::uint64_t>(sequence.count.value_or(0));
  }
  std::uint64_t operator()(const kind::TestStream& stream) const {
    std::uint64_t count = 0;
    for (const kind::TestStream::Turn& turn : stream.script) count += turn.add.size();
    return count;
  }
  std::uint64_t operator()(const auto& /*other*/) const { return 0; }
};

}  // namespace

std::vector<Scenario> smaller_scenarios(const Scenario& scenario) {
  // Each variant is a whole copy, so their number is bounded.
  constexpr std::size_t kMostVariants = 200;
  Scenario base = scenario;
  base.expect.reference = base.expect.reference || !base.expect.records.empty();
  base.expect.records.clear();
  for (Transform& transform : base.pipeline) {
    if (auto* sink = std::get_if<kind::Sink>(&transform.kind)) sink->path.clear();
  }

  std::vector<Scenario> variants;
  const std::size_t size = base.pipeline.size();
  for (const std::size_t parts : {2, 4, 8, 16, 32}) {
    for (std::size_t index = 0; index < size && variants.size() < kMostVariants; ++index) {
      Cutter cutter{parts};
      std::visit(cutter, base.pipeline[index].kind);
      for (Kind& cut : cutter.cuts)
        variants.emplace_back(base).pipeline[index].kind = std::move(cut);
    }
  }
  for (std::size_t index = size; index-- > 0 && variants.size() < 2 * kMostVariants;) {
    if (auto variant = without_transform(base, index)) variants.push_back(std::move(*variant));
  }
  return variants;
}

std::uint64_t count_records(const Scenario& scenario) {
  return std::accumulate(scenario.pipeline.begin(), scenario.pipeline.end(), std::uint64_t{0},
                         [](std::uint64_t count, const Transform& transform) {
                           return count + std::visit(RecordCounter{}, transform.kind);
                         });
}

}  // namespace lowtide::scenarios
