// HDF5 files, in plain values. A file that is missing or cannot be written throws MissingResource;
// one with the wrong content throws BadInput. Each message names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "miniapps/common/value.hpp"

namespace miniapp::hdf5 {

enum class Type { float32, float64, int32 };

template <class T>
constexpr Type type_of = std::is_same_v<T, float>    ? Type::float32
                         : std::is_same_v<T, double> ? Type::float64
                                                     : Type::int32;

/// h5py gives variable-length strings as text, and fixed ones as bytes. But the former lie in a
/// heap without a checksum, where one damaged byte can make the library loop for ever.
enum class Strings { variable, fixed };

using Shape = std::vector<std::uint64_t>;

/// A block of a dataset, and where it lies in an array in memory. Both are in row-major order.
struct Block {
  Shape count;
  Shape start_in_file;
  Shape start_in_memory;
  Shape memory;
};

inline Block whole(const Shape& shape) {
  return {shape, Shape(shape.size()), Shape(shape.size()), shape};
}

/// Without an axis along which there is one element, in the file and in memory.
inline Shape squeezed(Shape shape, int axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

inline Block squeezed(const Block& block, int axis) {
  return {squeezed(block.count, axis), squeezed(block.start_in_file, axis),
          squeezed(block.start_in_memory, axis), squeezed(block.memory, axis)};
}

/// To be called before MPI is started.
void prepare_library();

/// Throws MissingResource if this build has no HDF5. `option` is the one that needs it.
void require_library(const std::string& option);

/// Whether ranks can write to one file at the same time.
bool is_parallel();

class File {
 public:
  enum class Mode {
    read,
    create,
    change,
    change_together  ///< all ranks open, write and close in step; needs is_parallel()
  };

  /// `shown_as` is the name for messages, if that is not `path`.
  File(const std::filesystem::path& path, Mode mode, const std::string& shown_as = "");
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();  // NOLINT(performance-trivially-destructible): it is so only in a build without HDF5

  /// A file that was changed must be closed, so that a failure shows.
  void close();

  /// `name` is a path such as "/snapshots/000100", or "/" for the file itself.
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> members(const std::string& group) const;
  [[nodiscard]] std::optional<Value> attribute(const std::string& name,
                                               const std::string& key) const;
  [[nodiscard]] std::vector<std::string> attribute_keys(const std::string& name) const;
  /// All values of an attribute that is there; none if they are not numbers.
  [[nodiscard]] std::vector<double> numbers(const std::string& name, const std::string& key) const;
  [[nodiscard]] Shape shape(const std::string& dataset) const;
  void read(const std::string& dataset, const Block& block, Type type, void* memory) const;

  void set(const std::string& name, const Values& attributes,
           Strings strings = Strings::variable) const;
  /// Sets its space in the file aside, and makes the groups above it.
  void create(const std::string& dataset, const Shape& shape, Type type) const;
  void write(const std::string& dataset, const Block& block, Type type, const void* memory) const;
  void copy(const File& source, const std::string& dataset) const;

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  template <class Result>
  Result check(Result result, const std::string& what) const;

  std::string name_;
  Mode mode_;
  std::int64_t id_ = -1;
};

}  // namespace miniapp::hdf5
