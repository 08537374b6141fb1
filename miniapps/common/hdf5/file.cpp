#include "miniapps/common/hdf5/file.hpp"

#include <fmt/core.h>
#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "miniapps/common/errors.hpp"

namespace miniapp::hdf5 {
namespace {

/// Owns anything of HDF5's that has an identifier.
class Handle {
 public:
  Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// The cause of the last failure: the system's words if there are any, or else the library's.
std::string cause() {
  std::string text;
  const H5E_walk2_t keep_deepest = [](unsigned, const H5E_error2_t* error, void* kept) {
    auto& deepest = *static_cast<std::string*>(kept);
    if (!deepest.starts_with("required filter")) deepest = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep_deepest, &text);
  if (text.starts_with("truncated file")) return "it is truncated";
  if (text.starts_with("file signature not found")) return "it is not an HDF5 file";
  if (text.starts_with("bad version") || text.starts_with("wrong version")) {
    return text + "; it may be from a later HDF5 than this " H5_VERS_INFO;
  }
  const std::size_t number = text.find("errno = ");
  return number == text.npos ? text : std::strerror(std::atoi(text.c_str() + number + 8));
}

hid_t native(Type type) {
  return type == Type::float32   ? H5T_NATIVE_FLOAT
         : type == Type::float64 ? H5T_NATIVE_DOUBLE
                                 : H5T_NATIVE_INT32;
}

std::vector<hsize_t> sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

Handle space_of(const Shape& shape) {
  return H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr);
}

Handle select(Handle space, const Shape& start, const Shape& count) {
  if (std::ranges::count(count, 0) > 0) {
    H5Sselect_none(space);
  } else {
    H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes(start).data(), nullptr, sizes(count).data(),
                        nullptr);
  }
  return space;
}

Handle making_groups() {
  Handle list = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(list, 1);
  return list;
}

Handle text_type(std::size_t size) {
  Handle type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, size);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

herr_t read_text(hid_t attribute, hid_t type, std::string& text) {
  if (H5Tis_variable_str(type) <= 0) {
    text.assign(H5Tget_size(type) + 1, '\0');
    const herr_t result = H5Aread(attribute, type, text.data());
    text.resize(text.find('\0'));
    text.resize(text.find_last_not_of(' ') + 1);  // Fortran pads with spaces
    return result;
  }
  char* characters = nullptr;
  const herr_t result = H5Aread(attribute, type, static_cast<void*>(&characters));
  text = characters != nullptr ? characters : "";
  H5free_memory(characters);
  return result;
}

}  // namespace

void prepare_library() {
  // Its clean-up crashes on a file that could not be closed, as on a full disk. It would run at
  // exit, or in MPI_Finalize if the library were opened after MPI.
  H5dont_atexit();
  H5open();
}

void require_library(const std::string& /*option*/) {}

bool is_parallel() {
#ifdef H5_HAVE_PARALLEL
  return true;
#else
  return false;
#endif
}

template <class Result>
Result File::check(Result result, const std::string& what) const {
  if (result >= 0) return result;
  const std::string place =
      fmt::format("{}'{}': {}", what.empty() ? "" : what + " in ", name_, cause());
  if (mode_ == Mode::read) throw BadInput("cannot read " + place);
  throw MissingResource("cannot write " + place);
}

File::File(const std::filesystem::path& path, Mode mode, const std::string& shown_as)
    : name_(shown_as.empty() ? path.string() : shown_as), mode_(mode) {
  prepare_library();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  if (mode == Mode::read && ::access(path.c_str(), R_OK) != 0) {
    throw MissingResource(fmt::format("cannot read '{}': {}", name_, std::strerror(errno)));
  }
  if (mode == Mode::read && !std::filesystem::is_regular_file(path)) {
    throw BadInput(fmt::format("cannot read '{}': it is not a regular file", name_));
  }
  const Handle access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERSION_GE(1, 10, 7))
  H5Pset_file_locking(access, false, true);  // Sonde changes only files that it has just made
#endif
  // From the format of 1.8 on, the metadata has checksums.
  if (mode != Mode::read) H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
#ifdef H5_HAVE_PARALLEL
  if (mode == Mode::change_together) H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
#endif
  const unsigned flags = mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR;
  id_ = check(mode == Mode::create ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                   : H5Fopen(path.c_str(), flags, access),
              "");
}

File::~File() {
  // After an error on this rank alone, closing together would wait for the others for ever.
  if (id_ >= 0 && mode_ != Mode::change_together) H5Fclose(id_);
}

void File::close() { check(H5Fclose(std::exchange(id_, -1)), ""); }

