#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <random>

#include "support/function_names.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"
#include "support/whole_file.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde::support;
namespace fs = std::filesystem;
using std::chrono::system_clock;

TEST(Text, ValidUtf8AndOrdinaryBackslashesAreUnchanged) {
  EXPECT_EQ(escape_invalid_utf8("caf\u00e9 \U0001F600 a\\b\n"), "caf\u00e9 \U0001F600 a\\b\n");
}

TEST(Text, MalformedSequencesAreEscaped) {
  EXPECT_EQ(escape_invalid_utf8("\xff"), "\\xff");
  EXPECT_EQ(escape_invalid_utf8("\xc0\x80"), "\\xc0\\x80");           // overlong
  EXPECT_EQ(escape_invalid_utf8("\xed\xa0\x80"), "\\xed\\xa0\\x80");  // surrogate
  EXPECT_EQ(escape_invalid_utf8("\xe2\x82"), "\\xe2\\x82");           // cut short
  EXPECT_EQ(printable("a\nb\x1b"), "a\\x0ab\\x1b");
}

TEST(Text, EscapingLosesNothing) {
  const std::string alphabet = "\\xf0a\xff\xc3\xa9";
  std::mt19937 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    std::string bytes(random() % 9, ' ');
    for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
    ASSERT_EQ(unescape_bytes(escape_invalid_utf8(bytes)), bytes);
  }
}

TEST(Text, ClipsWholeCharacters) {
  EXPECT_EQ(clip_middle("abcdefgh", 8), "abcdefgh");
  EXPECT_EQ(clip_middle("abcdefghi", 8), "abc~~ghi");
  EXPECT_EQ(clip_middle("\u00e9\u00e9\u00e9\u00e9\u00e9", 4), "\u00e9~~\u00e9");
}

long entries_in(const fs::path& directory) {
  return std::distance(fs::directory_iterator(directory), {});
}

TEST(WholeFile, MakesDirectoriesAndLeavesOnlyTheFile) {
  const Scratch scratch;
  check_writable(scratch / "a/b/out");
  EXPECT_EQ(entries_in(scratch / "a/b"), 0);
  replace_file(scratch / "a/b/out", "one");
  replace_file(scratch / "a/b/out", "two");
  EXPECT_EQ(contents_of(scratch / "a/b/out"), "two");
  EXPECT_EQ(entries_in(scratch / "a/b"), 1);
}

TEST(WholeFile, ReplacesAnOlderFileAndKeepsANewerOne) {
  const Scratch scratch;
  replace_file(scratch / "p.json", "last run");
  const auto start = system_clock::now();
  const auto put = [&](std::string_view content) {
    return stream_beside_newer(
        scratch / "p.json", [&](const auto& write) { write(content); }, start);
  };
  EXPECT_EQ(put("first"), scratch / "p.json");
  EXPECT_EQ(put("second"), scratch / "p.1.json");
  EXPECT_EQ(contents_of(scratch / "p.json"), "first");
  EXPECT_EQ(contents_of(scratch / "p.1.json"), "second");
}

TEST(WholeFile, WritesThroughASymbolicLink) {
  const Scratch scratch;
  scratch.put("real", "old");
  fs::create_symlink("real", scratch / "link");
  replace_file(scratch / "link", "new");
  EXPECT_TRUE(fs::is_symlink(scratch / "link"));
  EXPECT_EQ(contents_of(scratch / "real"), "new");
}

TEST(WholeFile, NamesABadPath) {
  const Scratch scratch;
  scratch.put("file", "");
  EXPECT_THAT([&] { check_writable(scratch / "file/out"); },
              FailsWith("file/out': Not a directory"));
  EXPECT_THAT([&] { check_writable(scratch.path()); }, FailsWith("Is a directory"));
  ::mkfifo((scratch / "no reader").c_str(), 0600);
  EXPECT_THAT([&] { replace_file(scratch / "no reader", "x"); }, FailsWith("no reader"));
  EXPECT_THAT([&] { replace_file("/dev/full", "x"); }, FailsWith("No space left"));
}

