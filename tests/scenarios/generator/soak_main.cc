// `soak FIRST COUNT DIR` runs that many generated scenarios, and saves each that fails in DIR.
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>

#include "lowtide/scenarios/generator/soak.h"

namespace {

using lowtide::scenarios::Soak;
using lowtide::scenarios::SoakFailure;

void save(const SoakFailure& failure, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  const std::filesystem::path path = folder / (failure.name + ".yaml");
  std::ofstream file(path);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << failure.scenario << std::flush;
  fmt::print("lowtide run {}  # {}\n", path.string(), failure.problem);
  static_cast<void>(std::fflush(stdout));
}

int run_soak(std::uint64_t first, std::uint64_t count, const std::filesystem::path& folder) {
  Soak soak;
  std::size_t saved = 0;
  for (std::uint64_t done = 0; done < count;) {
    soak.run(first + done);
    for (; saved < soak.failures.size(); ++saved) save(soak.failures[saved], folder);
    if (++done % 5000 == 0) fmt::print(stderr, "{} of {}\n", done, count);
  }
  fmt::print("{} scenarios, {} runs, {} reruns, {} steps\n", count, soak.runs, soak.reruns,
             soak.steps);
  fmt::print("sinks with a reference result: {} of {}\n", soak.determined_sinks, soak.sinks);
  fmt::print("modes: {}\nend states: {}\n", soak.modes, soak.end_states);
  fmt::print("faults: {}\nrare paths: {}\n", soak.faults, soak.rare_paths);
  fmt::print("never reached: {}\nfailures: {}\n", soak.unreached(), soak.failures.size());
  return soak.failures.empty() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() != 3) throw std::invalid_argument("three arguments are needed");
    return run_soak(std::stoull(words[0]), std::stoull(words[1]), words[2]);
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\nusage: soak FIRST COUNT DIR\n", error.what()));
    return 2;
  }
}
