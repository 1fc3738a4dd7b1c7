// Opens a test's pages in Chromium, whose absence fails the test where CI is set.
#pragma once

#include "lowtide/tools/cli/escape.h"
#include "tools/invoke.h"

namespace lowtide::tools {

/// `Fixture` is a CommandTest.
template <typename Fixture>
class InChromium : public Fixture {
 protected:
  void SetUp() override {
    if (shell("command -v chromium >/dev/null")) return;
    ASSERT_EQ(std::getenv("CI"), nullptr) << "chromium is not installed";
    GTEST_SKIP() << "chromium is not installed";
  }

  /// What the page's scripts have made of its body, without the scripts and their data.
  std::string shown(const std::string& address) const {
    std::vector<std::string> words = {"timeout",
                                      "120",
                                      "chromium",
                                      "--headless",
                                      "--disable-gpu",
                                      "--no-first-run",
                                      "--disable-background-networking",
                                      "--disable-component-update",
                                      "--user-data-dir=" + (this->folder_ / "profile").string(),
                                      "--dump-dom",
                                      "file://" + (this->folder_ / address).string()};
    if (geteuid() == 0) words.emplace_back("--no-sandbox");  // It does not start as root otherwise.
    EXPECT_TRUE(shell(shell_command(words) + " >" + shell_word((this->folder_ / "dom").string()) +
                      " 2>/dev/null"));
    const std::string dom = this->read("dom");
    const std::size_t body = dom.find("<body>");
    return body == std::string::npos ? "" : dom.substr(body, dom.find("<script") - body);
  }

 private:
  static bool shell(const std::string& command) {
    return std::system(command.c_str()) == 0;  // NOLINT(cert-env33-c)
  }
};

}  // namespace lowtide::tools
