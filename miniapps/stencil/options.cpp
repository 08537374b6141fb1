#include "miniapps/stencil/options.hpp"

#include <fmt/core.h>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/file.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/stencil/xdmf.hpp"
#include "support/whole_file.hpp"

namespace stencil {
namespace {

using miniapp::BadInput;

const std::vector<std::string> halo_names{"basic", "diag", "diag2", "overlap", "overlap2", "full"};

struct NamedFile {
  std::string option;
  std::string path;
  bool is_written;
};

std::filesystem::path resolved(const std::string& path) {
  std::error_code error;
  const auto result = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  return error ? std::filesystem::path(path) : result;
}

void refuse_clashes(const std::vector<NamedFile>& files) {
  for (const NamedFile& written : files) {
    for (const NamedFile& used : files) {
      const bool may_clash = written.option == "--checkpoint" && used.option == "--restart";
      if (!written.is_written || &written == &used || may_clash) continue;
      if (resolved(written.path) != resolved(used.path)) continue;
      throw BadInput(fmt::format("{} would replace '{}', which is also the file of {}",
                                 written.option, used.path, used.option));
    }
  }
}

}  // namespace

bool parse(miniapp::CommandLine& line, int argc, char** argv, Options& options) {
  line.add_choice("--variant", options.variant, {"best", "plain", "tuned"},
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
  const auto common = line.parse(argc, argv);
  if (!common) return false;
  options.common = *common;
  if (common->list) {
    fmt::print("{}Variants (--variant):\n", miniapp::list_backends(*common, miniapp::all_backends));
    fmt::print("  plain   a loop over the points, on every backend\n");
    fmt::print("  tuned   keeps neighbours in registers and caches, on cuda and openmp\n");
    return false;
  }
  if (options.snapshot_every && options.output.empty()) {
    throw BadInput("--snapshots needs --output FILE");
  }
  if (options.checkpoint_every && options.checkpoint.empty()) {
    throw BadInput("--checkpoint-every needs --checkpoint FILE");
  }
  return true;
}

void check_files(const Options& options, const std::string& model) {
  std::vector<NamedFile> files{{"--output", options.output, true},
                               {"--checkpoint", options.checkpoint, true},
                               {"--restart", options.restart, false},
                               {"--model", model, false}};
  std::erase_if(files, [](const NamedFile& file) { return file.path.empty(); });
  for (const NamedFile& file : files) miniapp::hdf5::require_library(file.option);
  if (!options.output.empty()) files.push_back({"its XDMF", xdmf_beside(options.output), true});
  for (const NamedFile& file : files) {
    if (!file.is_written || !miniapp::world::is_first()) continue;
    if (sonde::support::is_stream(file.path)) {
      throw BadInput(fmt::format("{}: '{}' is not a regular file", file.option, file.path));
    }
    sonde::support::check_writable(file.path);
  }
  const std::string& json = options.common.json;
  if (!json.empty() && json != "-") files.push_back({"--json", json, true});
  refuse_clashes(files);
}

bool is_tuned(const Options& options, const miniapp::Device& device) {
  if (device.backend != "kokkos") return options.variant != Variant::plain;
  if (options.variant != Variant::tuned) return false;
  throw BadInput("--variant: the kokkos backend has only plain; cuda and openmp have tuned");
}

std::string name_of(HaloMode mode) { return halo_names.at(static_cast<std::size_t>(mode)); }

}  // namespace stencil
