#pragma once

#include "miniapps/lookup/reference.hpp"
#include "miniapps/xsbench/dataset.hpp"

namespace xsbench {

/// With its own search and its own form of the interpolation. `data` must outlive it.
Reference reference_for(const Dataset& data);

}  // namespace xsbench
