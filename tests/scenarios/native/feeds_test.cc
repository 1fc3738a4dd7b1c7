// Feeds in each format, as people save them.
#include "lowtide/scenarios/feeds/feed_file.h"
#include "scenarios/native/support.h"

namespace lowtide::scenarios {
namespace {

constexpr Micros kMarch2025Us = 1'740'787'200 * kSecond;

replay::RunSpec with_feed(const std::string& path, const std::string& text) {
  replay::RunSpec spec;
  set_feeds(spec, {{"orders", path, text}});
  return spec;
}

/// Each as "data@seconds".
std::vector<std::string> arrivals(const replay::RunSpec& spec) {
  std::vector<std::string> all;
  for (const services::Message& each : spec.input.feeds.at(0).messages) {
    all.push_back(each.data + "@" + std::to_string(each.at_us / kSecond));
  }
  return all;
}

std::string feed_error(const std::string& path, const std::string& text) try {
  with_feed(path, text);
  return "";
} catch (const InputError& error) {
  return error.what();
}

TEST(Feeds, PlainLinesComeOneASecondHoweverTheyAreSaved) {
  for (const char* text : {"a\n[b\n",
                           "\xef\xbb\xbf"
                           "a\r\n\r\n[b",
                           "a\r[b\r \r"}) {
    EXPECT_THAT(arrivals(with_feed("f.log", text)), ElementsAre("a@0", "[b@1"));
  }
}

TEST(Feeds, AUsersOwnJsonIsNotTakenForAnEnvelope) {
  EXPECT_THAT(arrivals(with_feed("f.jsonl", R"({"data": 1, "sensor": 2})")),
              ElementsAre(R"({"data": 1, "sensor": 2}@0)"));
  EXPECT_THAT(arrivals(with_feed("f.TXT", R"({"data": 1})")), ElementsAre(R"({"data": 1}@0)"));
}

TEST(Feeds, AListOfMessagesMayHaveItsNumbersInAnyForm) {
  const replay::RunSpec spec = with_feed("f.jsonl", R"([
{"data": "a", "partition": "2"}, {"data": "b", "partition": 1.0}])");
  EXPECT_THAT(arrivals(spec), ElementsAre("a@0", "b@1"));
  EXPECT_EQ(spec.input.feeds[0].partitions, 3);
  EXPECT_THAT(arrivals(with_feed("f.json", "[1]\n[2]")), ElementsAre("[1]@0", "[2]@1"));
}

TEST(Feeds, JsonLinesSetTheClockAndKeepTheirOrder) {
  const replay::RunSpec spec = with_feed("f.jsonl", R"({"partitions": 3}
{"Data": {"n": 1}, "time": "2025-03-01T01:00:00.5+01:00", "key": "k", "attributes": {"a": 1}}
{"data_base64": "/wA=", "time": 1740787260}
{"data": "late", "time": "2025-02-28 23:00:00"}
{"data": "next"}
{"data": "own", "time": "2m", "arrives": 1740787500000})");
  EXPECT_EQ(spec.plan.start_us, kMarch2025Us);
  EXPECT_THAT(arrivals(spec), ElementsAre(R"({"n":1}@0)", std::string("\xff\0@60", 5), "late@60",
                                          "next@61", "own@300"));
  const services::Feed& feed = spec.input.feeds[0];
  EXPECT_EQ(feed.partitions, 3);
  EXPECT_EQ(*feed.messages[0].attribute("a"), "1");
  EXPECT_EQ(feed.messages[2].time_us, kMarch2025Us - kHour);
  EXPECT_EQ(feed.messages[4].time_us, kMarch2025Us + 2 * kMinute);
  EXPECT_EQ(with_feed("again.jsonl", feed_text(feed, kMarch2025Us)).input.feeds[0].messages,
            feed.messages);
}

TEST(Feeds, PullsOfGcloudArriveByPublishTime) {
  const replay::RunSpec spec = with_feed("pulled.txt", R"([
  {"ackId": "x", "message": {"data": "Pz8_", "messageId": "2",
                             "publishTime": "2025-03-01T00:00:07.250Z"}}
]
[]
[{"message": {"attributes": {"a": "b"}, "messageId": "1", "publishTime": "2025-03-01T00:00:00Z"}}])");
  EXPECT_THAT(arrivals(spec), ElementsAre("@0", "???@7"));
  EXPECT_EQ(spec.input.feeds[0].messages[0].line, 6U);
  EXPECT_EQ(spec.input.feeds[0].messages[1].id, "2");
}

