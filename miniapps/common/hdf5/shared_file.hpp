// One HDF5 file from any number of ranks, written whole or not at all. Every rank makes every call.
#pragma once

#include <functional>

#include "miniapps/common/hdf5/format.hpp"
#include "support/whole_file.hpp"

namespace miniapp::hdf5 {

class SharedFile {
 public:
  /// Any file at `target` stays as it is until publish().
  SharedFile(const std::filesystem::path& target, const Format& format, const Values& attributes);

  /// Runs `change` on the first rank alone.
  void edit(const std::function<void(const File&)>& change) const;

  void create(const std::string& dataset, const Shape& shape, const Values& attributes,
              Type type) const;

  /// Each rank gives its block of a dataset; that may be empty.
  void write(const std::string& dataset, const Block& block, Type type, const void* memory) const;

  void add(const std::string& dataset, const Shape& shape, const Values& attributes,
           const Block& block, Type type, const void* memory) const {
    create(dataset, shape, attributes, type);
    write(dataset, block, type, memory);
  }

  void publish() const;

  /// From now on the partial file stays if the run fails.
  void keep() {
    if (partial_) partial_->keep();
  }

  /// On the first rank: the target, and the partial files that other runs have left of it.
  [[nodiscard]] std::vector<std::filesystem::path> earlier_files() const;

 private:
  std::string target_;
  std::optional<sonde::support::PartialFile> partial_;  ///< on the first rank
  std::filesystem::path path_;
};

}  // namespace miniapp::hdf5
