// Colour, and keeping stdout for the JSON object alone.
#include "lowtide/tools/cli/console.h"

#include <fcntl.h>
#include <fmt/color.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "lowtide/tools/cli/escape.h"
#include "lowtide/tools/cli/files.h"

namespace lowtide::tools {
namespace {

constexpr std::size_t kFieldIndent = 13;

fmt::text_style terminal_style(Style style) {
  switch (style) {
    case Style::kPlain:
      return {};
    case Style::kStrong:
      return fmt::emphasis::bold;
    case Style::kFaint:
      return fmt::emphasis::faint;
    case Style::kGood:
      return fmt::emphasis::bold | fmt::fg(fmt::terminal_color::green);
    case Style::kBad:
      return fmt::emphasis::bold | fmt::fg(fmt::terminal_color::red);
    case Style::kWarning:
      return fmt::emphasis::bold | fmt::fg(fmt::terminal_color::yellow);
  }
  return {};
}

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool show_on(int fd, const Text& text) {
  std::fflush(nullptr);
  const bool colour = is_terminal(fd) && environment_value("NO_COLOR").empty();
  return write_all(fd, colour ? text.coloured() : text.plain());
}

}  // namespace

bool is_terminal(int fd) { return isatty(fd) == 1 && environment_value("TERM") != "dumb"; }

Text& Text::add(std::string_view text, Style style) {
  const std::string safe = printable(text);
  plain_ += safe;
  coloured_ += fmt::format(terminal_style(style), "{}", safe);
  return *this;
}

Text& Text::append(const Text& other) {
  plain_ += other.plain_;
  coloured_ += other.coloured_;
  return *this;
}

Text& Text::line(std::string_view text, Style style) { return add(text, style).add("\n"); }

Text& Text::field(std::string_view label, std::string_view value) {
  add(fmt::format("  {:<{}} ", label, kFieldIndent - 3), Style::kFaint);
  while (value.ends_with('\n')) value.remove_suffix(1);
  for (std::size_t end = value.find('\n'); end != std::string_view::npos; end = value.find('\n')) {
    line(value.substr(0, end)).add(std::string(kFieldIndent, ' '));
    value.remove_prefix(end + 1);
  }
  return line(value);
}

Console::Console(bool json) : json_(json), stdout_fd_(STDOUT_FILENO) {
  if (!json_) return;
  std::fflush(stdout);
  stdout_fd_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

Console::~Console() {
  if (!json_) return;
  std::fflush(stdout);
  dup2(stdout_fd_, STDOUT_FILENO);
  close(stdout_fd_);
}

void Console::print(const Text& text) const {
  if (!json_ && !show_on(stdout_fd_, text)) write_error_ = errno;
}

void Console::warn(const Text& text) const { show_on(STDERR_FILENO, Text(text).line()); }

bool Console::finish() const {
  if (json_ && !write_all(stdout_fd_, result_.value_or(Json::object()).dump() + "\n"))
    write_error_ = errno;
  if (write_error_ == 0) return true;
  warn(Text()
           .add("lowtide: ", Style::kBad)
           .add("cannot write to stdout: ")
           .add(std::strerror(write_error_)));
  return false;
}

}  // namespace lowtide::tools
