#include "lowtide/scenarios/builder/pipeline.h"

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/sources/text_file.h"
#include "lowtide/engine/windowing/group_by_key.h"

namespace lowtide::scenarios {
namespace {

ProcessorFactory pass_through() {
  return Code([](const Record& record, Context& out) { out.bundle().emit(0, record); })
      .processors({});
}

class ListReader final : public Splittable {
 public:
  explicit ListReader(std::shared_ptr<const std::vector<Record>> records)
      : records_(std::move(records)) {}

  std::vector<Restriction> restrictions(const Record& /*element*/, Bundle& /*bundle*/) override {
    return {{.to = std::ssize(*records_)}};
  }
  Continuation read(Tracker& tracker) override {
    for (std::int64_t index = tracker.rest().from; tracker.claim(index); ++index) {
      tracker.emit((*records_)[static_cast<std::size_t>(index)]);
    }
    return Continuation::stop();
  }

 private:
  std::shared_ptr<const std::vector<Record>> records_;
};

}  // namespace

Stream Stream::output(std::uint32_t index) const {
  Stream other = *this;
  for (Collection& part : other.parts_) part.output = index;
  return other;
}

Stream Stream::with(const Stream& other) const {
  Stream both = *this;
  both.parts_.insert(both.parts_.end(), other.parts_.begin(), other.parts_.end());
  return both;
}

Stream Stream::then(Stage stage) const {
  stage.inputs = parts_;
  stage.info.global_window = windowing_.windows->assign(0) == std::vector{Window{}};
  Stream result = *this;
  result.parts_ = {{graph_->add(std::move(stage))}};
  return result;
}

std::vector<SideInput> Stream::side_inputs(const std::vector<Stream>& sides) {
  std::vector<SideInput> inputs;
  for (const Stream& side : sides) {
    if (side.parts_.size() != 1) throw InputError("a side input must be flattened first");
    const WindowFnPtr windows = side.windowing_.windows;
    if (windows->merging()) throw InputError("a side input cannot be in session windows");
    inputs.push_back({side.parts_.front(),
                      [windows](const Window& main) { return windows->side_window(main); }});
  }
  return inputs;
}

Stream Stream::par_do(std::string name, const Code& code, const std::vector<Stream>& sides) const {
  const std::vector<SideInput> inputs = side_inputs(sides);
  return then({.info = {.label = std::move(name)},
               .side_inputs = inputs,
               .make_processor = code.processors(inputs)});
}

Stream Stream::stateful(std::string name, const Code& code,
                        const std::vector<Stream>& sides) const {
  if (windowing_.windows->merging()) {
    throw InputError("'" + name + "' keeps state, which it cannot do in session windows");
  }
  const std::vector<SideInput> inputs = side_inputs(sides);
  return then({.info = {.label = std::move(name), .kind = StageKind::kStateful},
               .side_inputs = inputs,
               .make_processor = code.processors(inputs)});
}

Stream Stream::splittable(std::string name, SplittableFactory make, bool bounded,
                          const std::vector<Stream>& sides) const {
  return then(
      {.info = {.label = std::move(name), .kind = StageKind::kSplittable, .bounded = bounded},
       .side_inputs = side_inputs(sides),
       .spread = !parts_.empty(),
       .make_processor = lowtide::splittable(std::move(make))});
}

Stream Stream::flatten(std::string name, const std::vector<Stream>& others) const {
  Stream all = *this;
  for (const Stream& other : others) all = all.with(other);
  return all.then({.info = {.label = std::move(name)}, .make_processor = pass_through()});
}

Stream Stream::reshuffle(std::string name) const {
  return then(
      {.info = {.label = std::move(name)}, .spread = true, .make_processor = pass_through()});
}

Stream Stream::window(std::string name, WindowingStrategy windowing) const {
  Stream windowed = *this;
  windowed.windowing_ = std::move(windowing);
  return windowed.par_do(
      std::move(name), [windows = windowed.windowing_.windows](const Record& record, Context& out) {
        for (Window& window : windows->assign(record.timestamp)) {
          out.bundle().emit(
              0, {record.key, record.value, record.timestamp, std::move(window), record.pane});
        }
      });
}

Stream Stream::group_by_key(std::string name) const {
  return then({.info = {.label = std::move(name), .kind = StageKind::kGrouping},
               .make_processor = lowtide::group_by_key(windowing_)});
}

Stream Stream::combine(const std::string& name, const Combiner& combiner) const {
  const auto merge = [combiner](const Record& group, Context& out) {
    out.emit(group.key, combiner.merge_all(split_values(group.value)));
  };
  return then({.info = {.label = name + "/lift"}, .make_processor = lifted(combiner, windowing_)})
      .group_by_key(name)
      .par_do(name + "/merge", merge);
}

Stream Stream::sink(std::string name, bool assertion) const {
  const Code publish = [](const Record& record, Context& out) { out.bundle().publish(record); };
  return then({.info = {.label = std::move(name), .assertion = assertion},
               .make_processor = publish.processors({})});
}

Stream Pipeline::impulse(std::string name) { return root().flatten(std::move(name)); }

Stream Pipeline::create(std::string name, std::vector<Record> records) {
  const auto shared = std::make_shared<const std::vector<Record>>(std::move(records));
  return source(
      std::move(name), [shared] { return std::make_unique<ListReader>(shared); }, true);
}

Stream Pipeline::text_file(std::string name, const std::string& path) {
  return text(std::move(name), read_file(path));
}

Stream Pipeline::text(std::string name, Bytes text) {
  return root().then({.info = {.label = std::move(name), .kind = StageKind::kSplittable},
                      .make_processor = text_lines(make_blob(std::move(text)))});
}

Stream Pipeline::test_stream(std::string name, std::vector<StreamTurn> script) {
  return root().then({.info = {.label = std::move(name),
                               .kind = StageKind::kSplittable,
                               .bounded = false,
                               .scripted = true},
                      .make_processor = lowtide::test_stream(std::move(script))});
}

Stream Pipeline::source(std::string name, SplittableFactory make, bool bounded) {
  return root().splittable(std::move(name), std::move(make), bounded);
}

}  // namespace lowtide::scenarios
