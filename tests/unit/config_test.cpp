#include "config/caliper_names.hpp"
#include "config/configuration.hpp"
#include "config/grammar.hpp"
#include "config/values.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde::config;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Report> reports_of(std::string_view text) {
  Configuration configuration;
  configuration.add(text);
  return configuration.reports();
}

Settings settings_of(std::string_view text) { return reports_of(text).at(0).settings; }

auto adding(const std::string& text) {
  return [text] { reports_of(text); };
}

TEST(Grammar, SplitsItems) {
  EXPECT_THAT(parse_items(R"x(a, b = c ,d( x=(1,2),")" ),e="f, g"h\,i)x"),
              ElementsAre(Item{"a", {}}, Item{"b", "c"}, Item{"d", R"x( x=(1,2),")" )x", true},
                          Item{"e", "f, gh,i"}));
  EXPECT_THAT(parse_items(" \t"), ElementsAre());
}

TEST(Grammar, APastedStringEqualsTheCleanOne) {
  EXPECT_EQ(parse_items(" runtime-report, region.count, output=a.txt,\r"),
            parse_items("runtime-report,region.count,output=a.txt"));
  EXPECT_EQ(settings_of("runtime-report( output=a.txt, )\r\n").output, "a.txt");
}

TEST(Grammar, SaysWhereItIsWrong) {
  EXPECT_THAT(
      adding("runtime-report(output=a"),
      FailsWith("character 15 of 'runtime-report(output=a': the parenthesis is not closed"));
  EXPECT_THAT(adding("output=\"a"),
              FailsWith("character 8 of 'output=\"a': the quote is not closed"));
  EXPECT_THAT(adding("runtime-report region.count"),
              FailsWith("expected ',' after 'runtime-report'"));
  EXPECT_THAT(adding("runtime-report)"), FailsWith("character 15"));
  EXPECT_THAT(adding("output=,a"), FailsWith("expected a value for 'output'"));
  EXPECT_THAT(adding("=a"), FailsWith("expected a name"));
  EXPECT_THAT(adding("a\\"), FailsWith("nothing follows the backslash"));
}

TEST(Configuration, NamesAMisspeltWordAndTheNearestValidOne) {
  EXPECT_THAT(
      adding("runtime-reprot"),
      FailsWith("Unknown config or parameter: runtime-reprot. Did you mean 'runtime-report'?"));
  EXPECT_THAT(
      adding("cuda-activity-report(show-kernel)"),
      FailsWith(
          "Unknown option: show-kernel (in cuda-activity-report). Did you mean 'show_kernels'?"));
  EXPECT_THAT(
      adding("runtime-report(show_kernels)"),
      FailsWith("runtime-report has no option 'show_kernels', which is for cuda-activity-report"));
  EXPECT_THAT(adding("runtime-report(sonde-profile)"), FailsWith("sonde-profile is a recipe"));
}

TEST(Configuration, RefusesByNameWhatOnlyCaliperHas) {
  for (const auto& [word, remark] : lacked_words()) {
    EXPECT_THAT(adding("runtime-report," + std::string(word)),
                FailsWith("does not support Caliper's '" + std::string(word)));
  }
  EXPECT_THAT(adding("hatchet-region-profile(output.format=xml)"), FailsWith("not 'xml'"));
}

TEST(Configuration, ChecksValues) {
  EXPECT_THAT(adding("region.count=maybe"),
              FailsWith("Option region.count: expected true or false, not 'maybe'"));
  EXPECT_THAT(adding("max_column_width=20x"),
              FailsWith("max_column_width: expected a whole number"));
  EXPECT_THAT(adding("runtime-report,output"), FailsWith("Option output needs a value"));
  EXPECT_THAT(adding("runtime-report=a.txt"), FailsWith("runtime-report(output=a.txt)"));
  EXPECT_THAT(adding("exclude_regions=regex([)"), FailsWith("not a regular expression"));
  EXPECT_THAT(adding("exclude_regions=endswith(a)"), FailsWith("'endswith' is none of"));
  EXPECT_THAT(adding("sample.frequency=0"), FailsWith("from 1 to 10000, not '0'"));
  EXPECT_THAT(adding("time_interval=nan"), FailsWith("expected seconds"));
  EXPECT_THAT(adding("hatchet-region-profile,output.format=otf2"),
              FailsWith("cannot be written as otf2"));
  for (const char* word : {"true", "T", "yes", "On", "1", "-3"}) EXPECT_TRUE(to_bool(word)) << word;
  for (const char* word : {"FALSE", "f", "no", "off", "0"}) EXPECT_FALSE(to_bool(word)) << word;
}

