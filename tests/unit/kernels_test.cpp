// The names of kernels, and their table from the GPU's records to the text.
#include "analysis/kernels.hpp"

#include "input/saved.hpp"
#include "sources/gpu/spreads.hpp"
#include "tests/unit/gpu_helpers.hpp"
#include "tests/unit/helpers.hpp"
#include "tests/unit/profiles.hpp"

namespace {

using namespace sonde::model;
using namespace sonde::analysis;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
namespace gpu = sonde::gpu;
namespace output = sonde::output;

std::vector<std::string> names_of(const std::vector<Frame>& frames, std::size_t width = 48) {
  const KernelNames names(frames, width);
  std::vector<std::string> found(frames.size());
  std::ranges::transform(frames, found.begin(), [&](const Frame& one) { return names[one]; });
  return found;
}

Frame labelled(std::string_view name, std::string_view label) {
  return {.kind = FrameKind::kernel, .name = name, .detail = label};
}

constexpr const char* of_kokkos =
    "void Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<app::Axpy, "
    "Kokkos::RangePolicy<>, Kokkos::Cuda> >(int)";

TEST(KernelNames, SayOnlyWhatTellsKernelsApart) {
  EXPECT_THAT(names_of({kernel("a::(anonymous namespace)::fill(float*)"), kernel("a::step(int)"),
                        kernel("b::step(int)"), kernel("void sweep<float, 4>(float*)"),
                        kernel("void sweep<float, (a::Order)8>(float*)"), kernel("add(int*)"),
                        kernel("add(long*)"), kernel("void only<int>()"), kernel("of_c")}),
              ElementsAre("fill", "a::step", "b::step", "sweep<float, 4>", "sweep<float, 8>",
                          "add (int*)", "add (long*)", "only", "of_c"));
}

TEST(KernelNames, ALambdaIsNamedAfterItsFunction) {
  EXPECT_THAT(
      names_of({kernel("void each<flux(a::B<int>&)::{lambda(int)#1}>(int)"),
                kernel("void each<flux(a::B<int>&)::{lambda(int)#2}>(int)"),
                kernel("void each<flux(a::B<int>&)::{lambda(long)#2}>(int)"),
                kernel("void cub::v3::Reduce<a::Grid::sum() const::{lambda(int)#1}, int>(int)"),
                kernel("void cub::v3::Finish<a::Grid::sum() const::{lambda(int)#1}, int>(int)"),
                kernel("void each<outer<main::{lambda()#3}>(int)::{lambda(int)#1}>(int)")}),
      ElementsAre("flux::lambda#1", "flux::lambda#2 (int)", "flux::lambda#2 (long)",
                  "Grid::sum::lambda#1 (Reduce)", "Grid::sum::lambda#1 (Finish)",
                  "main::lambda#3"));
}

TEST(KernelNames, ALibrarysKernelHasTheUsersFunctorOrLabel) {
  EXPECT_THAT(names_of({labelled(of_kokkos, "copy"), labelled(of_kokkos, "N3app4AxpyE"),
                        kernel("void cub::v3::detail::Scan<cub::v3::Policy<int>, Max<int> >(int)"),
                        kernel("void at::each<4, at::BinaryFunctor<at::MulFunctor<float> > >(int)"),
                        kernel("_ZN3cub6ReduceI?")}),
              ElementsAre("copy", "Axpy", "cub::Scan<Max>", "each<MulFunctor>", "Reduce"));
}

TEST(KernelNames, StayDistinctInAnyWidthAndForAnyText) {
  std::vector<std::string> texts{"", "<", "k<<(", "k<,>()", "{lambda", "k<{lambda>(\xff)", "k [1]"};
  for (const char middle : {'a', 'b', 'c'})
    texts.push_back(std::string(60, 'x') + middle + std::string(60, 'y'));
  std::vector<Frame> frames(texts.size());
  std::ranges::transform(texts, frames.begin(), kernel);
  for (const char* file : {"a.cu", "b.cu"})
    frames.push_back({.kind = FrameKind::kernel, .name = "k()", .location = {.file = file}});
  EXPECT_EQ(names_of(frames).back(), "k (b.cu)");
  for (const std::size_t width : {8, 20, 48}) {
    const std::vector<std::string> names = names_of(frames, width);
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), frames.size());
    for (const std::string& name : names)
      EXPECT_TRUE(!name.empty() && name.size() <= width) << name;
  }
}

TEST(KernelNames, TheLabelOfALaunchGoesToItsKernel) {
  gpu::Attribution attribution([](PathId /*path*/) { return root_path; });
  const auto listener = attribution.join().value();
  attribution.listen(listener, true);
  for (const sonde::core::LabelId label : std::array<sonde::core::LabelId, 2>{1, 2}) {
    attribution.launched(label, 5, false, {}, label);
    attribution.completed({{FrameKind::kernel, "k"}, label, 0, 10, 10U + label});
  }
  auto work = read_from(attribution, listener).work[5];
  EXPECT_EQ(work.size(), 2);
  EXPECT_EQ((work[{.kernel = "k", .label = 2}].ns), 2);
}

