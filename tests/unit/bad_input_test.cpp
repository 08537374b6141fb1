// Text and expressions that are out to break a terminal or a stack.
#include <regex.h>

#include <fstream>
#include <random>

#include "config/values.hpp"
#include "output/json_text.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde;
using config::whole_match;

std::string repeated(std::string_view piece, int times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

TEST(Controls, AreEscapedForATerminalAndComeBack) {
  const std::string bytes = "\x1b \x7f \xc2\x80\xc2\x9b \x9b \xe2\x80\xa8 \u00a0\u00db";
  const std::string shown = R"(\x1b \x7f \xc2\x80\xc2\x9b \x9b \xe2\x80\xa8 )"
                            "\u00a0\u00db";
  EXPECT_EQ(support::printable(bytes), shown);
  EXPECT_EQ(support::unescape_bytes(shown), bytes);
  EXPECT_EQ(support::without_controls(bytes), shown);
  EXPECT_EQ(support::without_controls(shown), shown);
}

TEST(Controls, AreEscapedInJson) {
  EXPECT_EQ(output::json_string("\"\\\n\x1b\x7f\xc2\x9b\xff<"),
            R"("\"\\\n\u001b\u007f\u009b\\xff<")");
}

TEST(Regex, TooLargeOnesAreRefused) {
  const auto compiling = [](const std::string& pattern) { return [=] { whole_match(pattern); }; };
  EXPECT_THAT(compiling(repeated("(", 65) + repeated(")", 65)), FailsWith("more than 64 deep"));
  EXPECT_THAT(compiling(repeated("([)]", 65) + repeated(")", 65)), FailsWith("more than 64 deep"));
  EXPECT_THAT(compiling(repeated("a?", 30'000)), FailsWith("longer than 8192 bytes"));
  EXPECT_THAT(compiling(repeated("(a|b)", 600)), FailsWith("more than 1000 terms in a row"));
  EXPECT_THAT(compiling("((a{999}){999}){999}"), FailsWith("too large"));
  EXPECT_THAT(compiling("a{99999999999999999999}"), FailsWith("too large"));
  EXPECT_THAT(compiling("a{1,4294967297}"), FailsWith("too large"));
  EXPECT_THAT(compiling(R"((|)(\1\1)*)"), FailsWith("back-reference may not be repeated"));
  EXPECT_THAT(compiling(R"(()\1+*)"), FailsWith("back-reference may not be repeated"));
  EXPECT_THAT(compiling(R"(\b((a{999}){999}){999})"), FailsWith("too large"));
}

TEST(Regex, HasWordBoundariesAndBackReferences) {
  EXPECT_TRUE(whole_match(R"(.*\bsolve\>.*)")("linear solve (2)"));
  EXPECT_FALSE(whole_match(R"(.*\bsolve\>.*)")("resolve"));
  EXPECT_TRUE(whole_match(R"((\w+) to \1)")("host to host"));
  EXPECT_FALSE(whole_match(R"((\w+) to \1)")("host to device"));
}

TEST(Regex, NoneTakesExponentialTimeOrAStackForEachCharacter) {
  const std::string name(65'536, 'a');
  EXPECT_FALSE(whole_match("(a*)*(a|aa)+b")(name));
  EXPECT_TRUE(whole_match("(.|b)*a.{20}")(name));
  EXPECT_TRUE(whole_match("a" + repeated("+", 60))("aaa"));
  EXPECT_TRUE(whole_match(repeated("(^|a*|$)*", 60))("aaa"));
  EXPECT_TRUE(whole_match(repeated("(", 64) + "[(]" + repeated(")", 64))("("));
  EXPECT_TRUE(whole_match(repeated("a?", 500))("aaa"));
  EXPECT_TRUE(whole_match(repeated("name|", 500) + "aaa")("aaa"));
}

TEST(Regex, MatchesWhatTheCLibraryMatches) {
  const std::vector<std::string> atoms{
      "a",   "b",   ".",   "[ab]", "[^a]",   "[]a]",   "[\\]", "[a-]", "[[:alpha:]-]", "]",
      "\\.", "\\w", "\\W", "\\-",  "(a|b.)", "(a*|-)", "\\\\", "\\]",  "\\s",          "}"};
  const std::vector<std::string> suffixes{"", "", "*", "+", "?", "{2}", "{,2}", "{1,}", "|"};
  const std::string letters = "aab.-]\\ ";
  std::mt19937 random(1);
  int matches = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string pattern;
    for (int count = 0; count < 2; ++count) {
      pattern += atoms[random() % atoms.size()];
      pattern += suffixes[random() % suffixes.size()];
    }
    regex_t reference{};
    ASSERT_EQ(::regcomp(&reference, ("^(" + pattern + ")$").c_str(), REG_EXTENDED), 0) << pattern;
    const auto test = whole_match(pattern);
    for (int count = 0; count < 20; ++count) {
      std::string name(random() % 4, ' ');
      for (char& letter : name) letter = letters[random() % letters.size()];
      const bool expected = ::regexec(&reference, name.c_str(), 0, nullptr, 0) == 0;
      ASSERT_EQ(test(name), expected) << pattern << " on " << name;
      matches += expected ? 1 : 0;
    }
    ::regfree(&reference);
  }
  EXPECT_GT(matches, 1000);
}

TEST(MetadataFile, KeepsListsAsJsonAndRefusesOtherFiles) {
  const Scratch scratch;
  const auto read = [&](const std::string& text) {
    std::ofstream(scratch / "m.json") << text;
    return config::to_metadata("file=" + (scratch / "m.json").string());
  };
  EXPECT_EQ(
      read(R"({"a": [1, [], {"k": "v:", "l": [-2.5, null]}, "["], "b": {"c": true}, "d": 1,
                     "d": "\"two\""})"),
      (model::Metadata{
          {"a", R"([1,[],{"k":"v:","l":[-2.5,null]},"["])"}, {"b.c", "true"}, {"d", "\"two\""}}));
  EXPECT_THAT([&] { read("[1]"); }, FailsWith("must hold a JSON object"));
  EXPECT_THAT([&] { read("{\"a\": " + repeated("[", 100'000)); }, FailsWith("more than 64 deep"));
  EXPECT_THAT([&] { read("{\"a\": 1"); }, FailsWith("not usable JSON"));
}

}  // namespace
