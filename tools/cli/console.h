// Where a command's words go: text for people, or else exactly one JSON object.
#pragma once

#include <optional>

#include "lowtide/tools/cli/json.h"

namespace lowtide::tools {

enum class Style : std::uint8_t { kPlain, kStrong, kFaint, kGood, kBad, kWarning };

/// Styled text. Control characters in what is added are escaped, so users' text is safe in it.
class Text {
 public:
  Text() = default;
  Text(std::string_view text) { add(text); }    // NOLINT(google-explicit-constructor)
  Text(const std::string& text) { add(text); }  // NOLINT(google-explicit-constructor)
  Text(const char* text) { add(text); }         // NOLINT(google-explicit-constructor)

  Text& add(std::string_view text, Style style = Style::kPlain);
  Text& append(const Text& other);
  /// Adds `text` and a newline.
  Text& line(std::string_view text = {}, Style style = Style::kPlain);
  /// Adds "  label      value" and a newline. Later lines of `value` align with its first.
  Text& field(std::string_view label, std::string_view value);

  const std::string& plain() const { return plain_; }
  const std::string& coloured() const { return coloured_; }

 private:
  std::string plain_;
  std::string coloured_;
};

class Console {
 public:
  /// With `json`, whatever else writes to stdout goes to stderr for as long as the Console lives.
  explicit Console(bool json);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  bool json() const { return json_; }
  /// Where the command's own output goes.
  int stdout_fd() const { return stdout_fd_; }

  /// To stdout, as it is; nowhere under --json. In colour on a terminal, unless NO_COLOR is set.
  void print(const Text& text) const;
  /// One line to stderr, also under --json.
  void warn(const Text& text) const;
  /// The object that --json prints when the command ends. A later call replaces it.
  void result(Json object) { result_ = std::move(object); }
  /// Prints the result, if --json was given. If any of the command's output could not be written,
  /// it says so and returns false.
  bool finish() const;

 private:
  bool json_;
  int stdout_fd_;
  mutable int write_error_ = 0;
  std::optional<Json> result_;
};

/// Whether `fd` is a terminal that can redraw a line.
bool is_terminal(int fd);

}  // namespace lowtide::tools
