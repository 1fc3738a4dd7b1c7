// The page has no script. Every string goes into it through `html_element`, which escapes it.
#include "lowtide/tools/sweep/report_page.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "lowtide/engine/events/errors.h"
#include "lowtide/replay/format/reader.h"
#include "lowtide/replay/text/describe.h"
#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/files.h"
#include "lowtide/tools/cli/summary.h"
#include "lowtide/tools/view/page.h"

namespace lowtide::tools {
namespace {

std::string html_element(std::string_view tag, std::string_view style, std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  return fmt::format("<{0} class=\"{1}\">{2}</{0}>", tag, xml_escaped(style), xml_escaped(text));
}

std::string fields_html(const Fields& fields) {
  std::string html = "<dl>\n";
  for (const Field& field : fields) {
    html +=
        html_element("dt", "", field.label) + html_element("dd", field.label, field.value) + "\n";
  }
  return html + "</dl>\n";
}

/// A file's name as a relative URL, in which no character has a meaning of its own.
std::string url_of_file(std::string_view name) {
  std::string url;
  for (const unsigned char c : name) {
    const bool plain = (c < 0x80 && std::isalnum(c) != 0) || c == '.' || c == '-' || c == '_';
    url += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return url;
}

/// Nothing if the file is no readable recording of a job of this input.
std::optional<std::string> timeline_of_file(const std::string& path, const Tally& tally) try {
  replay::RecordingReader reader(path);
  if (valid_utf8(reader.spec().input.path) != valid_utf8(tally.path)) return {};
  Timeline timeline(std::nullopt);
  reader.feed(timeline);
  timeline.finish();
  if (timeline.jobs().empty()) return {};
  return timeline_page(timeline, reader.spec(), reader.outcome());
} catch (const InputError&) {
  return {};
}

class ReportPage {
 public:
  ReportPage(std::filesystem::path path, const std::vector<std::string>& folders,
             const std::vector<std::string>& inputs)
      : path_(std::move(path)), folders_(folders), inputs_(inputs), names_{path_.filename()} {}

  std::string body(const Report& report) {
    const std::string_view verdict = replay::name_of(report.verdict());
    std::string html = "<header>" + html_element("span", fmt::format("pill {}", verdict), verdict) +
                       html_element("h1", "", totals_text(report)) + "</header>\n";
    for (const Tally& tally : report.tallies) html += tally_html(tally);
    for (const StaleAcceptance& stale : report.stale()) {
      html += "<section>" + card("warning", stale_name(stale), "", "", stale_fields(stale)) +
              "</section>\n";
    }
    return html;
  }

 private:
  std::string tally_html(const Tally& tally) {
    std::string html = "<section><div class=\"title\">" + html_element("h2", "", tally.path) +
                       html_element("span", "faint", seeds_text(tally)) + "</div>\n";
    if (const Fields fields = stop_fields(tally); !fields.empty()) html += fields_html(fields);
    for (const FailureGroup& group : tally.groups) {
      html += card(replay::name_of(group.outcome.verdict), group.name,
                   runs_text(group.count, group.outcome.seed), timelines_html(group, tally),
                   group_fields(group));
    }
    for (const WarningGroup& group : tally.unblamed_warnings()) {
      html += card("warning", warning_name(group), runs_text(group.count, group.seed), "",
                   warning_fields(group));
    }
    for (const AcceptedGroup& group : tally.accepted_that_occurred()) {
      html += card("accepted", accepted_name(group), runs_text(group.count, group.seed), "",
                   accepted_fields(group));
    }
    return html + "<article>" + html_element("h3", "", "explored") +
           fields_html(explored_fields(tally, true)) +
           "<details><summary>Counts of faults and rare paths</summary>" +
           fields_html(count_fields(tally.faults, tally.rare_paths)) +
           "</details></article></section>\n";
  }

  static std::string card(std::string_view style, const std::string& name, const std::string& runs,
                          const std::string& links, const Fields& fields) {
    return fmt::format(
        "<article class=\"{}\"><div class=\"title\">{}{}<nav>{}</nav></div>\n{}</article>\n", style,
        html_element("h3", "", name), html_element("span", "faint", runs), links,
        fields_html(fields));
  }

  std::string timelines_html(const FailureGroup& group, const Tally& tally) {
    std::string links = link_timeline("Timeline", group.recording, tally) +
                        link_timeline("Shrunk timeline", group.shrunk_recording, tally);
    if (!links.empty()) return links;
    return html_element("span", "faint", "no timeline: found no recording of a job");
  }

  std::string link_timeline(std::string_view label, const std::filesystem::path& recording,
                            const Tally& tally) {
    if (recording.empty()) return "";
    std::vector<std::string> places;
    for (const std::string& folder : folders_) places.push_back(folder / recording.filename());
    places.push_back(recording);
    for (const std::string& place : places) {
      const std::optional<std::string> page = timeline_of_file(place, tally);
      if (!page) continue;
      const std::string name = unused_name(recording.stem());
      write_output(path_.parent_path() / name, *page, inputs_);
      return fmt::format("<a href=\"{}\">{}</a>", url_of_file(name), label);
    }
    return "";
  }

  std::string unused_name(const std::string& stem) {
    std::string name = stem + ".html";
    for (int number = 2; !names_.insert(name).second; ++number) {
      name = fmt::format("{}.{}.html", stem, number);
    }
    return name;
  }

  std::filesystem::path path_;
  const std::vector<std::string>& folders_;
  const std::vector<std::string>& inputs_;
  std::set<std::string> names_;
};

}  // namespace

void write_report_page(const Report& report, const std::string& path,
                       const std::vector<std::string>& folders,
                       const std::vector<std::string>& inputs) {
  constexpr std::string_view kSlot = "{{report}}";
  std::string page(report_page_template());
  page.replace(page.find(kSlot), kSlot.size(), ReportPage(path, folders, inputs).body(report));
  write_output(path, page, inputs);
}

}  // namespace lowtide::tools
