// What a table file holds, whoever wrote it: one tree for all ranks, and records of its paths.
#pragma once

#include "model/profile.hpp"

namespace sonde::model {

struct TableFile {
  /// A metric as a file describes it.
  struct Heading {
    std::string title;
    std::string attribute;  ///< Caliper's name for it, if that is not the title
    std::string unit;

    bool operator==(const Heading&) const = default;
  };

  struct Metric : Heading {
    Column<double> values{};  ///< by record; all are finite
  };

  struct Record {
    PathId path = root_path;
    int rank = 0;
  };

  /// Figures beside the tree, such as Spot's `timeseries`: a loop's iterations, block by block.
  struct Channel {
    struct Record {
      std::string loop;
      std::optional<double> block;           ///< its first iteration
      std::map<std::size_t, double> values;  ///< by heading
    };

    std::vector<Heading> headings;
    std::vector<Record> records;
  };

  CallTree tree;  ///< of rows, with kernels and sampled functions directly below them
  std::vector<Metric> metrics;
  std::vector<Record> records;  ///< at most one for a path of a rank
  bool has_ranks = false;
  bool has_node_order = true;  ///< a .cali file numbers its paths in the order visited
  Metadata metadata;
  /// The root's records are of what lies outside all regions, as Caliper's are, and not of the
  /// whole run, as Sonde's are.
  bool root_is_outside = false;
  std::map<std::string, Channel> channels;  ///< by name
};

}  // namespace sonde::model
