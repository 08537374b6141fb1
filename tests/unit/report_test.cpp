// The analyses and writers, on a profile made by hand.
#include "analysis/tree.hpp"
#include "config/configuration.hpp"
#include "config/values.hpp"
#include "input/saved.hpp"
#include "job/wire.hpp"
#include "output/notes.hpp"
#include "tests/unit/helpers.hpp"
#include "tests/unit/profiles.hpp"

namespace {

using namespace sonde::model;
using namespace sonde::output;
using sonde::analysis::filtered;
using sonde::config::to_name_test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<Profile> read_sonde_profile(std::string_view text) {
  return sonde::input::parse(text).profiles;
}

Profile example() {
  Profile profile;
  profile.add_time(root_path, 0, 1000 * ms);
  add_row(profile, 0, "main", 800 * ms);
  add_row(profile, 1, "move", 100 * ms);
  add_row(profile, 2, "cudaMemcpy", 50 * ms);
  add_row(profile, 1, "solve", 400 * ms);
  add_row(profile, 4, "cudaLaunchKernel", 10 * ms);
  add_row(profile, 2, "cudaLaunchKernel", 20 * ms);
  add_work(profile, 3, copy(Direction::to_device), 2, 40 * ms, 2'500'000);
  add_work(profile, 5, kernel("k(int)"), 3, 200 * ms);
  add_work(profile, 6, kernel("k(int)"), 1, 8 * ms);
  return profile;
}

std::vector<std::string> outline(const Profile& profile) {
  const Summary summary = sonde::analysis::summarise(profile);
  std::vector<std::string> lines;
  for (const auto [row, depth] : sonde::analysis::depth_first(summary)) {
    lines.push_back(std::string(depth, '>').append(summary.tree[row].name) + " " +
                    std::to_string(std::lround(summary.sum(row, "time") / ms)));
  }
  return lines;
}

TEST(Report, Runtime) {
  EXPECT_EQ(runtime_report(example(), {}),
            "Path                 Time (E) Time (I) Time % (E) Time % (I)\n"
            "main                 0.300000 0.800000      30.00      80.00\n"
            "  move               0.030000 0.100000       3.00      10.00\n"
            "    cudaMemcpy       0.050000 0.050000       5.00       5.00\n"
            "    cudaLaunchKernel 0.020000 0.020000       2.00       2.00\n"
            "  solve              0.390000 0.400000      39.00      40.00\n"
            "    cudaLaunchKernel 0.010000 0.010000       1.00       1.00\n");
}

TEST(Report, CopiesStandOnTheCallThatMadeThem) {
  EXPECT_THAT(
      gpu_activity_report(example(), {.metrics = {{"to_device"}}}),
      HasSubstr("Path                 Host Time GPU Time   GPU % Copy CPU->GPU Copy GPU->CPU\n"
                "main                  0.800000 0.248000   31.00\n"
                "  move                0.100000 0.048000   48.00\n"
                "    cudaMemcpy        0.050000 0.040000   80.00      2.500000\n"
                "    cudaLaunchKernel  0.020000 0.008000   40.00\n"
                "  solve               0.400000 0.200000   50.00\n"
                "    cudaLaunchKernel  0.010000 0.200000 2000.00\n"
                "GPU % is"));
}

TEST(Report, KernelsAreInclusiveAtEveryLevel) {
  EXPECT_THAT(gpu_activity_report(example(), {.metrics = {{"visits"}}, .by = {.kernels = true}}),
              HasSubstr("Path                 Kernel Host Time GPU Time   GPU % Calls\n"
                        "main\n"
                        " |-                          0.800000 0.040000    5.00     1\n"
                        " |-                  k(int)           0.208000   26.00     4\n"
                        "  move\n"
                        "   |-                        0.100000 0.040000   40.00     1\n"
                        "   |-                k(int)           0.008000    8.00     1\n"
                        "    cudaMemcpy               0.050000 0.040000   80.00     1\n"));
}

TEST(Report, WhatWasNotMeasuredIsNotZero) {
  Profile profile;
  add_row(profile, 0, "main", ms);
  profile.caveats[gpu_source] = {SourceStatus::absent, "no GPU"};
  EXPECT_EQ(gpu_activity_report(profile, {}),
            "Path Host Time GPU Time GPU %\n"
            "main  0.001000      n/a   n/a\n"
            "Note: CUDA was not measured: no GPU.\n");
  EXPECT_THAT(gpu_activity_profile(profile, {}), HasSubstr("[[0,0.001,null]]"));
}

TEST(Report, WorkWithoutTimesIsNotZero) {
  Profile profile;
  profile.add(add_work(profile, add_row(profile, 0, "main", ms), kernel("k"), 1, 0), "untimed", 1);
  EXPECT_THAT(gpu_activity_report(profile, {}), HasSubstr("0.001000      n/a   n/a"));
  EXPECT_THAT(gpu_activity_report(profile, {.by = {.kernels = true}}),
              testing::ContainsRegex("k +n/a +n/a"));
  EXPECT_THAT(gpu_activity_profile(profile, {}), HasSubstr("[1,0.0,null]"));
}

TEST(Report, GrowsInProportionToTheDepth) {
  Profile profile;
  for (PathId depth = 0; depth < 5000; ++depth) add_row(profile, depth, "r", ms);
  const std::string text = runtime_report(profile, {});
  EXPECT_LT(text.size(), 5001 * 150);
  EXPECT_THAT(text, HasSubstr(" [4999] r "));
}

TEST(Report, ShowsLostRecords) {
  Profile profile = example();
  profile.caveats[gpu_source].losses = {1, 2, 3};
  const auto has_counts =
      HasSubstr("dropped: 1; with invalid times: 2; not matched to a launch: 3");
  EXPECT_THAT(gpu_activity_report(profile, {}), has_counts);
  EXPECT_THAT(gpu_activity_profile(profile, {}), has_counts);
}

TEST(Report, ZeroDurationsGiveNoInfOrNan) {
  Profile profile;
  add_work(profile, profile.tree.add(0, frame_named("cudaMemcpy")), copy(Direction::on_device), 1,
           0, 8);
  const Options all{.metrics = {{"visits", "shortest_visit"}, true}, .by = {.kernels = true}};
  for (const std::string& text :
       {runtime_report(profile, all), gpu_activity_report(profile, all),
        region_profile(profile, all), gpu_activity_profile(profile, all)}) {
    EXPECT_THAT(text, Not(testing::ContainsRegex("inf|nan")));
    EXPECT_THAT(text, HasSubstr("Copy GPU->GPU"));
  }
}

TEST(Report, NoRecipeWithAllItsColumnsDividesByZeroTime) {
  namespace config = sonde::config;
  Profile profile;
  profile.caveats.knows_gpu_gaps = true;
  profile.metadata = {
      {"roof.cpu.memory", "10"}, {"roof.gpu.memory", "10"}, {"roof.gpu.to_device", "10"}};
  const PathId loop = profile.tree.add(0, {FrameKind::loop, "steps"});
  profile.add(loop, "iterations", 3);
  profile.blocks[loop] = {{3, 0}};
  profile.add(loop, "bytes", 1e6);
  add_work(profile, add_row(profile, loop, "cudaMemcpy", 0), copy(Direction::to_device), 200, 0,
           8'000'000);
  add_work(profile, add_row(profile, loop, "cudaLaunchKernel", 0), kernel("step"), 200, 0);
  add_row(profile, 0, "MPI_Recv", 0);
  profile.add_time(profile.tree.add(0, frame_of_kind("openmp", "parallel")), 0, 0);
  std::vector job{profile, profile};
  job[0].job_size = job[1].job_size = 2;
  job[1].rank = 1;

  for (const config::Recipe& recipe : config::recipes()) {
    if (std::holds_alternative<std::monostate>(recipe.writer)) continue;
    if (recipe.has(config::lists_waits)) continue;  // which is made from events
    std::string words(recipe.name);
    for (const config::Option& option : config::options()) {
      if (option.value.empty()) (words += ',') += option.name;
    }
    config::Configuration configuration;
    configuration.add(words);
    config::Report report = configuration.reports().at(0);
    for (const auto encoding :
         {Encoding::json_split, Encoding::json, Encoding::cali, Encoding::csv}) {
      report.settings.options.encoding = encoding;
      EXPECT_THAT(report.text_of({&profile, 1}) + report.text_of(job),
                  Not(testing::ContainsRegex("[^a-z](inf|nan)[^a-z]")))
          << recipe.name;
    }
  }
}

TEST(Report, WidthAndOrder) {
  const std::string text =
      runtime_report(example(), {.layout = {.max_column_width = 12, .order_by_time = true}});
  EXPECT_THAT(text, HasSubstr("\n    cudaL~~ernel "));
  EXPECT_LT(text.find("solve"), text.find("move"));
}

TEST(Filter, ExcludedRowsFallToTheirParentsAndMerge) {
  const Profile view = filtered(example(), {{}, {}, to_name_test("move,solve")});
  EXPECT_THAT(outline(view), ElementsAre("main 800", ">cudaMemcpy 50", ">cudaLaunchKernel 30"));
  EXPECT_EQ(sonde::analysis::inclusive(view, "launches").get(3), 4);
  EXPECT_EQ(sonde::analysis::inclusive(view, "gpu_time").get(3), 208 * ms);
  EXPECT_EQ(view.value(3, "visits"), 2);
}

TEST(Filter, InclusionsKeepTheGpuWorkOfWhatTheyHide) {
  const Profile regions = filtered(example(), {to_name_test("move"), {}, {}});
  EXPECT_THAT(outline(regions), ElementsAre("move 100"));
  EXPECT_EQ(sonde::analysis::inclusive(regions, "gpu_time").get(1), 48 * ms);
  EXPECT_THAT(outline(filtered(example(), {{}, to_name_test("solve"), {}})),
              ElementsAre("solve 400", ">cudaLaunchKernel 10"));
  EXPECT_THAT(outline(filtered(example(), {.sources = 0})),
              ElementsAre("main 800", ">move 100", ">solve 400"));
}

TEST(Filter, RowsOfDifferentThreadsMergeSideBySide) {
  Profile profile = example();
  profile.times[5] = {{1, 10 * ms}};
  const Profile merged = filtered(profile, {to_name_test("cudaLaunchKernel"), {}, {}});
  EXPECT_EQ(std::pair(merged.wall_ns(1), merged.thread_ns(1)), std::pair(20 * ms, 30 * ms));
}

TEST(Filter, BusyTimesOfMergedRowsAreUnknown) {
  Profile profile = example();
  profile.add(5, "gpu_busy", 5);
  profile.add(6, "gpu_busy", 7);
  EXPECT_FALSE(filtered(profile, {{}, {}, to_name_test("move,solve")}).has(3, "gpu_busy"));
  EXPECT_EQ(filtered(profile, {{}, {}, to_name_test("solve")}).value(4, "gpu_busy"), 5);
}

TEST(SondeProfile, LosesNothing) {
  constexpr std::uint64_t large = (std::uint64_t{1} << 60U) + 1;
  Profile profile = example();
  profile.metadata = {{"k\xff", "\"v\"\n"}, {"k\\xff", "007"}};
  profile.caveats[gpu_source].losses = {1, 2, 3};
  profile.caveats.mismatched_ends = 4;
  profile.caveats.first_mismatch = "end of '\xfe'";
  profile.caveats.knows_gpu_gaps = true;
  profile.caveats["host_memory"] = {SourceStatus::failed, "why"};
  profile.caveats["samples"] = {.losses = {5}, .omissions = {{"Seconds\xff", 0.25}}};
  profile.caveats[""].omissions["Regions"] = 2;
  profile.traffic[{0, 1}] = {1, 2, {2, 2}};
  const Frame loop{FrameKind::loop, {"a\0\x80", 3}, "io", role::wait, {}, {"a.so", "a.c", 7}};
  const PathId row = profile.tree.add(1, loop);
  profile.add_time(row, 0, large);
  profile.add_time(row, 7, 8);
  profile.blocks[row] = {{5, 1}, {4, 2}};
  const PathId work =
      profile.tree.add(row, {FrameKind::copy, "", "", role::pageable, Direction::to_host});
  const PathId thread = profile.tree.add(row, {FrameKind::thread, "2"});
  const PathId caller =
      profile.tree.add(thread, {FrameKind::function, "f\xff", "", 0, {}, {"a.so"}});
  const PathId leaf =
      profile.tree.add(caller, {FrameKind::function, "", "", 0, {}, {"b", "b.c", 1}});
  // Each metric that is recorded gets a value of its own, where it belongs.
  std::map<std::string, std::pair<PathId, Number>> values;
  const MetricId added = profile.metrics.add({"stalls", "Stalls", "cycles"});
  for (const MetricId id : profile.metrics.ids()) {
    const Metric& metric = profile.metrics[id];
    if (metric.title.empty()) continue;
    const bool is_of_work = id == added || (id >= "launches" && id <= "counted_fp64");
    const bool is_real = id == added || metric.name.ends_with("flops") || id == "bytes" ||
                         (id >= "context_ns" && id <= "gpu_idle_ns");
    const PathId path = is_of_work ? work : metric.source == "samples" ? leaf : row;
    values[metric.name] = {path, is_real ? id.index + 0.1 : static_cast<Number>(large + id.index)};
    profile.add(path, id, values[metric.name].second);
  }
  profile.add(row, "left_open", 1);

  std::vector<Profile> job{profile, example()};
  job[0].job_size = job[1].job_size = 3;
  job[1].rank = 2;
  for (const auto& again : {read_sonde_profile(saved(job)),
                            sonde::job::unpack<std::vector<Profile>>(sonde::job::pack(job))}) {
    EXPECT_EQ(saved(again), saved(job));
    for (const auto& [name, expected] : values) {
      std::vector<Number> found;
      again[0].column(*again[0].metrics.find(name)).for_each([&](PathId, Number value) {
        found.push_back(value);
      });
      EXPECT_THAT(found, testing::Contains(expected.second)) << name;
    }
    const PathId last = again[0].tree.rows().back();
    const Frame frame = again[0].tree[last];
    EXPECT_EQ(std::tie(frame.kind, frame.name, frame.source, frame.roles, frame.location.file,
                       frame.location.line),
              std::tie(loop.kind, loop.name, loop.source, loop.roles, loop.location.file,
                       loop.location.line));
    EXPECT_EQ(again[0].times.get(last), (ThreadTimes{{0, large}, {7, 8}}));
    EXPECT_EQ(again[0].blocks.get(last), profile.blocks.get(row));
    EXPECT_TRUE(again[0].has(last, "left_open"));
    EXPECT_EQ(std::tie(again[0].metadata, again[0].traffic),
              std::tie(profile.metadata, profile.traffic));
    EXPECT_EQ(notes(Summary(again[0])), notes(Summary(job[0])));
    EXPECT_EQ(notes(Summary(again[0])).size(), 7);
  }
}

TEST(SondeProfile, Version1OpensWhole) {
  const std::string stored = contents_of(SAMPLES "/sonde-profile-v1.json");
  const Profile profile = read_sonde_profile(stored).at(0);
  EXPECT_EQ(profile.metadata.at("device"), "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(sonde_profile(profile, {}), stored);
}

TEST(SondeProfile, Version2OpensWhole) {
  const std::string stored = contents_of(SAMPLES "/sonde-profile-v2.json");
  const std::vector<Profile> ranks = read_sonde_profile(stored);
  EXPECT_EQ(ranks.at(1).metadata.at("mpi.rank"), "1");
  EXPECT_EQ(sonde_profile.write(ranks, {}), stored);
}

TEST(SondeProfile, GivesTheJsonSplitThatItsRunWrote) {
  Profile profile = read_sonde_profile(contents_of(SAMPLES "/sonde-profile-v1.json")).at(0);
  profile.metadata["sonde.recipe"] = "cuda-activity-profile";
  EXPECT_EQ(gpu_activity_profile(profile, {.metrics = {{"gpu_busy", "to_device"}}}),
            contents_of(SAMPLES "/json-split-v1.json"));
}

TEST(SondeProfile, RefusesWhatItCannotRead) {
  const auto reading_with = [](const std::string& from, const std::string& to) {
    std::string text = sonde_profile(example(), {});
    text.replace(text.find(from), from.size(), to);
    return [text] { read_sonde_profile(text); };
  };
  EXPECT_THAT(reading_with("\"version\":1", "\"version\":3"), FailsWith("version 3"));
  EXPECT_THAT(reading_with("\"parent\":4", "\"parent\":5"),
              FailsWith("rows[5]: the row does not follow its parent"));
  EXPECT_THAT(reading_with("to_device", "other"), FailsWith("unknown value \"other\""));
  EXPECT_THAT(reading_with("}\n", ""), FailsWith("parse error"));
}

}  // namespace
