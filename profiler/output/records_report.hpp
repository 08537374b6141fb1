#pragma once

#include "model/records.hpp"
#include "output/writers.hpp"

namespace sonde::output {

/// Some metrics of a table file as a tree, whatever they mean. With several ranks each has its
/// least, mean and most.
std::string records_report(const model::Records& table, std::span<const std::size_t> metrics,
                           const Layout& layout);

/// A table for each channel beside the tree, such as a loop's figures over time.
std::string channels_report(const model::Records& table, const Layout& layout);

}  // namespace sonde::output
