// A recording gives back what went in, or a prefix of it, or a clear error.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/bytes.h"
#include "lowtide/replay/format/frames.h"
#include "lowtide/replay/text/describe.h"
#include "replay/format/sample_trace.h"

namespace lowtide::replay {
namespace {

using format::FrameKind;
using testing::HasSubstr;
using testing::StartsWith;

struct Reading {
  std::vector<Entry> entries;
  std::optional<Outcome> outcome;
  std::string error;
};

Reading read(std::string_view bytes) {
  Reading reading;
  try {
    RecordingReader reader(source_of(bytes), "f.ltr");
    while (const Entry* entry = reader.next()) reading.entries.push_back(*entry);
    reading.outcome = reader.outcome();
  } catch (const InputError& error) {
    reading.error = error.what();
  }
  return reading;
}

bool is_prefix_of_sample(const std::vector<Entry>& entries) {
  static const std::vector<Entry> sample = sample_entries();
  return entries.size() <= sample.size() &&
         std::equal(entries.begin(), entries.end(), sample.begin(), same_entry);
}

using Frames = std::vector<std::pair<FrameKind, Bytes>>;

Frames frames_of(std::string_view bytes) {
  Frames frames;
  format::FrameReader reader(source_of(bytes), "f.ltr");
  while (const auto frame = reader.next()) frames.emplace_back(frame->kind, frame->content);
  return frames;
}

Bytes with_good_checksums(const Frames& frames) {
  Bytes bytes;
  format::FrameWriter writer([&](std::string_view more) { bytes += more; });
  for (const auto& [kind, content] : frames) writer.write(kind, content);
  return bytes;
}

/// What is read from a recording of the sample's job and then these hand-made entries.
Reading read_after_job(std::initializer_list<char> entries, const Bytes& hash_count = Bytes(4, 0)) {
  Frames frames = frames_of(record_in_memory({{{}, Event(sample_job())}}));
  frames.insert(frames.end() - 1, {FrameKind::kEntries, Bytes(entries) + hash_count});
  return read(with_good_checksums(frames));
}

std::string error_reading(const Event& event, NodeId node = 1) {
  return read(record_in_memory({{{}, Event(sample_job())}, {{1, 50, node}, event}})).error;
}

TEST(Recording, GivesBackEveryKindOfEntry) {
  const Reading reading = read(record_in_memory(sample_entries()));
  EXPECT_EQ(reading.error, "");
  ASSERT_EQ(reading.entries.size(), sample_entries().size());
  EXPECT_TRUE(is_prefix_of_sample(reading.entries));
  EXPECT_EQ(encode(reading.outcome.value()), encode(sample_outcome()));
  EXPECT_EQ(reading.entries[13].event<event::ElementsQueued>()->hold,
            std::numeric_limits<Timestamp>::min());
  EXPECT_EQ(reading.entries[17].event<event::MessageAcked>()->work, ~WorkId{0});
  EXPECT_EQ(reading.entries[20].event<event::SplitQueued>()->progress.remaining, 0.1);
  EXPECT_FALSE(same_body(reading.entries[14], {{}, Event(event::ElementsTaken{1})}));
}

TEST(Recording, ASpecAndAnOutcomePassAsBytes) {
  const RunSpec spec = decode_run_spec(encode(sample_spec()));
  EXPECT_EQ(encode(spec), encode(sample_spec()));
  EXPECT_EQ(spec.plan.faults, sample_spec().plan.faults);
  EXPECT_EQ(spec.mode, Mode::kBatch);
  EXPECT_FALSE(spec.precombine);
  EXPECT_TRUE(decode_run_spec(encode(RunSpec{.precombine = true})).precombine);
  EXPECT_EQ(decode_outcome(encode(sample_outcome())).blame.at(0).detail, "two\nlines");
  EXPECT_THROW(decode_outcome(encode(sample_outcome()).substr(0, 20)), InputError);
  EXPECT_THROW(decode_run_spec(""), InputError);
}

TEST(Recording, EveryTruncationGivesAPrefixOrSaysThatNothingIsLeft) {
  const Bytes whole = record_in_memory(sample_entries());
  std::size_t longest = 0;
  for (std::size_t size = 1; size < whole.size(); ++size) {
    const Reading reading = read(whole.substr(0, size));
    ASSERT_TRUE(is_prefix_of_sample(reading.entries)) << size;
    ASSERT_GE(reading.entries.size(), longest);
    ASSERT_FALSE(reading.outcome);
    ASSERT_THAT(reading.error, testing::AnyOf("", HasSubstr("cut short before")));
    longest = reading.entries.size();
  }
  EXPECT_EQ(longest, sample_entries().size());
}

TEST(Recording, EveryFlippedBitIsNoticedBeforeAnyWrongEntryIsGiven) {
  Bytes bytes = record_in_memory(sample_entries());
  const std::size_t bits = bytes.size() * 8;
  std::mt19937_64 random(1);
  // Each bit alone, and then pairs of bits.
  for (std::size_t trial = 0; trial < std::max<std::size_t>(bits + 1000, 10000); ++trial) {
    Bytes damaged = bytes;
    const auto flip = [&](std::size_t bit) {
      damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    };
    flip(trial % bits);
    if (trial >= bits) flip((trial + 1 + random() % (bits - 1)) % bits);
    const Reading reading = read(damaged);
    ASSERT_THAT(reading.error, StartsWith("f.ltr: ")) << trial;
    ASSERT_TRUE(is_prefix_of_sample(reading.entries)) << trial;
  }
}

TEST(Recording, DamageUnderGoodChecksumsGivesOnlyEntriesThatAreSafeToUse) {
  const Frames sound = frames_of(record_in_memory(sample_entries()));
  std::mt19937_64 random(2);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    Frames frames = sound;
    Bytes& content = frames[random() % frames.size()].second;
    content[random() % content.size()] = static_cast<char>(random());
    const Reading reading = read(with_good_checksums(frames));
    refused += reading.error.empty() ? 0 : 1;
    std::size_t stages = 0;
    for (const Entry& entry : reading.entries) {
      const auto* event = std::get_if<Event>(&entry.body);
      if (event == nullptr) continue;
      if (const auto* job = entry.event<event::JobPlanned>()) stages = job->stages.size();
      ASSERT_THAT(stages_of(*event), testing::Each(testing::Lt(stages)));
      ASSERT_EQ(describe(*event, {}).find('\n'), std::string::npos);
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Recording, AMissingFrameIsNoticed) {
  std::vector<Bytes> frames;
  RecordingWriter writer([&](std::string_view frame) { frames.emplace_back(frame); });
  writer.begin(sample_spec());
  for (const Entry& entry : sample_entries()) {
    entry.send_to(writer);
    writer.flush();
  }
  EXPECT_THAT(read(frames[0] + frames[1] + frames[3]).error, HasSubstr("fails its checksum"));
}

TEST(Recording, RefusesWhatItsJobLacks) {
  using namespace event;  // NOLINT(google-build-using-namespace)
  EXPECT_EQ(error_reading(BundleStarted{{1, 3}}), "");
  EXPECT_THAT(error_reading(BundleStarted{{2, 0}}), HasSubstr("a stage that its job lacks"));
  EXPECT_THAT(error_reading(MessageQueued{1, {}, {0, 4}}), HasSubstr("a shard that"));
  EXPECT_THAT(error_reading(WatermarkMoved{0, {}, 0, Limit::kUpstream, 2}), HasSubstr("a stage"));
  EXPECT_THAT(error_reading(WorkerStopped{4}), HasSubstr("a worker that"));
  EXPECT_THAT(error_reading(DrainSeen{}, 4), HasSubstr("a worker that"));
  EXPECT_THAT(error_reading(JobChanged{static_cast<JobState>(99)}), HasSubstr("enumerated"));
  EXPECT_THAT(error_reading(JobPlanned{{{.inputs = {0}}}, {}}), HasSubstr("does not come before"));
  EXPECT_THAT(error_reading(JobPlanned{{}, {.shards = 1U << 30U}}), HasSubstr("too large"));
  EXPECT_THAT(read(record_in_memory({{{}, Event(DrainSeen{})}})).error,
              HasSubstr("before any job"));
}

TEST(Recording, SkipsWhatALaterVersionAddsAndDefaultsWhatAnEarlierOneLacked) {
  constexpr char kShardLoaded = 3 << 2;
  const Reading reading = read_after_job({
      127,          4, 2, 9,   9,        // An unknown family, one step on.
      '\xfc',       1, 4, 1,   9,        // An unknown event, one step on.
      26 << 2,      0, 1, 120,           // An unknown rare path.
      kShardLoaded, 0, 4, 1,   7, 9, 9,  // Two more fields than this build knows.
      kShardLoaded, 0, 1, 2,             // One fewer.
  });
  ASSERT_EQ(reading.entries.size(), 3U) << reading.error;
  EXPECT_EQ(reading.entries[1].stamp.step, 2U);
  EXPECT_EQ(reading.entries[1].event<event::ShardLoaded>()->epoch, 7U);
  EXPECT_EQ(reading.entries[2].event<event::ShardLoaded>()->shard, 2U);
  EXPECT_EQ(reading.entries[2].event<event::ShardLoaded>()->epoch, 0U);
}

TEST(Recording, TrustsNoLength) {
  constexpr char kMore = '\xff';
  EXPECT_THAT(read_after_job({0, 0, 5, kMore, kMore, kMore, kMore, 15}).error,
              HasSubstr("a list reaches past the end"));
  EXPECT_THAT(read_after_job({0, 0, kMore, kMore, 15}).error, HasSubstr("a length reaches past"));
  EXPECT_THAT(read_after_job({0}, "").error, HasSubstr("does not count its hashes"));
  EXPECT_THAT(read_after_job({}, Bytes(4, kMore)).error, HasSubstr("no room for its hashes"));
  const auto committed = static_cast<char>(4 * Event(event::BundleCommitted{}).index());
  EXPECT_THAT(read_after_job({committed, 0, 7, 0, 0, 1, 0, 0, 0, 2}).error,
              HasSubstr("too few hashes"));
}

TEST(Recording, SaysWhatElseAFileIs) {
  EXPECT_THAT(read("").error, HasSubstr("is empty"));
  EXPECT_THAT(read("pipeline:\n  - a\n").error, HasSubstr("is not a Lowtide recording"));
  Bytes future = record_in_memory({});
  future[8] = kFormatVersion + 1;
  EXPECT_THAT(read(future).error, HasSubstr("has recording format 3"));
  EXPECT_THROW(RecordingReader("no-such-file.ltr"), InputError);
  EXPECT_THROW(RecordingReader("tests"), InputError);
}

class RecordingFile : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path_); }
  const std::string path_ = testing::TempDir() + "recording-" + std::to_string(getpid()) + ".ltr";
};

