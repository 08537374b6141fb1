// The data set of -b write and -b read. See docs/formats.md. Every rank makes every call.
#pragma once

#include <string>

#include "miniapps/xsbench/dataset.hpp"

namespace xsbench {

/// The points and the materials. The index is not stored: building it is quicker than reading it.
void write_data(const std::string& path, const Dataset& data);

/// Into an allocated data set. Throws if the file is of other sizes or is damaged.
void read_data(const std::string& path, const Dataset& data);

}  // namespace xsbench
