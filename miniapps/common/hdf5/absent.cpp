// A build without HDF5. No File can be made, so its other members are never reached.
#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/file.hpp"

namespace miniapp::hdf5 {

void prepare_library() {}

void require_library(const std::string& option) {
  throw MissingResource(option + ": this build has no HDF5 (setup-env.sh says why)");
}

bool is_parallel() { return false; }

File::File(const std::filesystem::path& path, Mode mode, const std::string& /*shown_as*/)
    : mode_(mode) {
  require_library(path.string());
}

// NOLINTBEGIN(misc-unused-parameters, readability-named-parameter)
File::~File() = default;
void File::close() {}
bool File::has(const std::string&) const { return false; }
std::vector<std::string> File::members(const std::string&) const { return {}; }
std::optional<Value> File::attribute(const std::string&, const std::string&) const { return {}; }
std::vector<std::string> File::attribute_keys(const std::string&) const { return {}; }
std::vector<double> File::numbers(const std::string&, const std::string&) const { return {}; }
Shape File::shape(const std::string&) const { return {}; }
void File::read(const std::string&, const Block&, Type, void*) const {}
void File::set(const std::string&, const Values&, Strings) const {}
void File::create(const std::string&, const Shape&, Type) const {}
void File::write(const std::string&, const Block&, Type, const void*) const {}
void File::copy(const File&, const std::string&) const {}
// NOLINTEND(misc-unused-parameters, readability-named-parameter)

}  // namespace miniapp::hdf5
