#include "miniapps/common/hdf5/shared_file.hpp"

#include <sonde/sonde.h>

#include <algorithm>
#include <numeric>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/world.hpp"

namespace miniapp::hdf5 {

SharedFile::SharedFile(const std::filesystem::path& target, const Format& format,
                       const Values& attributes)
    : target_(target) {
  together([&] {
    if (!world::is_first()) return;
    path_ = partial_.emplace(target).path();
    File file(path_, File::Mode::create, target_);
    file.set(
        "/",
        {{"format", format.name}, {"version", format.version}, {"sonde_version", sonde_version()}},
        format.strings);
    file.set("/", attributes, format.strings);
    file.close();
  });
  path_ = world::from_rank(0, path_);
}

void SharedFile::edit(const std::function<void(const File&)>& change) const {
  together([&] {
    if (!partial_) return;
    File file(path_, File::Mode::change, target_);
    change(file);
    file.close();
    partial_->reserve();
  });
}

void SharedFile::create(const std::string& dataset, const Shape& shape, const Values& attributes,
                        Type type) const {
  together([&] {  // first, since a write that fails inside the library ruins the whole file
    constexpr std::uint64_t for_metadata = 1U << 16U;
    const std::uint64_t element = type == Type::float64 ? 8 : 4;
    if (partial_)
      partial_->reserve(std::accumulate(shape.begin(), shape.end(), element, std::multiplies()) +
                        for_metadata);
  });
  edit([&](const File& file) {
    file.create(dataset, shape, type);
    file.set(dataset, attributes);
  });
}

void SharedFile::write(const std::string& dataset, const Block& block, Type type,
                       const void* memory) const {
  const auto write_in = [&](File::Mode mode) {
    File file(path_, mode, target_);
    file.write(dataset, block, type, memory);
    file.close();
  };
  // Open MPI overflows a buffer on a long name, and ROMIO takes a colon for a file system's prefix.
  const bool suits_mpi =
      path_.native().size() < 200 && path_.native().find(':') == std::string::npos;
  if (is_parallel() && world::size() > 1 && suits_mpi) return write_in(File::Mode::change_together);
  for (int turn = 0; turn < world::size(); ++turn) {
    together([&] {
      if (turn == world::rank() && std::ranges::count(block.count, 0) == 0) {
        write_in(File::Mode::change);
      }
    });
  }
}

std::vector<std::filesystem::path> SharedFile::earlier_files() const {
  std::vector<std::filesystem::path> files = partial_->others();
  files.insert(files.begin(), target_);
  return files;
}

void SharedFile::publish() const {
  together([&] {
    if (partial_) partial_->publish();
  });
}

}  // namespace miniapp::hdf5
