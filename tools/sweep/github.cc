// The escapes are those that ActionCommand.cs of github.com/actions/runner undoes.
#include "lowtide/tools/sweep/github.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "lowtide/replay/text/values.h"
#include "lowtide/tools/settings/paths.h"

namespace lowtide::tools {
namespace {

/// GitHub drops the whole summary of a step if it is longer.
constexpr std::size_t kMostSummaryBytes = std::size_t{1} << 20U;
constexpr std::size_t kMostFieldBytes = 1000;

std::string github_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string percent_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    const bool plain = special.find(c) == std::string_view::npos;
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<int>(c));
  }
  return escaped;
}

/// A job may check the repository out below its workspace.
std::filesystem::path repository_root() {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path here = fs::current_path(error);
  for (fs::path folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", error)) return folder;
  }
  const std::string workspace = github_variable("GITHUB_WORKSPACE");
  return workspace.empty() ? here : fs::weakly_canonical(workspace, error);
}

/// Empty if it is not in the repository.
std::string path_in_repository(const std::string& file) {
  namespace fs = std::filesystem;
  if (file.empty()) return "";
  std::error_code error;
  const fs::path path =
      fs::weakly_canonical(fs::absolute(file, error), error).lexically_relative(repository_root());
  return path.empty() || *path.begin() == ".." ? "" : path;
}

/// It goes on the first of the places that is in the repository.
std::string annotation(std::string_view level, const std::string& title,
                       const std::vector<replay::Blame>& places, const Fields& fields) {
  constexpr std::string_view kInProperty = "%\r\n:,";
  std::string place;
  for (const replay::Blame& each : places) {
    const std::string file = path_in_repository(each.file);
    if (file.empty()) continue;
    place = "file=" + percent_escaped(file, kInProperty) + ",";
    if (each.line != 0) place += fmt::format("line={},", each.line);
    break;
  }
  std::string message;
  for (const Field& field : fields) {
    const bool command = field.label == "reproduce";
    const bool tells =
        std::ranges::count(std::array{"cause", "suspect", "also", "what", "needs", "try"},
                           field.label) != 0;
    if (!command && !tells) continue;
    std::size_t end = command ? field.value.size() : std::min(field.value.size(), kMostFieldBytes);
    while ((field.value[end] & 0xc0) == 0x80 && end > 0) --end;  // Not within a character.
    message += fmt::format("{}{}: {}{}", message.empty() ? "" : "\n", field.label,
                           field.value.substr(0, end), end < field.value.size() ? "..." : "");
  }
  return fmt::format("::{} {}title={}::{}", level, place,
                     percent_escaped("Lowtide: " + title, kInProperty),
                     percent_escaped(message, "%\r\n"));
}

std::vector<std::string> annotations_of(const Report& report) {
  std::vector<std::string> lines;
  for (const Tally& tally : report.tallies) {
    const replay::Blame input{.file = file_of_input(tally.path)};
    for (const FailureGroup& group : tally.groups) {
      std::vector<replay::Blame> places = group.outcome.blame;
      places.push_back(input);
      lines.push_back(annotation("error", group.name, places, group_fields(group)));
    }
    for (const WarningGroup& group : tally.unblamed_warnings()) {
      lines.push_back(annotation("warning", warning_name(group), {group.warning, input},
                                 warning_fields(group)));
    }
  }
  for (const StaleAcceptance& stale : report.stale()) {
    const replay::Blame place{.file = stale.acceptance.file, .line = stale.acceptance.line};
    lines.push_back(annotation("warning", stale_name(stale), {place}, stale_fields(stale)));
  }
  return lines;
}

/// Other commands of the step write there too.
void add_to_summary(const std::string& path, const Report& report, const Console& console) {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(path, missing);
  const std::size_t room = kMostSummaryBytes - (missing ? 0 : std::min(size, kMostSummaryBytes));
  const std::string markdown = "\n" + report_markdown(report, room == 0 ? 0 : room - 1);
  if (markdown.size() > room) return;
  std::ofstream file(path, std::ios::app | std::ios::binary);
  if (!(file << markdown << std::flush)) console.warn("lowtide: cannot add the summary to " + path);
}

}  // namespace

bool on_github() { return github_variable("GITHUB_ACTIONS") == "true"; }

Text without_workflow_commands(const Text& text) {
  const std::string& plain = text.plain();
  bool risky = plain.find("##[") != std::string::npos;
  for (std::size_t at = 0; (at = plain.find("::", at)) != std::string::npos; at += 2) {
    // A command starts its line, after any white space. A test's name does not.
    risky = risky || at == 0 || std::isgraph(static_cast<unsigned char>(plain[at - 1])) == 0;
  }
  if (!risky) return text;
  const std::string token = "lowtide-" + replay::format_digest(keyed_draw(0, plain));
  return Text().line("::stop-commands::" + token).append(text).line("::" + token + "::");
}

void report_to_github(const Report& report, const Console& console) {
  const std::vector<std::string> lines = annotations_of(report);
  for (const std::string& line : lines) {
    console.json() ? console.warn(line) : console.print(Text().line(line));
  }
  // Each test of a suite is a sweep, and most have nothing to tell.
  const Tally& first = report.tallies.front();
  if (lines.empty() && report.tallies.size() == 1 && is_test_input(first.path) &&
      first.accepted_that_occurred().empty()) {
    return;
  }
  const std::string summary = github_variable("GITHUB_STEP_SUMMARY");
  if (!summary.empty()) add_to_summary(summary, report, console);
}

}  // namespace lowtide::tools
