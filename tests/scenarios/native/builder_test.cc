// Pipelines written in C++, and the sources under them.
#include "lowtide/scenarios/builder/pipeline.h"
#include "lowtide/scenarios/driver/simulation.h"
#include "scenarios/native/support.h"

namespace lowtide::scenarios {
namespace {

struct Ran {
  replay::Outcome outcome;
  std::vector<Record> records;
};

Ran run_pipeline(const Pipeline& pipeline, const replay::RunSpec& spec = {}) {
  Simulation simulation(spec, nullptr);
  simulation.start(pipeline.build(), {});
  Ran ran;
  const JobResult result = simulation.run().value_or(JobResult{});
  for (const event::Published& published : result.published)
    ran.records.push_back(published.record);
  ran.outcome = simulation.finish();
  return ran;
}

TEST(Builder, MakesTheSameRunAsTheScenario) {
  Pipeline pipeline;
  pipeline.text_file("Read", "scenarios/catalogue/wordcount.txt")
      .par_do("Split",
              [](const Record& line, Context& out) {
                std::istringstream words(line.value);
                for (std::string word; words >> word;) out.emit(word, "1");
              })
      .combine("Count", sum())
      .sink("Write");

  const Scenario scenario = from_catalogue("wordcount");
  std::set<std::uint64_t> digests;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const replay::RunSpec spec = stormy({}, seed);
    const std::uint64_t digest = run_pipeline(pipeline, spec).outcome.digest;
    EXPECT_EQ(digest, run_scenario(scenario, spec).digest);
    digests.insert(digest);
  }
  EXPECT_EQ(digests.size(), 10);
}

/// Adds up each key's values, and at the end tells whether the total is over a side input's limit.
struct Spending final : DoFn {
  void process(const Record& record, Context& context) override {
    const Bytes so_far = context.read("total");
    const std::int64_t total = to_number(record.value) + (so_far.empty() ? 0 : to_number(so_far));
    context.write("total", std::to_string(total));
    context.set_timer("end", TimeDomain::kEvent, record.window.last, record.window.last);
  }
  void on_timer(const Timer& timer, Context& context) override {
    const Bytes total = context.read("total");
    const bool over = to_number(total) > to_number(context.side().at(0).value);
    context.emit(timer.cell.key, total, over ? 1 : 0);
    context.clear("total");
  }
};

TEST(Builder, ADoFnHasStateTimersSideInputsAndOutputs) {
  Pipeline pipeline;
  const Stream limit = pipeline.impulse("Start").par_do(
      "Limit", [](const Record& /*impulse*/, Context& out) { out.emit("", "10"); });
  pipeline.create("Cash", {{"ada", "4"}, {"bo", "3"}})
      .flatten("All", {pipeline.create("Card", {{"ada", "7"}, {"bo", "5"}})})
      .reshuffle("Spread")
      .stateful("Spending", Spending(), {limit})
      .output(1)
      .sink("Over");
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Ran ran = run_pipeline(pipeline, stormy({}, seed));
    EXPECT_EQ(ran.outcome.verdict, Verdict::kOk) << story_of(ran.outcome);
    EXPECT_THAT(texts_of(ran.records), ElementsAre("ada=11"));
  }
}

struct Diarist final : DoFn {
  explicit Diarist(std::string& text) : diary(&text) {}
  void start_bundle(Bundle& /*bundle*/) override { *diary += "start "; }
  void process(const Record& /*record*/, Context& /*context*/) override { *diary += "process "; }
  void finish_bundle(Bundle& /*bundle*/) override { *diary += "finish "; }
  void finalize() override { *diary += "finalize "; }
  void close() override { *diary += "close"; }
  std::string* diary;
};

TEST(Builder, ADoFnLivesItsLifeInOrder) {
  std::string diary;
  Pipeline pipeline;
  pipeline.create("Two", {{}, {}}).par_do("Diarist", Diarist(diary));
  run_pipeline(pipeline);
  EXPECT_EQ(diary, "start process process finish finalize close");
}

