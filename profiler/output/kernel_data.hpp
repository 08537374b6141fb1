// kernel-report as data. See docs/formats.md.
#pragma once

#include "analysis/kernels.hpp"
#include "output/options.hpp"

namespace sonde::output {

std::string kernels_as_json(const analysis::KernelTable& table, const model::Summary& summary,
                            const Options& options);

std::string kernels_as_csv(const analysis::KernelTable& table, const model::Summary& summary,
                           const Options& options);

}  // namespace sonde::output
