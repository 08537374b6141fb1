#include "miniapps/common/files.hpp"

#include <fmt/core.h>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/file.hpp"
#include "miniapps/common/world.hpp"
#include "support/whole_file.hpp"

namespace miniapp {
namespace {

std::filesystem::path resolved(const std::string& path) {
  std::error_code error;
  const auto result = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  return error ? std::filesystem::path(path) : result;
}

void refuse_clashes(const std::vector<NamedFile>& files) {
  for (const NamedFile& written : files) {
    for (const NamedFile& used : files) {
      if (!written.is_written || &written == &used || written.may_replace == used.option) continue;
      if (resolved(written.path) != resolved(used.path)) continue;
      throw BadInput(fmt::format("{} would replace '{}', which is also the file of {}",
                                 written.option, used.path, used.option));
    }
  }
}

}  // namespace

void check_files(std::vector<NamedFile> files, const CommonOptions& options) {
  std::erase_if(files, [](const NamedFile& file) { return file.path.empty(); });
  together([&] {
    if (!world::is_first()) return;
    for (const NamedFile& file : files) {
      if (file.is_hdf5) hdf5::require_library(file.option);
      if (!file.is_written) continue;
      if (sonde::support::is_stream(file.path)) {
        throw BadInput(fmt::format("{}: '{}' is not a regular file", file.option, file.path));
      }
      sonde::support::check_writable(file.path);
    }
    if (!options.json.empty() && options.json != "-")
      files.push_back({"--json", options.json, true});
    refuse_clashes(files);
  });
}

}  // namespace miniapp