TEST(TextFile, GivesEachLineOnceHoweverItIsSplit) {
  using namespace std::string_literals;
  const std::vector<std::pair<std::string, std::vector<std::string>>> files = {
      {"", {}},
      {"\xef\xbb\xbf", {}},
      {"\n\n", {"=", "="}},
      {"\xef\xbb\xbf"
       "a\r\n\r\nb\rc\n\xef\xbb\xbf"
       "d\n\0\xff\nlast"s,
       {"=", "=\0\xff"s, "=a", "=b\rc", "=last",
        "=\xef\xbb\xbf"
        "d"}}};
  for (const auto& [text, lines] : files) {
    Pipeline pipeline;
    pipeline.text("Read", text).sink("Out");
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      EXPECT_EQ(texts_of(run_pipeline(pipeline, stormy({}, seed)).records), lines) << seed;
    }
  }
}

TEST(TextFile, KeepsALineThatIsLongerThanAReadersShare) {
  Pipeline pipeline;
  pipeline.text("Read", "a\n" + Bytes(5 << 19, 'x') + "\nb")
      .par_do("Size", [](const Record& line,
                         Context& out) { out.emit("", std::to_string(line.value.size())); })
      .sink("Out");
  EXPECT_THAT(texts_of(run_pipeline(pipeline).records), ElementsAre("=1", "=1", "=2621440"));
}

/// Emits a record every hour, ten hours ahead of the clock, and has no end.
struct Hourly : Splittable {
  explicit Hourly(Estimator chosen) : own_estimator(chosen) {}
  std::vector<Restriction> restrictions(const Record& /*element*/, Bundle& /*bundle*/) override {
    return {{}};
  }
  Continuation read(Tracker& tracker) override {
    const std::int64_t offset = tracker.rest().from;
    if (!tracker.claim(offset)) return Continuation::stop();
    // What the watermark was after the record before, in whole hours.
    const Timestamp watermark = tracker.bundle().output_watermark();
    tracker.emit({"", watermark < 0 ? "none" : std::to_string(watermark / kHourMs),
                  (offset + 10) * kHourMs});
    return Continuation::resume_after(kHour);
  }
  Estimator estimator() const override { return own_estimator; }

  static constexpr Millis kHourMs = kHour / kMillisecond;
  Estimator own_estimator;
};

/// What the reader emits in two and a half hours and a drain.
template <class Reader>
std::vector<std::string> watermarks_under(const Reader& reader) {
  Pipeline pipeline;
  pipeline
      .source(
          "Hourly", [reader] { return std::make_unique<Reader>(reader); }, false)
      .sink("Out");
  const Ran ran = run_pipeline(pipeline, {.drain = sim::Moment{.value = 150 * kMinute}});
  EXPECT_EQ(ran.outcome.state, JobState::kDrained) << story_of(ran.outcome);
  std::vector<std::string> values;
  for (const Record& record : ran.records) values.push_back(record.value);
  return values;
}

TEST(Splittable, TheEstimatorMovesTheWatermark) {
  EXPECT_THAT(watermarks_under(Hourly(Estimator::kManual)), ElementsAre("none", "none", "none"));
  EXPECT_THAT(watermarks_under(Hourly(Estimator::kLatestOutput)), ElementsAre("none", "10", "11"));
  EXPECT_THAT(watermarks_under(Hourly(Estimator::kClock)), ElementsAre("none", "0", "1"));
}

TEST(Splittable, ADrainMayKeepPartOfAnEndlessRestriction) {
  struct TwoMore final : Hourly {
    TwoMore() : Hourly(Estimator::kManual) {}
    std::optional<Restriction> truncate(const Restriction& rest) const override {
      return Restriction{rest.from, rest.from + 2};
    }
  };
  EXPECT_EQ(watermarks_under(TwoMore()).size(), 5);
}

TEST(Splittable, AReaderThatStopsEarlyFailsTheJob) {
  struct Quitter final : Splittable {
    std::vector<Restriction> restrictions(const Record& /*element*/, Bundle& /*bundle*/) override {
      return {{.to = 3}};
    }
    Continuation read(Tracker& tracker) override {
      tracker.claim(0);
      return Continuation::stop();
    }
  };
  Pipeline pipeline;
  pipeline.source(
      "Quitter", [] { return std::make_unique<Quitter>(); }, true);
  const replay::Outcome outcome = run_pipeline(pipeline).outcome;
  EXPECT_EQ(outcome.state, JobState::kFailed);
  EXPECT_THAT(story_of(outcome), HasSubstr("unclaimed, at offset 1 of 3"));
}

}  // namespace
}  // namespace lowtide::scenarios
