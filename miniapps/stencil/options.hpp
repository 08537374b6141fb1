// The options that the stencil miniapps share.
#pragma once

#include "miniapps/common/device.hpp"
#include "miniapps/common/files.hpp"
#include "miniapps/common/simd.hpp"
#include "miniapps/stencil/halo_plan.hpp"

namespace stencil {

constexpr std::uint64_t max_steps = 1'000'000'000;

enum class Variant { best, plain, tuned, two_step };
enum class Launch { stream, graph };

struct Options {
  miniapp::CommonOptions common;
  Variant variant = Variant::best;
  miniapp::Simd simd = miniapp::Simd::automatic;
  HaloMode halo = HaloMode::overlap;
  Launch launch = Launch::stream;
  std::string output;
  std::optional<std::uint64_t> snapshot_every;
  std::string checkpoint;
  std::optional<std::uint64_t> checkpoint_every;
  std::string restart;
};

/// Adds these options to a miniapp's own and parses them all. Returns false if there is nothing
/// more to do, as after --help or --list. `variants` describes the miniapp's, for --list.
bool parse(miniapp::CommandLine& line, int argc, char** argv, Options& options,
           std::string_view variants);

/// As miniapp::check_files(), with the miniapp's own `inputs`.
void check_files(const Options& options, std::vector<miniapp::NamedFile> inputs = {},
                 bool is_output_hdf5 = true);

/// Throws BadInput if the run cannot be launched as the options ask.
void require_launch(const Options& options, const miniapp::Device& device, const Domain& domain);

std::string name_of(Variant variant);
std::string name_of(HaloMode mode);

}  // namespace stencil