TEST(WholeFile, AWriteThatFailsHalfWayChangesNothing) {
  const Scratch scratch;
  scratch.put("out", "before");
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  const std::string large(1000, 'x');
  EXPECT_THROW(replace_file(scratch / "out", large), std::system_error);
  EXPECT_THROW(append_to_file(scratch / "out", large), std::system_error);
  EXPECT_THROW(append_to_file(scratch / "new", large), std::system_error);
  ::setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(contents_of(scratch / "out"), "before");
  EXPECT_EQ(entries_in(scratch.path()), 1);
}

TEST(FunctionNames, BareNamesKeepTheFunction) {
  EXPECT_EQ(bare_name("void a::(anonymous namespace)::B<c::d<int> >::run<8>(int*) const"),
            "a::B::run");
  EXPECT_EQ(
      bare_name("(anonymous namespace)::f()::{lambda(int)#1}::operator()(int) const [clone .cold]"),
      "f");
  EXPECT_EQ(bare_name("plain.part.0"), "plain.part.0");
}

TEST(FunctionNames, OperatorsKeepTheirSigns) {
  const std::map<std::string, std::string> names{
      {"a::F<int>::operator()(int) const &", "a::F::operator()"},
      {"std::ostream& a::operator<< <char>(std::ostream&, a::B<char> const&)", "a::operator<<"},
      {"bool operator><int>(A<int>, A<int>)", "operator>"},
      {"a::P<int>::operator->() const", "a::P::operator->"},
      {"A::operator[](int)", "A::operator[]"},
      {"A::operator+=(A const&)", "A::operator+="},
      {"operator new[](unsigned long)", "operator new[]"},
      {"A::operator unsigned int() const", "A::operator unsigned int"},
      {"void apply<&(A::operator<(A))>(int)", "apply"},
      {"std::enable_if<(2)>(1), int>::type operators::pick<2>()", "operators::pick"},
      {"A::operator()(int)::{lambda()#1}::operator()() const", "A::operator()"},
      {"{lambda()#1}::operator()() const", "operator()"},
      {"<module>", "<module>"}};
  for (const auto& [full, bare] : names) EXPECT_EQ(bare_name(full), bare);
}

TEST(Machine, AProcessorHasANameWithOrWithoutModelName) {
  const Scratch scratch;
  const auto name_in = [&](const std::string& cpuinfo) {
    scratch.put("cpuinfo", "processor\t: 0\n" + cpuinfo);
    return processor_name(scratch / "cpuinfo");
  };
  const std::string arm = "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x0\n";
  EXPECT_EQ(name_in("model\t\t: 1\nmodel name\t: AMD EPYC 7B13\n"), "AMD EPYC 7B13");
  EXPECT_EQ(name_in(arm + "CPU part\t: 0xd4f\n"), "Arm Neoverse V2");
  EXPECT_EQ(name_in("model name\t: ARMv8 Processor rev 1 (v8l)\n" + arm + "CPU part\t: 0xd0c\n"),
            "Arm Neoverse N1");
  EXPECT_EQ(name_in(arm + "CPU part\t: 0x001\n"), "Arm CPU, implementer 0x41, part 0x001");
  EXPECT_EQ(name_in(""), "CPU");
}

TEST(FunctionNames, VeryLongSymbolsAreDemangled) {
  std::string symbol = "_Z4stepIJ";
  std::string text = "void step<";
  for (int number = 1000; number < 1900; ++number) {
    symbol += "Li" + std::to_string(number) + 'E';
    text += std::to_string(number) + (number < 1899 ? ", " : ">()");
  }
  if (!SONDE_WITH_DEMANGLER) GTEST_SKIP() << "this build has only the C++ library's demangler";
  EXPECT_EQ(demangled(symbol + "EEvv"), text);
  EXPECT_EQ(demangled(symbol), symbol);
}

TEST(FunctionNames, TheStaticPrefixOfNvccIsDropped) {
  EXPECT_EQ(demangled("__nv_static_25__205bf7b3_4_t_cu_bcaeaac0__Z4stepi"), "step(int)");
  EXPECT_EQ(demangled("__nv_static_99_x"), "__nv_static_99_x");
}

TEST(FunctionNames, ACNameIsNotDemangled) {
  EXPECT_EQ(demangled("_Z4stepi"), "step(int)");
  EXPECT_EQ(demangled("f"), "f");  // which is also the mangled name of the type float
}

}  // namespace