TEST(Configuration, ParenthesesBeatRecipeDefaultsWhichBeatTheTopLevel) {
  Configuration configuration;
  configuration.set_default("sonde-profile", "output", "default");
  configuration.add(
      "sonde-profile(output=own),sonde-profile,runtime-report,output=first,output=second");
  configuration.add("hatchet-region-profile,output=third");
  std::vector<std::string> outputs;
  for (const Report& report : configuration.reports()) outputs.push_back(report.settings.output);
  EXPECT_THAT(outputs, ElementsAre("own", "default", "first", "first"));
}

TEST(Configuration, KnowsWhichTopLevelOptionsNoRecipeHas) {
  Configuration configuration;
  configuration.add("runtime-report,show_kernels,region.count");
  EXPECT_THAT(configuration.unused_options(), ElementsAre("show_kernels"));
  configuration.add("cuda-activity-report");
  EXPECT_THAT(configuration.unused_options(), ElementsAre());
  EXPECT_TRUE(configuration.reports()[1].settings.options.by.kernels);
}

TEST(Configuration, NeedsCudaOnlyWhenAsked) {
  EXPECT_EQ(reports_of("runtime-report,region.stats,profile.cuda=no")[0].needs(), 0);
  for (const char* text :
       {"runtime-report,profile.cuda", "sonde-profile,cuda.busy", "cuda-activity-profile",
        "hatchet-region-profile,cuda.gputime", "runtime-report,cuda.memcpy"}) {
    namespace feature = sonde::model::feature;
    EXPECT_EQ(reports_of(text)[0].needs() & ~sonde::model::feature_of("values"), feature::gpu)
        << text;
  }
}

TEST(Configuration, MeasuringASourceDoesNotShowItsRows) {
  namespace feature = sonde::model::feature;
  const auto reports = reports_of("runtime-report,mpi.message.size,event-trace,trace.openmp");
  EXPECT_EQ(reports[0].needs(), feature::mpi);
  EXPECT_EQ(reports[0].settings.filter.sources, 0);
  EXPECT_EQ(reports[1].settings.filter.sources, feature::events | feature::openmp);
}

TEST(Configuration, AnOutputNamedAfterTheRankIsNotMerged) {
  EXPECT_TRUE(reports_of("sonde-profile,output=p%size%")[0].is_merged());
  for (const std::string option : {"output=p%rank%", "outdir=%mpi.rank%", "use.mpi=no"}) {
    EXPECT_FALSE(reports_of("sonde-profile," + option)[0].is_merged()) << option;
  }
}

TEST(Configuration, NameTests) {
  for (const char* text :
       {R"x(runtime-report,exclude_regions="a,match(b,c),startswith(MPI_),regex(k[0-9]+)")x",
        "runtime-report(exclude_regions(a, b, c, startswith(MPI_), regex(k[0-9]+)))"}) {
    const auto test = settings_of(text).filter.exclude_regions;
    for (const char* name : {"a", "b", "c", "MPI_Send", "k12"}) EXPECT_TRUE(test(name)) << name;
    for (const char* name : {"ab", "PMPI_Send", "k12x", "xk1", ""})
      EXPECT_FALSE(test(name)) << name;
  }
  EXPECT_TRUE(to_name_test("regex(.*z)")(std::string(200000, 'a') + "z"));
}

TEST(Configuration, MetadataFromWordsAndFiles) {
  const Scratch scratch;
  scratch.put("m.json", "\xEF\xBB\xBF{\"a\": 1, \"b\": {\"c\": \"x\", \"d\": true}}\r\n");
  scratch.put("bad.json", "{\n\"a\": }");
  const std::string file = "file=" + (scratch / "m.json").string();
  using sonde::model::Metadata;
  EXPECT_EQ(
      settings_of("runtime-report,metadata(k=v),metadata(" + file + "),region.count").metadata,
      (Metadata{
          {"a", "1"}, {"b.c", "x"}, {"b.d", "true"}, {"k", "v"}, {"opts:region.count", "true"}}));
  EXPECT_EQ(to_metadata(file + ",keys=\"a,b.c\""), (Metadata{{"a", "1"}, {"b.c", "x"}}));
  EXPECT_THAT([&] { to_metadata(file + ",keys=z"); }, FailsWith("no key 'z'"));
  EXPECT_THAT([&] { to_metadata("file=" + (scratch / "bad.json").string()); }, FailsWith("line 2"));
  EXPECT_THAT([&] { to_metadata("file=" + (scratch / "none.json").string()); },
              FailsWith("cannot read"));
}

TEST(Configuration, HelpHasEveryWord) {
  EXPECT_TRUE(Configuration::asks_for_help("runtime-report, help"));
  for (const Recipe& recipe : recipes())
    EXPECT_THAT(help_text(), HasSubstr(std::string(recipe.name)));
  for (const Option& option : options())
    EXPECT_THAT(help_text(), HasSubstr(std::string(option.name)));
}

}  // namespace
