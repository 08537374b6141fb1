#pragma once

#include "output/writers.hpp"

namespace sonde::output {

/// Some metrics of a table file as a tree, whatever they mean. With several ranks each has its
/// least, mean and most.
std::string table_file_report(const model::TableFile& table, std::span<const std::size_t> metrics,
                              const Options& options);

/// A table for each channel beside the tree, such as a loop's figures over time.
std::string channels_report(const model::TableFile& table, const Options& options);

}  // namespace sonde::output
