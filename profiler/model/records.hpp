// What a table file holds, whoever wrote it: one tree for all ranks, and figures for its paths.
#pragma once

#include "model/profile.hpp"

namespace sonde::model {

struct Records {
  struct Node {
    std::size_t parent = 0;
    std::string name;
    RowKind kind = RowKind::region;
    bool is_kernel = false;  ///< it stands under the row that launched it

    bool operator==(const Node&) const = default;
  };

  struct Metric {
    std::string title;
    std::string attribute;  ///< Caliper's name for it, if that is not the title
    std::string unit;

    bool operator==(const Metric&) const = default;
  };

  struct Record {
    std::size_t node = 0;
    int rank = 0;
    std::map<std::size_t, double> values;  ///< by metric; all are finite

    bool operator==(const Record&) const = default;
  };

  /// Figures beside the tree, such as Spot's `timeseries`: a loop's iterations, block by block.
  struct Channel {
    struct Record {
      std::string loop;
      std::optional<double> block;           ///< its first iteration
      std::map<std::size_t, double> values;  ///< by metric of the channel

      bool operator==(const Record&) const = default;
    };

    std::vector<Metric> metrics;
    std::vector<Record> records;

    bool operator==(const Channel&) const = default;
  };

  std::vector<Node> nodes{1};  ///< the nameless root first; every other follows its parent
  std::vector<Metric> metrics;
  std::vector<Record> records;  ///< at most one for a path of a rank
  bool has_ranks = false;
  Metadata metadata;
  /// The root's records are of what lies outside all regions, as Caliper's are, and not of the
  /// whole run, as Sonde's are.
  bool root_is_outside = false;
  std::map<std::string, Channel> channels;  ///< by name

  bool operator==(const Records&) const = default;
};

}  // namespace sonde::model
