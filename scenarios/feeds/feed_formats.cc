#include "lowtide/scenarios/feeds/feed_formats.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <map>
#include <sstream>
#include <utility>

#include "lowtide/engine/events/errors.h"
#include "lowtide/scenarios/feeds/feed_entries.h"

namespace lowtide::scenarios {
namespace {

constexpr int kDeepestJson = 200;

struct FeedLine {
  std::uint32_t number = 0;
  std::string text{};
};

/// nlohmann::json copies and prints by recursion.
bool refuse_deep_json(int depth, FeedJson::parse_event_t /*event*/, FeedJson& /*value*/) {
  if (depth > kDeepestJson) throw InputError("its JSON is nested too deeply");
  return true;
}

/// The format of its own that the object is in, if any.
std::string_view format_of_object(const FeedJson& object) {
  if (is_kcat(object)) return "kcat's output";
  return is_envelope(object) ? "Lowtide's JSON Lines" : "";
}

/// The library's message, without its code, its place and the bytes that it quotes.
std::string json_error_text(const FeedJson::exception& error) {
  const std::string text = error.what();
  const std::size_t begin = text.find(" - ");
  if (begin == std::string::npos) return "it is not valid JSON";
  return "it is not valid JSON: " + text.substr(begin + 3, text.find(';', begin) - begin - 3);
}

class FeedParser {
 public:
  FeedParser(const std::string& name, const std::string& path, std::string_view text)
      : name_(name), path_(path) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      throw InputError(path + ":1: it is in UTF-16; save it as UTF-8");
    }
    if (text.starts_with("\x1f\x8b")) throw InputError(path + ":1: it is compressed; unpack it");
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    text_ = absl::StrReplaceAll(std::string(text), {{"\r\n", "\n"}, {"\r", "\n"}});
  }