bool File::has(const std::string& name) const {
  return H5Lexists(id_, name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> File::members(const std::string& group) const {
  std::vector<std::string> names;
  const H5L_iterate_t add = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate_by_name(id_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names,
                           H5P_DEFAULT),
        group);
  return names;
}

std::optional<Value> File::attribute(const std::string& name, const std::string& key) const {
  if (check(H5Aexists_by_name(id_, name.c_str(), key.c_str(), H5P_DEFAULT), name) == 0) return {};
  const std::string what = fmt::format("the attribute '{}'", key);
  const Handle attribute =
      check(H5Aopen_by_name(id_, name.c_str(), key.c_str(), H5P_DEFAULT, H5P_DEFAULT), what);
  const Handle type = check(H5Aget_type(attribute), what);
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw BadInput(fmt::format("{} in '{}' must be a single value", what, name_));
  if (H5Tget_class(type) == H5T_STRING) {
    std::string text;
    check(read_text(attribute, type, text), what);
    return text;
  }
  double real = 0;
  check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &real), what);
  if (H5Tget_class(type) != H5T_INTEGER || real < 0) return real;
  std::uint64_t integer = 0;
  check(H5Aread(attribute, H5T_NATIVE_UINT64, &integer), what);
  return integer;
}

std::vector<std::string> File::attribute_keys(const std::string& name) const {
  std::vector<std::string> keys;
  const H5A_operator2_t add = [](hid_t, const char* key, const H5A_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(key);
    return 0;
  };
  check(H5Aiterate_by_name(id_, name.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &keys,
                           H5P_DEFAULT),
        name);
  return keys;
}

std::vector<double> File::numbers(const std::string& name, const std::string& key) const {
  const std::string what = fmt::format("the attribute '{}'", key);
  const Handle attribute =
      check(H5Aopen_by_name(id_, name.c_str(), key.c_str(), H5P_DEFAULT, H5P_DEFAULT), what);
  const H5T_class_t kind = H5Tget_class(Handle(H5Aget_type(attribute)));
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) return {};
  std::vector<double> values(
      check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))), what));
  if (!values.empty()) check(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()), what);
  return values;
}

Shape File::shape(const std::string& dataset) const {
  if (!has(dataset)) throw BadInput(fmt::format("'{}' has no dataset {}", name_, dataset));
  const Handle set = check(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT), dataset);
  const Handle space = check(H5Dget_space(set), dataset);
  std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space), dataset));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  return {extents.begin(), extents.end()};
}

void File::read(const std::string& dataset, const Block& block, Type type, void* memory) const {
  const Handle set = check(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT), dataset);
  const Handle to = select(space_of(block.memory), block.start_in_memory, block.count);
  const Handle from = select(H5Dget_space(set), block.start_in_file, block.count);
  check(H5Dread(set, native(type), to, from, H5P_DEFAULT, memory), dataset);
}

void File::set(const std::string& name, const Values& attributes, Strings strings) const {
  const Handle object = check(H5Oopen(id_, name.c_str(), H5P_DEFAULT), name);
  const Handle scalar = H5Screate(H5S_SCALAR);
  const auto put = [&](const std::string& key, hid_t type, const void* value) {
    const Handle attribute =
        check(H5Acreate2(object, key.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT), name);
    check(H5Awrite(attribute, type, value), name);
  };
  for (const auto& [key, value] : attributes) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      const char* characters = text->c_str();
      if (strings == Strings::fixed) {
        put(key, text_type(text->size() + 1), characters);
      } else {
        put(key, text_type(H5T_VARIABLE), static_cast<const void*>(&characters));
      }
    } else if (const auto* real = std::get_if<double>(&value)) {
      put(key, H5T_NATIVE_DOUBLE, real);
    } else {
      put(key, H5T_NATIVE_UINT64, &std::get<std::uint64_t>(value));
    }
  }
}

void File::create(const std::string& dataset, const Shape& shape, Type type) const {
  const Handle creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const Handle space = space_of(shape);
  const Handle links = making_groups();
  const Handle made = check(
      H5Dcreate2(id_, dataset.c_str(), native(type), space, links, creation, H5P_DEFAULT), dataset);
}

void File::write(const std::string& dataset, const Block& block, Type type,
                 const void* memory) const {
  const Handle transfer = H5Pcreate(H5P_DATASET_XFER);
#ifdef H5_HAVE_PARALLEL
  if (mode_ == Mode::change_together) H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
#endif
  const Handle set = check(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT), dataset);
  const Handle from = select(space_of(block.memory), block.start_in_memory, block.count);
  const Handle to = select(H5Dget_space(set), block.start_in_file, block.count);
  check(H5Dwrite(set, native(type), from, to, transfer, memory), dataset);
  // Small writes are held back, and closing the dataset would hide their failure.
  if (mode_ != Mode::change_together) check(H5Dflush(set), dataset);
}

void File::copy(const File& source, const std::string& dataset) const {
  const Handle links = making_groups();
  check(H5Ocopy(source.id_, dataset.c_str(), id_, dataset.c_str(), H5P_DEFAULT, links), dataset);
}

}  // namespace miniapp::hdf5