TEST(Feeds, KcatsPartitionsAreMergedByTime) {
  const replay::RunSpec spec = with_feed(
      "dump",
      R"({"topic":"orders","partition":2,"offset":7,"ts":1740787209000,"key":null,"payload":"b"}
{"topic":"orders","partition":2,"offset":9,"ts":1740787201000,"key":"k","payload":null}
% Reached end of topic orders [2] at offset 10
{"topic":"other","partition":0,"offset":0,"ts":5,"key":null,"payload":"x"}
{"topic":"orders","partition":0,"offset":0,"ts":1740787200000,"headers":["h","v"],"payload":"a"})");
  EXPECT_THAT(arrivals(spec), ElementsAre("a@0", "b@9", "@9"));
  const services::Feed& feed = spec.input.feeds[0];
  EXPECT_EQ(feed.partitions, 3);
  EXPECT_EQ(*feed.messages[0].attribute("h"), "v");
  EXPECT_TRUE(feed.messages[2].tombstone);
}

TEST(Feeds, KcatsOutputMayBeGatheredInAListAndSaysWhatItLeavesOut) {
  const replay::RunSpec spec = with_feed("f.json", R"([
{"topic":"orders","partition":0,"offset":0,"payload":"a"},
{"topic":"Orders","partition":0,"offset":1,"payload":"b"}])");
  EXPECT_THAT(arrivals(spec), ElementsAre("a@0"));
  EXPECT_THAT(spec.input.feeds[0].format, HasSubstr("without the messages of other topics"));
}

TEST(Feeds, OneOddLineDoesNotPassInSilence) {
  const std::string slip = R"({"data": 1, "tiem": 2})";
  const std::string right = R"({"data": 1, "time": 2})";
  for (const std::string& text : {slip + "\n" + right, "[" + slip + ",\n" + right + "]"}) {
    EXPECT_THAT(feed_error("f.json", text), HasSubstr("f.json:1: the next message has the keys"));
  }
  EXPECT_EQ(feed_error("f.txt", slip + "\n" + right), "");
  EXPECT_THAT(feed_error("f.json", "{\n\"data\": 1\n}"), HasSubstr("jq -c"));
  EXPECT_THAT(with_feed("f.jsonl", "{}\n{,}").input.feeds[0].format,
              HasSubstr("line 2 is not JSON"));
}

TEST(Feeds, ABadOneNamesItsFileLineAndCause) {
  const std::string first = "{\"data\": 1}\n\n";
  const std::map<std::string, std::string> errors = {
      {first + R"({"data": "x)", "f:3: it is not valid JSON"},
      {first + R"({"data": 1, "tiem": 2})", "f:3: unknown key \"tiem\""},
      {first + R"({"time": 2})", "f:3: the message has no 'data'"},
      {first + R"({"data": 1, "time": "noon"})", "f:3: 'time' must be a date"},
      {first + R"({"data": 1, "partition": -1})", "f:3: 'partition' must be a whole number"},
      {first + R"({"data_base64": "%"})", "f:3: 'data_base64' is not base64"},
      {first + "plain", "f:3: it is not valid JSON"},
      {first + std::string(5000, '['), "f:3: its JSON is nested too deeply"},
      {R"({"data": 1, "partition": 0, "offset": 4})"
       "\n"
       R"({"data": 1, "partition": 0, "offset": 4})",
       "f:2: offset 4 is not past the last of partition 0"},
      {"[\n{\"message\": {\"publishTime\": 0}},\n{}]", "f:3: gcloud gives a 'message'"},
      {"[\n{\"message\": {\"publishTime\": 0}},\n", "f:2: expected a JSON object, or the list's"},
      {"\xff\xfex", "f:1: it is in UTF-16"}};
  for (const auto& [text, error] : errors) EXPECT_THAT(feed_error("f", text), HasSubstr(error));
  EXPECT_THAT(feed_error("f.jsonl", "\n// exported\n{}"),
              HasSubstr("f.jsonl:2: this line is not JSON"));
  EXPECT_THROW(FeedSource::parse("orders.txt"), InputError);
}

TEST(Feeds, PastTheLimitsTheyAreRefused) {
  std::string lines(2'000'002, '\n');
  for (std::size_t at = 0; at < lines.size(); at += 2) lines[at] = 'x';
  EXPECT_THAT(feed_error("f", lines), HasSubstr("f:1000001: a feed may have at most"));
  EXPECT_THAT(
      [] {
        read_feed({"orders", "/dev/zero"}, 0);
      },
      testing::ThrowsMessage<InputError>(HasSubstr("at most 64 MiB")));
}

TEST(Feeds, AFolderFillsABucket) {
  const Scratch scratch;
  std::filesystem::create_directories(scratch.path("in/day=1"));
  scratch.write("in/day=1/a.csv", "x\r\n");
  const services::Feed feed = read_feed(FeedSource::parse("gs://b/k=v/=" + scratch.path("in")), 0);
  ASSERT_EQ(feed.messages.size(), 1U);
  EXPECT_EQ(feed.messages[0].key, "gs://b/k=v/day=1/a.csv");
  EXPECT_EQ(feed.messages[0].data, "x\r\n");
}

}  // namespace
}  // namespace lowtide::scenarios
