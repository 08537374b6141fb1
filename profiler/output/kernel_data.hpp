// kernel-report as data. See docs/formats.md.
#pragma once

#include "analysis/kernels.hpp"

namespace sonde::output {

std::string kernels_as_json(const analysis::KernelTable& table, const model::Summary& summary);

/// `with_sites` adds a line for each call site of each kernel.
std::string kernels_as_csv(const analysis::KernelTable& table, const model::Summary& summary,
                           bool with_sites);

}  // namespace sonde::output
