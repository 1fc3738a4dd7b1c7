// A sweep's report as JUnit XML: a suite for each input, with a case for the seeds that passed and
// one for each group of failures. Warnings are the suite's output.
#include <fmt/core.h>

#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/sweep/report.h"

namespace lowtide::tools {
namespace {

class JunitSuite {
 public:
  explicit JunitSuite(const std::string& name) : name_(xml_escaped(name)) {}

  void add_pass(std::string_view name) { add_case(name, ""); }

  /// A failure is the pipeline's; an error means that it could not be judged.
  void add_problem(bool failure, std::string_view name, std::string_view details) {
    ++(failure ? failures_ : errors_);
    add_case(name, fmt::format("<{0} message=\"{1}\">{2}</{0}>", failure ? "failure" : "error",
                               xml_escaped(name), xml_escaped(details)));
  }

  void add_output(std::string_view text) { output_ += xml_escaped(text); }

  std::string xml() const {
    const std::string output =
        output_.empty() ? "" : "    <system-out>" + output_ + "</system-out>\n";
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n{}  </testsuite>\n",
        name_, tests_, failures_, errors_, cases_ + output);
  }

 private:
  void add_case(std::string_view name, std::string_view body) {
    ++tests_;
    cases_ += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name_,
                          xml_escaped(name), body);
  }

  std::string name_;
  std::string cases_;
  std::string output_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
};

std::string tally_junit(const Tally& tally) {
  JunitSuite suite(tally.path);
  if (tally.runs() > tally.failures()) suite.add_pass("seeds that end ok");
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
  for (const Tally& tally : report.tallies) xml += tally_junit(tally);
  return xml + "</testsuites>\n";
}

}  // namespace lowtide::tools
