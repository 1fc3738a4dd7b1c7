// Real runs over a growing file. LOWTIDE_REAL_ROUNDS sets how often the random tests go round.
#include <sys/resource.h>

#include <set>

#include "lowtide/replay/format/reader.h"
#include "lowtide/scenarios/real/frontend.h"
#include "lowtide/sim/random.h"
#include "tools/real/real_test.h"

namespace lowtide::tools {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

int rounds() {
  const char* asked = std::getenv("LOWTIDE_REAL_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  return asked != nullptr ? std::stoi(asked) : 12;
}

/// The values published without a key.
struct PublishedLines : replay::TraceSink {
  void event(const replay::Stamp& /*stamp*/, const Event& event) override {
    const auto* published = std::get_if<event::Published>(&event);
    if (published != nullptr && published->record.key.empty())
      lines.insert(published->record.value);
  }
  std::multiset<std::string> lines;
};

class RealFile : public RealTest {
 protected:
  RealFile() {
    write("in.txt", "");
    write("job.yaml", R"(
version: 1
pipeline:
  - {name: Tail, kind: growing-file, path: in.txt, poll: 5ms}
  - {name: Spread, kind: reshuffle}
  - {name: Lines, kind: sink, path: out.txt}
  - {name: Key, kind: key-by, constant: all, input: Spread}
  - {name: Minutes, kind: window, type: fixed, size: 1m}
  - {name: Count, kind: combine, op: count}
  - {name: Counts, kind: sink, path: counts.txt}
)");
  }

  void append(std::string_view text, const std::string& name = "in.txt") const {
    std::ofstream(folder_ / name, std::ios::binary | std::ios::app) << text;
  }
  void append_numbers(std::uint64_t count) {
    std::string text;
    for (; count > 0; --count)
      text += written_.emplace_back(std::to_string(written_.size())) + "\n";
    append(text);
  }
  void seal() const { chmod((folder_ / "in.txt").c_str(), 0444); }
  void rotate() const { std::filesystem::rename(folder_ / "in.txt", folder_ / "in.txt.1"); }

  /// The output is the first lines written, once each, and the windows count just those.
  void expect_accounted(std::size_t count) const {
    Lines expected(written_.begin(), written_.begin() + static_cast<std::ptrdiff_t>(count));
    std::ranges::sort(expected);
    EXPECT_TRUE(output() == expected) << output().size() << " lines, not " << count;
    Lines windows(count / 60, "all\t60");
    if (count % 60 != 0) windows.push_back("all\t" + std::to_string(count % 60));
    std::ranges::sort(windows);
    EXPECT_TRUE(output("counts.txt") == windows);
  }

  /// From wherever the simulator takes over, the job ends with what the real run published.
  void expect_same_lines_from_any_step() const {
    PublishedLines real;
    const sim::Step steps =
        replay::read_recording(folder_ / "run.ltr", real).value_or(replay::Outcome{}).steps;
    replay::RunSpec spec = replay::RecordingReader(folder_ / "run.ltr").spec();
    const auto frontend = scenarios::real_replay_frontend();
    for (sim::Step step = 0; step <= steps; step += 1 + steps / 10) {
      spec.plan.branch = sim::Branch{step, step};
      PublishedLines simulated;
      EXPECT_EQ(frontend->run(spec, &simulated).verdict, replay::Verdict::kOk) << step;
      EXPECT_TRUE(simulated.lines == real.lines) << step;
    }
  }

  Lines written_;
};

TEST_F(RealFile, IsReadWholeAndOnceThroughRotationAndTruncationUntilItIsReadOnly) {
  launch();
  append("\xef\xbb");
  nap_ms(30);
  append(
      "\xbf"
      "a\r\nb");
  await_output(1);
  rotate();
  append("");
  nap_ms(30);
  append("2\nc", "in.txt.1");  // The writer has not yet reopened the file.
  append("d\n");
  await_output(4);
  write("in.txt", "e, longer than what was there\n");
  await_output(5);
  append(std::string(200'000, 'f') + "\ng");
  seal();

  const Printed printed = finish();
  EXPECT_EQ(printed.code, 0) << printed.err;
  EXPECT_THAT(output(), ElementsAre("a", "b2", "c", "d", "e, longer than what was there",
                                    std::string(200'000, 'f'), "g"));
  std::filesystem::remove(folder_ / "in.txt");
  std::filesystem::remove(folder_ / "job.yaml");
  expect_exact_replay(0);
  expect_same_lines_from_any_step();
  EXPECT_EQ(lowtide({"view", "run.ltr", "-o", "run.html"}).code, 0);
  const Printed swept = lowtide({"sweep", "run.ltr", "--seeds", "20", "--jobs", "1"});
  EXPECT_EQ(swept.code, 0) << swept.out << swept.err;
}

TEST_F(RealFile, EveryRunReplaysWithoutItsFileAndASignalDrainsIt) {
  for (int round = 0; round < rounds() && !HasFailure(); ++round) {
    sim::Random random(round);
    reset();
    written_.clear();
    write("in.txt", "");
    launch();
    for (std::int64_t bursts = random.between(1, 5); bursts > 0; --bursts) {
      append_numbers(random.below(300));
      nap_ms(random.between(0, 15));
    }
    const bool drains = round % 3 == 0;
    if (!drains) seal();
    const Printed printed = drains ? stop(round % 2 == 0 ? SIGINT : SIGTERM) : finish();
    EXPECT_EQ(printed.code, 0) << printed.out << printed.err;
    EXPECT_THAT(printed.out, HasSubstr(drains ? "DRAINED" : "DONE"));
    expect_accounted(drains ? std::min(output().size(), written_.size()) : written_.size());
    std::filesystem::remove(folder_ / "in.txt");
    expect_exact_replay(0);
  }
}

TEST_F(RealFile, KillsLoseAndDuplicateNothingAndLeaveRecordingsThatReplay) {
  for (int round = 0; round < rounds() && !HasFailure(); ++round) {
    sim::Random random(round);
    append_numbers(random.below(2000));
    launch();
    for (std::int64_t bursts = random.log_uniform(0, 100); bursts > 0; --bursts) {
      append_numbers(random.below(100));
      nap_ms(5);
    }
    EXPECT_EQ(stop(SIGKILL).code, -1);
    const Printed replayed = lowtide({"replay", "run.ltr"});
    if (replayed.code == 2) {
      EXPECT_THAT(replayed.err, HasSubstr("stops before its job starts"));
    } else {
      EXPECT_THAT(replayed.out, HasSubstr("entries match")) << replayed.err;
    }
    if (round == 5) {
      append_numbers(10);
      rotate();
      append_numbers(10);
    }
  }
  seal();
  launch();
  EXPECT_EQ(finish().code, 0);
  expect_accounted(written_.size());
  expect_exact_replay(0);
  expect_same_lines_from_any_step();

  EXPECT_EQ(lowtide(real_words()).code, 0);
  expect_accounted(written_.size());
}

TEST_F(RealFile, ARunThatWaitsSaysWhatForAndComesHomeAsAHang) {
  append_numbers(3);
  launch();
  EXPECT_TRUE(eventually([&] { return read(".stderr").find("line 4") != std::string::npos; }));
  EXPECT_THAT(read(".stderr"), HasSubstr("waits for Tail"));
  EXPECT_THAT(lowtide({"why", "run.ltr"}).out, HasSubstr("line 4, byte 6"));
  EXPECT_THAT(lowtide(real_words()).err, HasSubstr("in use by another run"));
  stop(SIGKILL);

  const Printed bisected = lowtide({"bisect", "run.ltr", "--continuations", "3"});
  EXPECT_EQ(bisected.code, 3) << bisected.err;
  EXPECT_THAT(bisected.out, HasSubstr("no race is needed"));
}

TEST_F(RealFile, ASecondSignalCancelsWhatADrainCannotEnd) {
  write("job.yaml",
        "version: 1\npipeline:\n  - {name: Stuck, kind: sequence, count: 1, finishes: false}\n");
  launch();
  kill(running_, SIGTERM);
  EXPECT_TRUE(eventually([&] { return read(".stderr").find("DRAINING") != std::string::npos; }));
  EXPECT_THAT(stop(SIGINT).out, HasSubstr("CANCELLED"));
  expect_exact_replay(0);
}

TEST_F(RealFile, ADiskThatTakesNoMoreEndsTheRunAndNotTheJob) {
  append_numbers(50'000);
  seal();
  rlimit former{};
  getrlimit(RLIMIT_FSIZE, &former);
  const rlimit small{200'000, former.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  running_ = start(real_words());
  setrlimit(RLIMIT_FSIZE, &former);
  std::signal(SIGXFSZ, handler);

  const Printed printed = finish();
  EXPECT_EQ(printed.code, 2);
  EXPECT_THAT(printed.err, HasSubstr("state.sqlite: cannot keep the job's state"));
  EXPECT_EQ(lowtide(real_words()).code, 0);
  expect_accounted(written_.size());
}

TEST_F(RealFile, WhatWouldLoseDataIsRefused) {
  append_numbers(1);
  seal();
  const auto expect_refusal = [&](const Lines& words, const std::string& cause) {
    const Printed printed = lowtide(words);
    EXPECT_EQ(printed.code, 2);
    EXPECT_THAT(printed.err, HasSubstr(cause));
  };
  expect_refusal(real_words({"--record", "in.txt"}), "in.txt: the run uses this file");
  expect_refusal(real_words({"--record", "out.txt"}), "out.txt: the run uses this file");
  expect_refusal({"run", "job.yaml", "--real"}, "--state");
  expect_refusal({"run", "job.yaml"}, "--real");
  write("out.txt", "precious");
  expect_refusal(real_words(), "out.txt: has 8 bytes");
  EXPECT_EQ(read("out.txt"), "precious");

  reset();
  EXPECT_EQ(lowtide(real_words()).code, 0);
  expect_refusal(real_words({"--workers", "2"}), "holds the state of a job with another");
  std::filesystem::remove(folder_ / "in.txt");
  expect_refusal(real_words(), "job.yaml:4: " + (folder_ / "in.txt").string() + ": cannot open");
  mkfifo((folder_ / "in.txt").c_str(), 0600);
  expect_refusal(real_words(), "in.txt: is not a regular file");
}

}  // namespace
}  // namespace lowtide::tools
