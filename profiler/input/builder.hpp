// What the readers of table files share: gathering records, in any order, into one table.
#pragma once

#include <optional>
#include <set>
#include <utility>

#include "input/limits.hpp"
#include "input/metric_names.hpp"
#include "input/table.hpp"
#include "model/names.hpp"

namespace sonde::input {

using model::PathId;

/// One record of a file.
struct Reading {
  PathId path = 0;                      ///< its regions
  PathId call_path = 0;                 ///< the functions of a sample, as a path of their own
  std::optional<std::string> function;  ///< the innermost function of a sample
  std::optional<std::string> kernel;
  std::optional<double> rank;
  std::optional<double> order;
  std::optional<double> block;
  std::string channel;
  bool is_of_timeseries = false;  ///< of one snapshot of Caliper's timeseries service
  bool ends_no_region = false;    ///< it is the end of an iteration, say
  std::vector<std::pair<std::size_t, double>> values;  ///< by metric
};

/// The attribute that holds the functions of a sample.
constexpr std::string_view call_path_attribute = "source.function#callpath.address";

/// It throws BadFile with no place, which the reader adds.
class Builder {
 public:
  /// For a file that does not say what a row is, its name decides.
  PathId path(PathId parent, const std::string& name) {
    return path(parent, model::frame_named(name));
  }
  PathId path(PathId parent, const model::Frame& frame);
  /// The path `inner`, continued below `outer`.
  PathId graft(PathId outer, PathId inner);

  /// Declares a column of numbers, so that metrics keep the file's order.
  void declare(const model::TableFile::Heading& column);

  /// Whether note() makes use of a text in this column.
  static bool is_understood(std::string_view column);

  /// Takes in a text or a number of a record that is not its path, by the name of its column.
  void note(const std::string& column, const std::string& text, Reading& reading);
  void note(const model::TableFile::Heading& column, double value, Reading& reading);
  /// A note will name the column.
  void pass_over(const std::string& column) { passed_over_.insert(column); }
  void remark(std::string sentence) { notes_.push_back(std::move(sentence)); }

  /// Records of one path and rank are combined.
  void add(Reading reading);

  /// In a file of Sonde's, this checks the version and undoes the escapes.
  Table finish(const model::Metadata& metadata, int newest_version = model::names::table_version);

 private:
  /// Nothing for a number that says nothing about the program.
  std::optional<std::size_t> metric(const model::TableFile::Heading& column);
  void drop_repeated_values(Reading& reading);
  void add_to_channel(const Reading& reading);
  void combine(std::size_t record, const Reading& reading);
  void keep_bare_records();
  void remark_on_losses();

  model::TableFile table_;
  std::vector<std::uint32_t> depths_{0};
  std::map<std::pair<PathId, PathId>, PathId> grafts_;
  std::map<std::pair<std::string, std::string>, std::optional<std::size_t>> metrics_;
  std::vector<Reduction> combines_;   ///< by metric
  std::optional<std::size_t> count_;  ///< the metric that weighs means
  std::map<std::pair<int, PathId>, std::size_t> records_;
  std::map<std::pair<int, PathId>, double> bare_records_;  ///< how many had no value
  std::map<PathId, double> orders_;
  std::set<std::pair<std::size_t, std::size_t>> conflicts_;  ///< records and their metrics
  std::size_t readings_ = 0;
  bool has_combined_ = false;  ///< two values of one metric
  std::set<std::string> passed_over_;
  std::vector<std::string> notes_;
};

}  // namespace sonde::input
