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

bool parse(miniapp::CommandLine& line, int argc, char** argv, Options& options,
           std::string_view variants) {
  line.add_choice("--variant", options.variant, variant_names,
                  "The kernels; --list describes them");
  line.add_choice("--launch", options.launch, {"stream", "graph"},
                  "On cuda: kernel by kernel, or many steps as one CUDA graph");
  miniapp::add_simd_option(line, options.simd);
  line.add_choice("--halo", options.halo, halo_names, "How ranks exchange halos");
  line.add_file("--output", options.output, "Write results as HDF5, with an XDMF file beside it");
  line.add_count("--snapshots", options.snapshot_every, 1, max_steps,
                 "Add the field to --output every N steps and after the last");
  line.add_file("--checkpoint", options.checkpoint, "Save the state after the last step");
  line.add_count("--checkpoint-every", options.checkpoint_every, 1, max_steps,
                 "... and every N steps");
  line.add_file("--restart", options.restart, "Go on from a checkpoint of the same problem");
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

void require_launch(const Options& options, const miniapp::Device& device, const Domain& domain) {
  if (options.launch == Launch::stream) return;
  if (device.backend != "cuda")
    throw BadInput("--launch graph is for the cuda backend, and this run is on " + device.backend);
  if (!domain.is_whole())
    throw BadInput(
        "--launch graph is for one rank, since a graph cannot hold the messages of a halo");
}

std::string name_of(Variant variant) { return variant_names.at(static_cast<std::size_t>(variant)); }

std::string name_of(HaloMode mode) { return halo_names.at(static_cast<std::size_t>(mode)); }

}  // namespace stencil
