// What the files for Hatchet hold: one tree for all ranks, and a record for each path of each rank.
#pragma once

#include "output/columns.hpp"

namespace sonde::output {

struct RankTable {
  /// `with_gpu` adds `time (gpu)`, and a node for each kernel under the call that launched it.
  RankTable(std::span<const model::Profile> profiles, const Layout& layout, bool with_gpu);

  struct Record {
    std::size_t entry;  ///< of `all`
    int rank;
    std::vector<std::optional<double>> values;  ///< one for each column
  };

  Sheet all;
  Columns columns;
  std::vector<Record> records;
};

}  // namespace sonde::output
