// The analyses and writers, on a profile made by hand.
#include "analysis/figures.hpp"
#include "analysis/filter.hpp"
#include "analysis/tree.hpp"
#include "config/configuration.hpp"
#include "config/values.hpp"
#include "input/saved.hpp"
#include "job/wire.hpp"
#include "output/kernel_name.hpp"
#include "output/writers.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde::model;
using namespace sonde::output;
using sonde::analysis::filtered;
using sonde::config::to_name_test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::uint64_t ms = 1'000'000;

std::vector<Profile> read_sonde_profile(std::string_view text) {
  return sonde::input::parse(text).profiles;
}

Row& add_row(Profile& profile, std::size_t parent, const std::string& name, std::uint64_t wall_ns) {
  Row& row = profile.rows.emplace_back();
  row.name = name;
  row.kind = name.starts_with("cuda") ? RowKind::cuda_api : RowKind::region;
  row.parent = parent;
  row.ns_by_thread[0] = wall_ns;
  row.visits = 1;
  return row;
}

Profile example() {
  Profile profile;
  profile.caveats.gpu_state = GpuState::measured;
  profile.rows[0].ns_by_thread[0] = 1000 * ms;
  add_row(profile, 0, "main", 800 * ms);
  add_row(profile, 1, "move", 100 * ms);
  add_row(profile, 2, "cudaMemcpy", 50 * ms).gpu[{GpuKind::memcpy, "", Direction::to_device}] = {
      2, 40 * ms, 2'500'000};
  add_row(profile, 1, "solve", 400 * ms);
  add_row(profile, 4, "cudaLaunchKernel", 10 * ms).gpu[{GpuKind::kernel, "k(int)"}] = {3, 200 * ms,
                                                                                       0};
  add_row(profile, 2, "cudaLaunchKernel", 20 * ms).gpu[{GpuKind::kernel, "k(int)"}] = {1, 8 * ms,
                                                                                       0};
  return profile;
}