/// One launch, from a line of `function`.
void launch_from(Profile& profile, const char* function, std::uint32_t line, const Frame& frame,
                 std::uint64_t ns, double grid = 8, double occupancy = 100) {
  const PathId caller = profile.tree.add(
      root_path, {.kind = FrameKind::caller, .name = function, .location = {"app", "/a.cu", line}});
  gpu::Record record;
  std::fill(&record.shape.figures[launch::grid_x], &record.shape.figures[launch::registers], 1);
  record.shape.figures[launch::grid_x] = grid;
  record.shape.figures[launch::occupancy] = occupancy;
  gpu::Spreads spreads;
  spreads.add(record, ns);
  spreads.add_to(profile,
                 add_work(profile, add_row(profile, caller, "cudaLaunchKernel", 1), frame, 1, ns));
}

TEST(KernelTable, MergesSitesAndRanks) {
  std::vector<Profile> ranks(2);
  ranks[1].rank = 1;
  launch_from(ranks[0], "start()", 3, kernel("k()"), 100, 4, 50);
  launch_from(ranks[0], "solve()", 7, kernel("k()"), 200);
  launch_from(ranks[1], "solve()", 9, kernel("other()"), 600);
  launch_from(ranks[1], "solve()", 7, kernel("k()"), 100, 16);
  const KernelTable table = kernel_table(ranks);
  ASSERT_EQ(table.kernels.size(), 2);
  const Kernel& k = table.kernels[1];
  EXPECT_EQ(std::tuple(k.name, k.count, k.ns, k.share, k.ranks), std::tuple("k", 3, 400, 0.4, 2));
  EXPECT_EQ(k.figures[launch::ns].value().most, 200);
  EXPECT_EQ(k.figures[launch::grid_x].value().least, 4);
  EXPECT_EQ(k.occupancy, 87.5);
  EXPECT_FALSE(k.figures[launch::registers]);
  ASSERT_EQ(k.sites.size(), 2);
  EXPECT_EQ(k.sites[0].place.location().text(), "solve a.cu:7");
  const std::string text = output::kernel_report.print(output::kernel_report.merged(ranks, {}), {});
  EXPECT_THAT(text,
              testing::ContainsRegex(R"( 4\.\.16 .* 50\.0\.\.100\.0 .* solve a.cu:7 \(\+1\))"));
}

TEST(KernelTable, CopiesAreSortedIntoClasses) {
  Profile profile;
  gpu::Spreads spreads;
  for (const std::uint64_t bytes : {999, 1'000, 9'000}) {
    spreads.add({.activity = {FrameKind::copy}, .bytes = bytes, .memory = launch::Memory::pinned},
                500);
  }
  spreads.add_to(profile, add_work(profile, root_path, copy(Direction::to_host), 3, 1500, 10'999));
  const KernelTable table = kernel_table({&profile, 1});
  ASSERT_EQ(table.copies.size(), 2);
  const Copies& larger = table.copies[1];
  EXPECT_EQ(std::tuple(larger.memory, larger.size_class, larger.count, larger.bytes_per_ns),
            std::tuple("pinned", 1U, 2, 10));
}

TEST(KernelTable, TextFoldsSmallKernelsAndDataDoesNot) {
  Profile profile;
  for (int number = 0; number < 30; ++number)
    launch_from(profile, "main", 1, kernel("k" + std::to_string(number)),
                number == 0 ? ms : 99 - number);
  EXPECT_THAT(output::kernel_report(profile, {}), HasSubstr("\n(20 other kernels)"));
  EXPECT_THAT(output::kernel_report(profile, {.layout = {.min_share = 0.5}}),
              HasSubstr("\n(29 other kernels)"));
  EXPECT_THAT(output::kernel_report(profile, {.layout = {.min_share = 0}}), HasSubstr("\nk29 "));
  EXPECT_THAT(output::kernel_report(profile, {.instead_of_text = output::Encoding::csv}),
              Not(HasSubstr("other kernels")));
}

TEST(KernelTable, AFileHasOneEntryForAKernelWithSeveralLabels) {
  Profile profile;
  launch_from(profile, "main", 1, labelled(of_kokkos, "x"), 100);
  launch_from(profile, "main", 1, labelled(of_kokkos, "y"), 200);
  const std::string text = saved({&profile, 1});
  EXPECT_THAT(text, HasSubstr(R"("gpu":[{"bytes":0,"count":2,)"));
  const Scratch scratch;
  scratch.put("p.json", text);
  const KernelTable table = kernel_table(sonde::input::load(scratch / "p.json").profiles);
  ASSERT_EQ(table.kernels.size(), 2);
  EXPECT_EQ(table.kernels[0].name, "y");
  EXPECT_EQ(table.kernels[0].figures[launch::ns].value().least, 200);
}

}  // namespace
