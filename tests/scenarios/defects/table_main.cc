// Prints the table of docs/defects.md. Exits 1 if any defect is missed or blamed wrongly, or if
// bisect or shrink falls short on one. Times are printed, and never judged.
#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "lowtide/replay/text/names.h"
#include "lowtide/scenarios/run/yaml_frontend.h"
#include "scenarios/defects/study.h"

namespace lowtide::scenarios {
namespace {

constexpr std::string_view kUsage = "usage: defect_table [--tries N] [--studies N] [SCENARIO...]";

std::string size_cell(const replay::RunSize& size) {
  return fmt::format("{}/{}/{}/{}/{}", size.faults, size.choices, size.deviations,
                     size.records ? std::to_string(*size.records) : "-", size.workers);
}

void print_row(const std::string& name, const Study& study) {
  const replay::Outcome& failure = study.failure;
  fmt::print("| {} |", name);
  for (const auto& seeds : study.seeds_to_failure) {
    fmt::print(" {} |", seeds ? std::to_string(*seeds) : "never");
  }
  const bool graded = failure.grade != replay::Grade::kNone;
  const replay::Blame root = failure.blame.empty() ? replay::Blame{} : failure.blame[0];
  fmt::print(" {}{} | {}{}{} | {}{} | {} | {} | {:.2f}/{:.2f}/{:.2f} |\n",
             replay::name_of(failure.verdict),
             graded ? fmt::format(" ({})", replay::name_of(failure.grade)) : "", root.transform,
             root.transform.empty() ? "" : ": ", root.cause, study.lost_step,
             study.lost_at_strike ? " (strike)" : "", size_cell(study.before),
             size_cell(study.after), study.find_s, study.bisect_s, study.shrink_s);
  std::fflush(stdout);
}

int print_table(const std::vector<std::string>& words) {
  Effort effort;
  std::set<std::filesystem::path> paths;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--tries" || words[i] == "--studies") {
      std::uint64_t& number = words[i] == "--tries" ? effort.tries : effort.studies;
      number = std::max<std::uint64_t>(1, std::stoull(words.at(++i)));
    } else {
      paths.insert(words[i]);
    }
  }
  if (paths.empty()) {
    for (const auto& file : std::filesystem::directory_iterator("scenarios/catalogue/defects")) {
      paths.insert(file.path());
    }
  }
  fmt::print(
      "| defect | fifo | uniform | pct | verdict | blame | lost at step | before | after | "
      "seconds |\n|---|--:|--:|--:|---|---|---|---|---|---|\n");
  const std::unique_ptr<Frontend> frontend = yaml_frontend();
  bool missed = false;
  for (const std::filesystem::path& path : paths) {
    const Study study = study_defect(*frontend, path, effort);
    print_row(path.stem(), study);
    for (const std::string& miss : study.misses) fmt::print(stderr, "{} {}\n", path.string(), miss);
    missed = missed || !study.misses.empty();
  }
  return missed ? 1 : 0;
}

}  // namespace
}  // namespace lowtide::scenarios

int main(int argc, char** argv) try {
  return lowtide::scenarios::print_table({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n{}\n", error.what(), lowtide::scenarios::kUsage);
  return 2;
}