std::vector<std::string> outline(const Profile& profile) {
  std::vector<std::string> lines;
  for (const auto [row, depth] :
       sonde::analysis::depth_first(sonde::analysis::figures_of(profile))) {
    lines.push_back(std::string(depth, '>') + profile.rows[row].name + " " +
                    std::to_string(profile.rows[row].wall_ns() / ms));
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
      cuda_activity_report(example(), {.copies = true}),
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
  EXPECT_THAT(cuda_activity_report(example(), {.calls = true, .kernels = true}),
              HasSubstr("Path                 Kernel Host Time GPU Time   GPU % Calls\n"
                        "main\n"
                        " |-                          0.800000 0.040000    5.00     1\n"
                        " |-                  k(int)           0.208000   26.00     4\n"
                        "  move\n"
                        "   |-                        0.100000 0.040000   40.00     1\n"
                        "   |-                k(int)           0.008000    8.00     1\n"
                        "    cudaMemcpy               0.050000 0.040000   80.00     1\n"));
}

TEST(Report, LongKernelNamesKeepWhatTellsThemApart) {
  const char* name = "void cub::v3::detail::Reduce<a::b<int>, long>(int*, long)";
  EXPECT_EQ(shorten_kernel_name(name, 60), name);
  EXPECT_EQ(shorten_kernel_name(name, 30), "cub::v3::detail::Reduce<~~>");
  EXPECT_EQ(shorten_kernel_name(name, 20), "cub::~~::Reduce<~~>");
  EXPECT_EQ(shorten_kernel_name("a::(anonymous namespace)::step(float*)", 20), "a::~~::step(~~)");
  EXPECT_EQ(shorten_kernel_name("a_plain_c_name", 4), "a_plain_c_name");
}

TEST(Report, WhatWasNotMeasuredIsNotZero) {
  Profile profile;
  add_row(profile, 0, "main", ms);
  profile.caveats.gpu_state = GpuState::unavailable;
  profile.caveats.gpu_problem = "no GPU";
  EXPECT_EQ(cuda_activity_report(profile, {}),
            "Path Host Time GPU Time GPU %\n"
            "main  0.001000      n/a   n/a\n"
            "Note: CUDA was not measured: no GPU.\n");
  EXPECT_THAT(cuda_activity_profile(profile, {}), HasSubstr("[[0,0.001,null]]"));
}

TEST(Report, WorkWithoutTimesIsNotZero) {
  Profile profile;
  profile.caveats.gpu_state = GpuState::measured;
  add_row(profile, 0, "main", ms).gpu[{GpuKind::kernel, "k"}] = {1, 0, 0, 1};
  EXPECT_THAT(cuda_activity_report(profile, {}), HasSubstr("0.001000      n/a   n/a"));
  EXPECT_THAT(cuda_activity_report(profile, {.kernels = true}),
              testing::ContainsRegex("k +n/a +n/a"));
  EXPECT_THAT(cuda_activity_profile(profile, {}), HasSubstr("[1,0.0,null]"));
}

TEST(Report, GrowsInProportionToTheDepth) {
  Profile profile;
  for (std::size_t depth = 0; depth < 5000; ++depth) add_row(profile, depth, "r", ms);
  const std::string text = runtime_report(profile, {});
  EXPECT_LT(text.size(), 5001 * 150);
  EXPECT_THAT(text, HasSubstr(" [4999] r "));
}

TEST(Report, ShowsLostRecords) {
  Profile profile = example();
  profile.caveats.gpu_losses = {1, 2, 3};
  const auto has_counts =
      HasSubstr("dropped: 1; with invalid times: 2; not matched to a launch: 3");
  EXPECT_THAT(cuda_activity_report(profile, {}), has_counts);
  EXPECT_THAT(cuda_activity_profile(profile, {}), has_counts);
}

TEST(Report, ZeroDurationsGiveNoInfOrNan) {
  Profile profile;
  profile.caveats.gpu_state = GpuState::measured;
  Row& row = add_row(profile, 0, "cudaMemcpy", 0);
  row.gpu[{GpuKind::memcpy, "", Direction::on_device}] = {1, 0, 8};
  row.visits = 0;
  const Layout all{true, true, true, true, true, true, true};
  for (const std::string& text :
       {runtime_report(profile, all), cuda_activity_report(profile, all),
        region_profile(profile, all), cuda_activity_profile(profile, all)}) {
    EXPECT_THAT(text, Not(testing::ContainsRegex("inf|nan")));
    EXPECT_THAT(text, HasSubstr("Copy GPU->GPU"));
  }
}

TEST(Report, NoRecipeWithAllItsColumnsDividesByZeroTime) {
  namespace config = sonde::config;
  Profile profile;
  profile.caveats.gpu_state = GpuState::measured;
  profile.caveats.knows_gpu_gaps = true;
  profile.metadata = {
      {"roof.cpu.memory", "10"}, {"roof.gpu.memory", "10"}, {"roof.gpu.to_device", "10"}};
  Row& loop = add_row(profile, 0, "steps", 0);
  loop.kind = RowKind::loop;
  loop.iterations = 3;
  loop.blocks = {{3, 0}};
  loop.tallies[Tally::bytes] = 1e6;
  add_row(profile, 1, "cudaMemcpy", 0).gpu[{GpuKind::memcpy, "", Direction::to_device}] = {
      200, 0, 8'000'000};
  add_row(profile, 1, "cudaLaunchKernel", 0).gpu[{GpuKind::kernel, "step"}] = {200, 0, 0};
  add_row(profile, 0, "MPI_Recv", 0).kind = RowKind::mpi;
  add_row(profile, 0, "parallel", 0).kind = RowKind::openmp;
  std::vector job{profile, profile};
  job[0].job_size = job[1].job_size = 2;
  job[1].rank = 1;

  for (const config::Recipe& recipe : config::recipes()) {
    if (std::holds_alternative<std::monostate>(recipe.writer)) continue;
    std::string words(recipe.name);
    for (const config::Option& option : config::options()) {
      if (option.value.empty()) (words += ',') += option.name;
    }
    config::Configuration configuration;
    configuration.add(words);
    config::Report report = configuration.reports().at(0);
    for (const auto encoding :
         {Encoding::json_split, Encoding::json, Encoding::cali, Encoding::csv}) {
      report.settings.layout.encoding = encoding;
      EXPECT_THAT(report.text_of({&profile, 1}) + report.text_of(job),
                  Not(testing::ContainsRegex("[^a-z](inf|nan)[^a-z]")))
          << recipe.name;
    }
  }
}

TEST(Report, WidthAndOrder) {
  const std::string text =
      runtime_report(example(), {.order_by_time = true, .max_column_width = 12});
  EXPECT_THAT(text, HasSubstr("\n    cudaL~~ernel "));
  EXPECT_LT(text.find("solve"), text.find("move"));
}

TEST(Filter, ExcludedRowsFallToTheirParentsAndMerge) {
  const Profile view = filtered(example(), {{}, {}, to_name_test("move,solve")});
  EXPECT_THAT(outline(view), ElementsAre("main 800", ">cudaMemcpy 50", ">cudaLaunchKernel 30"));
  EXPECT_EQ(view.rows[3].gpu.begin()->second, (GpuTotals{4, 208 * ms, 0}));
  EXPECT_EQ(view.rows[3].visits, 2);
}

TEST(Filter, InclusionsKeepTheGpuWorkOfWhatTheyHide) {
  const Profile regions = filtered(example(), {to_name_test("move"), {}, {}});
  EXPECT_THAT(outline(regions), ElementsAre("move 100"));
  EXPECT_EQ(sonde::analysis::total(regions.rows[1].gpu).ns, 48 * ms);
  EXPECT_THAT(outline(filtered(example(), {{}, to_name_test("solve"), {}})),
              ElementsAre("solve 400", ">cudaLaunchKernel 10"));
  EXPECT_THAT(outline(filtered(example(), {.sources = 0})),
              ElementsAre("main 800", ">move 100", ">solve 400"));
}

TEST(Filter, RowsOfDifferentThreadsMergeSideBySide) {
  Profile profile = example();
  profile.rows[5].ns_by_thread = {{1, 10 * ms}};
  const Row merged = filtered(profile, {to_name_test("cudaLaunchKernel"), {}, {}}).rows.at(1);
  EXPECT_EQ(std::pair(merged.wall_ns(), merged.thread_ns()), std::pair(20 * ms, 30 * ms));
}

TEST(Filter, BusyTimesOfMergedRowsAreUnknown) {
  Profile profile = example();
  profile.rows[5].gpu_busy_ns = 5;
  profile.rows[6].gpu_busy_ns = 7;
  EXPECT_EQ(filtered(profile, {{}, {}, to_name_test("move,solve")}).rows[3].gpu_busy_ns,
            std::nullopt);
  EXPECT_EQ(filtered(profile, {{}, {}, to_name_test("solve")}).rows[4].gpu_busy_ns, 5);
}

TEST(SondeProfile, LosesNothing) {
  Profile profile = example();
  profile.metadata = {{"k\xff", "\"v\"\n"}, {"k\\xff", "007"}};
  profile.caveats.gpu_losses = {1, 2, 3};
  profile.caveats.mismatched_ends = 4;
  profile.caveats.first_mismatch = "end of '\xfe'";
  Row& row = add_row(profile, 1, std::string("a\0\x80", 3), (std::uint64_t{1} << 60U) + 1);
  row.kind = RowKind::loop;
  row.iterations = 9;
  row.visit_ns = {5, 6};
  row.left_open = true;
  row.gpu_busy_ns = 0;
  row.gpu[{GpuKind::memcpy, "", Direction::to_host, true}] = {4, 2, 3,  1,  5,  6,  7,
                                                              8, 9, 10, 11, 12, 13, 14};
  row.tallies = {{Tally::bytes, 0.1}, {Tally::gpu_joules, 1e30}};
  profile.caveats.knows_gpu_gaps = true;
  row.ns_by_thread[7] = 8;
  row.uses[Use::received] = {3, 12, {0, 8}};
  row.samples[{2, {1, 0}}] = {4, 20 * ms};
  row.peaks = {11, 12};
  row.blocks = {{5, 1}, {4, 2}};
  profile.frames = {{"f\xff", "a.so"}, {"", "b"}};
  profile.traffic[{0, 1}] = {1, 2, {2, 2}};
  profile.caveats.unmeasured[need::host_memory] = "why";
  profile.caveats.dropped_samples = 5;
  profile.caveats.omissions = {{{0, "Regions"}, 2}, {{need::samples, "Seconds\xff"}, 0.25}};
  EXPECT_THAT(read_sonde_profile(sonde_profile(profile, {})), ElementsAre(profile));

  std::vector<Profile> job{profile, example()};
  job[0].job_size = job[1].job_size = 3;
  job[1].rank = 2;
  EXPECT_EQ(read_sonde_profile(sonde_profile.write(job, {})), job);
  EXPECT_EQ(sonde::job::unpack<std::vector<Profile>>(sonde::job::pack(job)), job);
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
  EXPECT_EQ(cuda_activity_profile(profile, {.gpu_busy = true, .copies = true}),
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
  EXPECT_THAT(reading_with("cuda_api", "other"), FailsWith("unknown value \"other\""));
  EXPECT_THAT(reading_with("}\n", ""), FailsWith("parse error"));
}

}  // namespace
