// Users' text stays text wherever it is written.
#include <gmock/gmock.h>

#include <array>
#include <nlohmann/json.hpp>

#include "lowtide/tools/cli/console.h"
#include "lowtide/tools/cli/escape.h"

namespace lowtide::tools {
namespace {

std::string as_bash_reads_it(const std::string& word) {
  const std::string command = shell_command({"bash", "-c", "printf %s " + shell_word(word)});
  FILE* pipe = popen(command.c_str(), "r");
  std::array<char, 256> buffer{};
  const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), pipe);
  pclose(pipe);
  return {buffer.data(), size};
}

TEST(ShellWord, ComesBackFromTheShellUnchanged) {
  for (const char* word : {"plain.yaml", "", "two words", "it's", "$HOME `id` \\ \"", "*", "~",
                           "{a,b}", "line\nbreak", "caf\xc3\xa9", "caf\xe9's \\n",
                           "\x1b"
                           "abc"}) {
    EXPECT_EQ(as_bash_reads_it(word), word);
  }
}

TEST(ShellWord, IsQuotedOnlyIfItMustBe) {
  EXPECT_EQ(shell_command({"run", "--until=a/b", "a b"}), "run --until=a/b 'a b'");
}

TEST(JsonText, KeepsBytesThatAreNotUtf8) {
  const Json json = Json::object().set("k\xff", "caf\xc3\xa9 \xe9 \xed\xa0\x80 \xc0\xaf \xe2\x82");
  EXPECT_EQ(nlohmann::json::parse(json.dump()).at("k\\xff"),
            "caf\xc3\xa9 \\xe9 \\xed\\xa0\\x80 \\xc0\\xaf \\xe2\\x82");
}

TEST(XmlText, HoldsNoMarkupAndNoForbiddenCharacter) {
  EXPECT_EQ(xml_escaped("<a b=\"&\">\x01\xef\xbf\xbf"),
            "&#60;a b=&#34;&#38;&#34;&#62;\\x01\\xef\\xbf\\xbf");
}

TEST(StyledText, CannotDriveATerminal) {
  const Text text = Text().add("\x1b[2J", Style::kBad);
  EXPECT_EQ(text.plain(), "\\x1b[2J");
  EXPECT_THAT(text.coloured(), ::testing::EndsWith("m\\x1b[2J\x1b[0m"));
}

TEST(StyledText, AlignsTheLinesOfAField) {
  EXPECT_EQ(Text().field("cause", "one\ntwo\n").plain(), "  cause      one\n             two\n");
}

}  // namespace
}  // namespace lowtide::tools
