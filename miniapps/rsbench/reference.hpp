#pragma once

#include "miniapps/lookup/reference.hpp"
#include "miniapps/rsbench/dataset.hpp"

namespace rsbench {

/// The formulas as they are usually written, with std::complex. `data` must outlive it.
Reference reference_for(const Dataset& data);

}  // namespace rsbench
