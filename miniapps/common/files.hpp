// Checking a run's files before its work.
#pragma once

#include "miniapps/common/command_line.hpp"

namespace miniapp {

struct NamedFile {
  std::string option;
  std::string path;  ///< empty if the option was not given
  bool is_written;
  std::string may_replace{};  ///< the option of a file that is read before this one is written
  bool is_hdf5 = true;
};

/// Throws on every rank if this build lacks HDF5 for one of them, or if a file that is to be
/// written cannot be, or would replace another of these or --json.
void check_files(std::vector<NamedFile> files, const CommonOptions& options);

}  // namespace miniapp
