// Checking that a file is what it is taken for. All of these throw BadInput, naming the file.
#pragma once

#include "miniapps/common/hdf5/file.hpp"

namespace miniapp::hdf5 {

/// The root attributes `format` and `version`. See docs/formats.md.
struct Format {
  std::string name;
  std::uint64_t version;  ///< the one that is written; all up to it are read
  Strings strings = Strings::fixed;
};

void require_format(const File& file, const Format& format);

/// The root attributes must have these values, and be none of `optional` that `expected` lacks.
void require_attributes(const File& file, const Values& expected,
                        const std::vector<std::string>& optional = {});

void require_shape(const File& file, const std::string& dataset, const Shape& expected);

/// An attribute that must be there, as a whole number.
std::uint64_t count_in(const File& file, const std::string& name, const std::string& key);

/// For messages.
std::string to_text(const Value& value);
std::string to_text(const Shape& shape);

}  // namespace miniapp::hdf5
