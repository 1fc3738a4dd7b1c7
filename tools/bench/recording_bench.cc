// What recording costs a scenario's run, how large the file is, and how fast it reads back.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "lowtide/replay/format/reader.h"
#include "lowtide/replay/format/writer.h"
#include "lowtide/scenarios/yaml/frontend.h"

namespace {

constexpr int kRounds = 9;

double processor_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void measure_recording(const std::string& scenario, const std::string& path) {
  const auto frontend = lowtide::scenarios::yaml_frontend();
  const lowtide::replay::RunSpec spec = frontend->load(scenario, {});
  std::vector<double> ratios;
  std::vector<double> reads_s;
  double entries = 0;
  for (int round = 0; round < kRounds; ++round) {
    const double plain_s = processor_seconds([&] { frontend->run(spec, nullptr); });
    const double recorded_s = processor_seconds([&] {
      lowtide::replay::RecordingWriter writer(path);
      frontend->run(spec, &writer);
    });
    ratios.push_back(recorded_s / plain_s);
    reads_s.push_back(processor_seconds([&] {
      lowtide::replay::RecordingReader reader(path);
      for (entries = 0; reader.next() != nullptr;) ++entries;
    }));
  }
  fmt::print("{} entries, {:.2f} bytes each; recorded/plain {:.3f}; {:.2f} s to read 10 million\n",
             entries, static_cast<double>(std::filesystem::file_size(path)) / entries,
             median_of(ratios), median_of(reads_s) / entries * 1e7);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: recording_bench SCENARIO RECORDING");
  measure_recording(argv[1], argv[2]);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
