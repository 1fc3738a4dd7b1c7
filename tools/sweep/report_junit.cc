// A sweep's report as JUnit XML: a suite for each input, with a case for the seeds that passed, a
// skipped one for those whose failure is accepted, and one for each group of failures. Warnings are
// the suite's output.
#include <fmt/core.h>

#include <utility>

#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {
namespace {

std::string seconds_text(Micros time_us) {
  return fmt::format("{}.{:06}", time_us / kSecond, time_us % kSecond);
}

class JunitSuite {
 public:
  explicit JunitSuite(const Tally& tally)
      : name_(xml_escaped(tally.path)), times_us_(tally.times_us) {}

  void add_pass() { add_case("seeds that end ok", kOkRuns, ""); }

  void add_accepted(std::string_view details) {
    ++skipped_;
    add_case("seeds whose failure is accepted", kAcceptedRuns,
             fmt::format("<skipped message=\"accepted\">{}</skipped>", xml_escaped(details)));
  }

  /// A failure is the pipeline's; an error means that it could not be judged.
  void add_problem(bool failure, const std::string& name, std::string_view details) {
    ++(failure ? failures_ : errors_);
    add_case(name, name,
             fmt::format("<{0} message=\"{1}\">{2}</{0}>", failure ? "failure" : "error",
                         xml_escaped(name), xml_escaped(details)));
  }

  void add_output(std::string_view text) { output_ += xml_escaped(text); }

  std::string xml() const {
    const std::string output =
        output_.empty() ? "" : "    <system-out>" + output_ + "</system-out>\n";
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" "
        "time=\"{}\">\n{}  </testsuite>\n",
        name_, tests_, failures_, errors_, skipped_, seconds_text(total_us_), cases_ + output);
  }

 private:
  void add_case(std::string_view name, const std::string& runs, std::string_view body) {
    ++tests_;
    total_us_ += times_us_[runs];
    cases_ += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{}\">{}</testcase>\n",
                          name_, xml_escaped(name), seconds_text(times_us_[runs]), body);
  }

  std::string name_;
  std::map<std::string, Micros> times_us_;
  Micros total_us_ = 0;
  std::string cases_;
  std::string output_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
  int skipped_ = 0;
};

std::string tally_junit(const Tally& tally, const std::vector<StaleAcceptance>& stale) {
  JunitSuite suite(tally);
  if (tally.runs_that_end(kOkRuns) != 0) suite.add_pass();
  std::string accepted;
  for (const AcceptedGroup& group : tally.accepted_that_occurred()) {
    accepted += accepted_text(group).plain();
  }
  if (tally.runs_that_end(kAcceptedRuns) != 0) {
    suite.add_accepted(accepted);
  } else {
    suite.add_output(accepted);
  }
  for (const StaleAcceptance& each : stale) suite.add_output(stale_text(each).plain());
  for (const FailureGroup& group : tally.groups) {
    const bool failure = group.code == ExitCode::kWrong || group.code == ExitCode::kHang;
    suite.add_problem(failure, group.name, group_text(group).plain());
  }
  if (tally.cut_short()) {
    suite.add_problem(false, "the sweep was cut short", fmt::format("{} seeds ran", tally.runs()));
  }
  for (const WarningGroup& group : tally.unblamed_warnings()) {
    suite.add_output(warning_text(group).plain());
  }
  return suite.xml();
}

}  // namespace

std::string report_junit(const Report& report) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"lowtide\">\n";
  std::vector<StaleAcceptance> stale = report.stale();  // The first suite tells of them.
  for (const Tally& tally : report.tallies) xml += tally_junit(tally, std::exchange(stale, {}));
  return xml + "</testsuites>\n";
}

}  // namespace lowtide::tools
