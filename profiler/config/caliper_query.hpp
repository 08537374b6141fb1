// The plain selections of Caliper's query language, such as `select max(sum#cells) as Cells`.
#pragma once

#include "model/metric.hpp"

namespace sonde::config {

/// The columns of a query of one rank, or of one `across_ranks`. A `group by` is passed over, since
/// rows are always paths. Throws Unsupported for anything else.
std::vector<model::Selection> selections_in(std::string_view query, bool across_ranks);

}  // namespace sonde::config