  ParsedFeed parse() && try {
    is_list() ? read_lists() : read_lines();
    return std::move(feed_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", path_, line_, error.what()));
  } catch (const FeedJson::exception& error) {
    throw InputError(fmt::format("{}:{}: {}", path_, line_, json_error_text(error)));
  }

 private:
  bool has_extension(const char* extension) const {
    return absl::EndsWithIgnoreCase(path_, extension);
  }

  bool is_named_json() const {
    return has_extension(".json") || has_extension(".jsonl") || has_extension(".ndjson");
  }

  /// A line of its own may start with a bracket too, as a table's schema does.
  bool is_list() const {
    const absl::string_view all = absl::StripAsciiWhitespace(text_);
    if (!absl::StartsWith(all, "[")) return false;
    if (all == "[]" || absl::StrContains(all, "\"publishTime\"")) return true;
    const std::string first(all.substr(0, all.find('\n')));
    return is_named_json() && (first == all || !FeedJson::accept(first));
  }

  void add(FeedEntry entry) {
    if (feed_.entries.size() == kMostFeedMessages) {
      throw InputError(fmt::format("a feed may have at most {} messages", kMostFeedMessages));
    }
    services::Message& message = entry.message;
    message.line = line_;
    feed_.partitions = std::max(feed_.partitions, message.partition.value_or(0) + 1);
    if (message.offset) {
      if (!message.partition) throw InputError("an 'offset' needs a 'partition'");
      const auto [last, first] = offsets_.emplace(*message.partition, *message.offset);
      if (!first && std::exchange(last->second, *message.offset) >= *message.offset) {
        throw InputError(fmt::format("offset {} is not past the last of partition {}",
                                     *message.offset, *message.partition));
      }
    }
    feed_.entries.push_back(std::move(entry));
  }

  void read_lines() {
    std::vector<FeedLine> lines;
    std::uint32_t number = 0;
    for (const absl::string_view line : absl::StrSplit(text_, '\n')) {
      ++number;
      if (!absl::StripAsciiWhitespace(line).empty()) lines.push_back({number, std::string(line)});
      if (lines.size() > kMostFeedMessages + 1) break;
    }
    const FeedJson first =
        lines.empty() ? FeedJson() : FeedJson::parse(lines[0].text, refuse_deep_json, false);
    if (first.is_discarded() && is_named_json()) {
      line_ = lines[0].number;
      throw InputError(
          absl::StripAsciiWhitespace(lines[0].text) == "{"
              ? "each object must be on one line, as `jq -c .` writes it"
              : "this line is not JSON. If each line is a message, name the file .txt");
    }
    if (is_kcat(first)) return read_kcat(lines);
    check_first_sets_format(lines);
    const bool envelopes = is_envelope(first) && !has_extension(".txt");
    feed_.format = envelopes ? "JSON Lines" : plain_format(lines);
    for (FeedLine& line : lines) {
      line_ = line.number;
      if (!envelopes) {
        add({{std::move(line.text)}});
      } else if (auto entry = envelope_entry(object_of(line), declared_partitions_)) {
        add(std::move(*entry));
      }
    }
    feed_.partitions = std::max(feed_.partitions, declared_partitions_);
  }

  /// A slip in the first object would turn all the others into plain messages.
  void check_first_sets_format(const std::vector<FeedLine>& lines) {
    if (lines.size() < 2 || has_extension(".txt")) return;
    const FeedJson first = FeedJson::parse(lines[0].text, refuse_deep_json, false);
    if (!first.is_object() || !format_of_object(first).empty()) return;
    line_ = lines[1].number;
    const std::string_view format =
        format_of_object(FeedJson::parse(lines[1].text, refuse_deep_json, false));
    if (format.empty()) return;
    line_ = lines[0].number;
    throw InputError(fmt::format(
        "the next message has the keys of {}, but this one lacks one or has another. If each is a "
        "message as it stands, put them on lines in a file named .txt",
        format));
  }

  /// A broken line may be there on purpose, to see what the job makes of it.
  std::string plain_format(const std::vector<FeedLine>& lines) const {
    const auto is_json = [](const FeedLine& line) { return FeedJson::accept(line.text); };
    const auto broken = is_named_json() ? std::ranges::find_if_not(lines, is_json) : lines.end();
    if (broken == lines.end()) return "plain lines";
    return fmt::format("plain lines, though line {} is not JSON", broken->number);
  }

  static FeedJson object_of(const FeedLine& line) {
    FeedJson object = FeedJson::parse(line.text, refuse_deep_json);
    if (!object.is_object()) throw InputError("expected a JSON object, as on the first line");
    return object;
  }

  /// kcat prints the partitions in any order. Each has its own order of arrival.
  void read_kcat(const std::vector<FeedLine>& lines) {
    feed_.format = "kcat's output";
    std::map<std::int64_t, Micros> latest_us;
    for (const FeedLine& line : lines) {
      line_ = line.number;
      if (line.text.starts_with("% ")) continue;  // What it says on stderr.
      const FeedJson object = object_of(line);
      FeedEntry entry = kcat_entry(object);
      if (object["topic"] != name_ && has_topic(lines)) {
        feed_.format = "kcat's output, without the messages of other topics";
        continue;
      }
      if (entry.time) {
        Micros& latest = latest_us[entry.message.partition.value_or(0)];
        latest = std::max(latest, entry.time->us);
        entry.arrives = {latest, true};
      }
      add(std::move(entry));
    }
  }

  /// Whether any of kcat's lines is of the feed's own topic.
  bool has_topic(const std::vector<FeedLine>& lines) {
    if (!has_topic_) {
      has_topic_ = std::ranges::any_of(lines, [this](const FeedLine& line) {
        const FeedJson object = FeedJson::parse(line.text, refuse_deep_json, false);
        return is_kcat(object) && object["topic"] == name_;
      });
    }
    return *has_topic_;
  }

  /// Several lists in a row are what repeated pulls leave in one file.
  void read_lists() {
    feed_.format = "a JSON list";
    std::istringstream in(text_);
    std::size_t counted = 0;
    const auto next = [&] {
      const int found = (in >> std::ws).peek();
      const std::size_t at = in.good() ? static_cast<std::size_t>(in.tellg()) : counted;
      line_ += std::ranges::count(std::string_view(text_).substr(counted, at - counted), '\n');
      counted = at;
      return found;
    };
    std::vector<FeedLine> items;
    while (next() != EOF && items.size() <= kMostFeedMessages + 1) {
      if (in.get() != '[') throw InputError("expected the '[' that begins a list");
      while (next() != ']' && items.size() <= kMostFeedMessages + 1) {
        if (in.peek() != '{') throw InputError("expected a JSON object, or the list's ']'");
        const auto begin = static_cast<std::size_t>(in.tellg());
        FeedJson unchecked;
        in >> unchecked;
        items.push_back({line_, text_.substr(begin, static_cast<std::size_t>(in.tellg()) - begin)});
        if (next() == ',') in.get();
      }
      in.get();
    }
    read_list_items(items);
  }

  void read_list_items(const std::vector<FeedLine>& items) {
    if (items.empty()) return;
    line_ = items[0].number;
    if (is_kcat(object_of(items[0]))) return read_kcat(items);
    check_first_sets_format(items);
    for (const FeedLine& item : items) {
      line_ = item.number;
      add_list_item(object_of(item));
    }
  }

  void add_list_item(const FeedJson& item) {
    if (feed_.entries.empty() && is_gcloud(item)) feed_.format = kGcloud;
    if (feed_.entries.empty() && is_envelope(item)) feed_.format = kEnvelopes;
    if (feed_.format == kGcloud) {
      add(gcloud_entry(item));
    } else if (feed_.format != kEnvelopes) {
      add({{item.dump()}});
    } else if (auto entry = envelope_entry(item, feed_.partitions)) {
      add(std::move(*entry));
    }
  }

  static constexpr std::string_view kGcloud = "gcloud's output";
  static constexpr std::string_view kEnvelopes = "a JSON list of messages";

  const std::string& name_;
  const std::string& path_;
  std::string text_;
  std::uint32_t line_ = 1;
  ParsedFeed feed_;
  std::int64_t declared_partitions_ = 1;
  std::map<std::int64_t, std::int64_t> offsets_;
  std::optional<bool> has_topic_;
};

}  // namespace

ParsedFeed parse_feed(const std::string& name, const std::string& path, std::string_view text) {
  return FeedParser(name, path, text).parse();
}

}  // namespace lowtide::scenarios
