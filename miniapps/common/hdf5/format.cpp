#include "miniapps/common/hdf5/format.hpp"

#include <fmt/format.h>

#include "miniapps/common/errors.hpp"
#include "support/text.hpp"

namespace miniapp::hdf5 {

void require_format(const File& file, const Format& format) {
  const std::optional<Value> name = file.attribute("/", "format");
  if (name != Value(format.name)) {
    throw BadInput(fmt::format("'{}' is not a {} file{}", file.name(), format.name,
                               name ? ", but a " + to_text(*name) + " file" : ""));
  }
  const std::uint64_t version = count_in(file, "/", "version");
  if (version < 1 || version > format.version) {
    throw BadInput(fmt::format("'{}' is {} version {}, and this Sonde reads up to version {}",
                               file.name(), format.name, version, format.version));
  }
}

void require_attributes(const File& file, const Values& expected,
                        const std::vector<std::string>& optional) {
  std::vector<std::string> differences;
  for (const auto& [key, value] : expected) {
    const std::optional<Value> found = file.attribute("/", key);
    if (found == value) continue;
    differences.push_back(fmt::format("{} is {} in the file and {} in this run", key,
                                      found ? to_text(*found) : "missing", to_text(value)));
  }
  for (const std::string& key : optional) {
    if (const auto found = file.attribute("/", key); found && !expected.contains(key)) {
      differences.push_back(
          fmt::format("{} is {} in the file and not set in this run", key, to_text(*found)));
    }
  }
  if (differences.empty()) return;
  throw BadInput(
      fmt::format("'{}' is of another problem: {}", file.name(), fmt::join(differences, "; ")));
}

void require_shape(const File& file, const std::string& dataset, const Shape& expected) {
  const Shape found = file.shape(dataset);
  if (found == expected) return;
  throw BadInput(fmt::format("{} in '{}' has the shape {}, not {}", dataset, file.name(),
                             to_text(found), to_text(expected)));
}

std::uint64_t count_in(const File& file, const std::string& name, const std::string& key) {
  const std::optional<Value> found = file.attribute(name, key);
  if (found && std::holds_alternative<std::uint64_t>(*found)) {
    return std::get<std::uint64_t>(*found);
  }
  throw BadInput(
      fmt::format("{} in '{}' needs a whole number as its attribute '{}'", name, file.name(), key));
}

std::string to_text(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text != nullptr) return sonde::support::printable(*text);
  return std::visit([](const auto& held) { return fmt::to_string(held); }, value);
}

std::string to_text(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

}  // namespace miniapp::hdf5