struct Counter : TraceSink {
  void event(const Stamp& /*stamp*/, const Event& /*event*/) override { ++events; }
  void end(const Outcome& /*outcome*/) override { ++ends; }
  int events = 0;
  int ends = 0;
};

TEST_F(RecordingFile, IsReadWhileItGrows) {
  RunSpec spec;
  spec.input.hosted = true;
  RecordingWriter writer(path_);
  writer.begin(spec);
  RecordingReader reader(path_);
  Counter counter;
  EXPECT_FALSE(reader.feed(counter));

  writer.event({}, sample_job());
  writer.event({1, 50, 1}, event::BundleStarted{});  // A user's code may hang from here on.
  EXPECT_FALSE(reader.feed(counter));
  EXPECT_EQ(counter.events, 2);

  writer.event({5, 250, 1}, event::BundleCommitted{});
  writer.end(sample_outcome());
  EXPECT_FALSE(reader.feed(counter, 4));
  EXPECT_EQ(counter.events, 2);
  EXPECT_TRUE(reader.feed(counter));
  EXPECT_EQ(counter.events, 3);
  EXPECT_EQ(counter.ends, 1);
}

TEST_F(RecordingFile, TakesUnderEightBytesForAWatermarkTransition) {
  constexpr std::uint32_t kMoves = 100000;
  std::mt19937_64 random(3);
  RecordingWriter writer(path_);
  writer.begin({});
  writer.event({}, sample_job());
  Stamp stamp{0, 0, kCoordinator};
  Timestamp value = 1714564800000;
  for (std::uint32_t i = 0; i < kMoves; ++i) {
    stamp.step += random() % 20;
    stamp.elapsed_us = static_cast<Micros>(stamp.step) * 50;
    value += static_cast<Timestamp>(random() % 60000);
    writer.event(stamp,
                 event::WatermarkMoved{i % 2, event::Edge::kOutput, value, event::Limit::kShard,
                                       static_cast<ShardId>(random() % 4)});
  }
  EXPECT_GT(std::filesystem::file_size(path_), kMoves) << "it is written as it goes";
  writer.end({});
  EXPECT_LT(std::filesystem::file_size(path_), 8 * kMoves);
}

TEST_F(RecordingFile, NeverReplacesAnInput) {
  std::ofstream(path_) << "precious";
  RunSpec spec;
  spec.input.files = {{path_}};
  EXPECT_THROW(RecordingWriter(path_).begin(spec), InputError);
  EXPECT_EQ(std::filesystem::file_size(path_), 8U);
}

TEST_F(RecordingFile, OfAProgramReplacesOnlyAnotherRecording) {
  RunSpec spec;
  spec.input.hosted = true;
  for (int again = 0; again < 2; ++again) {
    RecordingWriter writer(path_);
    writer.begin(spec);
    writer.end({});
  }
  std::ofstream(path_) << "what the program reads";
  EXPECT_THROW(RecordingWriter(path_).begin(spec), InputError);
}

TEST(Recording, AFullDiskIsReportedAtTheEndAndLeavesTheRunAlone) {
  int writes = 0;
  RecordingWriter writer([&](std::string_view /*bytes*/) {
    if (++writes > 1) throw InputError("no space");
  });
  writer.begin({});
  writer.event({}, sample_job());
  EXPECT_NO_THROW(writer.flush());
  EXPECT_THROW(writer.end({}), InputError);
}

}  // namespace
}  // namespace lowtide::replay
