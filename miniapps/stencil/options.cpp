#include "miniapps/stencil/options.hpp"

#include <fmt/core.h>

#include "miniapps/common/errors.hpp"
#include "miniapps/stencil/xdmf.hpp"

namespace stencil {
namespace {

using miniapp::BadInput;

const std::vector<std::string> variant_names{"best", "plain", "tuned", "two-step"};
const std::vector<std::string> halo_names{"basic", "diag", "diag2", "overlap", "overlap2", "full"};

}  // namespace

bool parse(miniapp::CommandLine& line, int argc, char** argv, Options& options, Variant last) {
  line.add_choice("--variant", options.variant,
                  {variant_names.begin(), variant_names.begin() + static_cast<int>(last) + 1},
                  "best is tuned, where the backend has that");
  miniapp::add_simd_option(line, options.simd);
  line.add_choice("--halo", options.halo, halo_names, "How ranks exchange halos");
  line.add_file("--output", options.output, "Write results as HDF5, with an XDMF file beside it");
  line.add_count("--snapshots", options.snapshot_every, 1, max_steps,
                 "Add the field to --output every N steps and after the last");
  line.add_file("--checkpoint", options.checkpoint, "Save the state after the last step");
  line.add_count("--checkpoint-every", options.checkpoint_every, 1, max_steps,
                 "... and every N steps");
  line.add_file("--restart", options.restart, "Go on from a checkpoint of the same problem");
  std::string variants =
      "Variants (--variant):\n"
      "  plain      a loop over the points, on every backend\n"
      "  tuned      keeps neighbours in registers and caches, on cuda and openmp\n";
  if (last == Variant::two_step) {
    variants += "  two-step   two time steps in each pass over the memory, on cuda and openmp\n";
  }
  const auto common = line.parse(argc, argv, miniapp::all_backends, variants);
  if (!common) return false;
  options.common = *common;
  if (options.snapshot_every && options.output.empty()) {
    throw BadInput("--snapshots needs --output FILE");
  }
  if (options.checkpoint_every && options.checkpoint.empty()) {
    throw BadInput("--checkpoint-every needs --checkpoint FILE");
  }
  return true;
}

void check_files(const Options& options, std::vector<miniapp::NamedFile> inputs,
                 bool is_output_hdf5) {
  const bool has_xdmf = is_output_hdf5 && !options.output.empty();
  inputs.insert(inputs.begin(),
                {{"--output", options.output, true, "", is_output_hdf5},
                 {"its XDMF", has_xdmf ? xdmf_beside(options.output).string() : "", true},
                 {"--checkpoint", options.checkpoint, true, "--restart"},
                 {"--restart", options.restart, false}});
  miniapp::check_files(std::move(inputs), options.common);
  if (const std::string_view caveat = xdmf_caveat(options.output); has_xdmf && !caveat.empty())
    fmt::print("Note: {}.\n", caveat);
}

Variant settle_variant(const Options& options, const miniapp::Device& device) {
  const bool has_only_plain = device.backend == "kokkos";
  if (options.variant == Variant::best) return has_only_plain ? Variant::plain : Variant::tuned;
  if (!has_only_plain || options.variant == Variant::plain) return options.variant;
  throw BadInput("--variant: the kokkos backend has only plain; cuda and openmp have " +
                 name_of(options.variant));
}

std::string name_of(Variant variant) { return variant_names.at(static_cast<std::size_t>(variant)); }

std::string name_of(HaloMode mode) { return halo_names.at(static_cast<std::size_t>(mode)); }

}  // namespace stencil
