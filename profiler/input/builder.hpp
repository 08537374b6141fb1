// What the readers of table files share: gathering records, in any order, into one table.
#pragma once

#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "input/limits.hpp"
#include "input/metric_names.hpp"
#include "input/table.hpp"

namespace sonde::input {

/// One record of a file.
struct Reading {
  std::size_t node = 0;                 ///< its regions
  std::size_t call_path = 0;            ///< the functions of a sample, as a node of their own tree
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
  std::size_t node(std::size_t parent, const std::string& name);
  std::size_t node(std::size_t parent, const std::string& name, model::RowKind kind,
                   bool is_kernel = false);
  /// The path of `inner`, continued below `outer`.
  std::size_t graft(std::size_t outer, std::size_t inner);

  /// Declares a column of numbers, so that metrics keep the file's order.
  void declare(const model::Records::Metric& column);

  /// Whether note() makes use of a text in this column.
  static bool is_understood(std::string_view column);

  /// Takes in a text or a number of a record that is not its path, by the name of its column.
  void note(const std::string& column, const std::string& text, Reading& reading);
  void note(const model::Records::Metric& column, double value, Reading& reading);
  /// A note will name the column.
  void pass_over(const std::string& column) { passed_over_.insert(column); }
  void remark(std::string sentence) { notes_.push_back(std::move(sentence)); }

  /// Records of one path and rank are combined.
  void add(Reading reading);

  /// In a file of Sonde's, this checks the version and undoes the escapes.
  Table finish(const model::Metadata& metadata);

 private:
  /// Nothing for a number that says nothing about the program.
  std::optional<std::size_t> metric(const model::Records::Metric& column);
  void drop_repeated_values(Reading& reading);
  void add_to_channel(const Reading& reading);
  void combine(std::size_t record, const Reading& reading);
  void keep_bare_records();
  void remark_on_losses();

  model::Records table_;
  std::vector<std::size_t> depths_{0};
  std::map<std::tuple<std::size_t, model::RowKind, bool, std::string>, std::size_t> nodes_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> grafts_;
  std::map<std::pair<std::string, std::string>, std::optional<std::size_t>> metrics_;
  std::vector<Combine> combines_;     ///< by metric
  std::optional<std::size_t> count_;  ///< the metric that weighs means
  std::map<std::pair<int, std::size_t>, std::size_t> records_;
  std::map<std::pair<int, std::size_t>, double> bare_records_;  ///< how many had no value
  std::map<std::size_t, double> orders_;                        ///< by node
  std::set<std::pair<std::size_t, std::size_t>> conflicts_;     ///< records and their metrics
  std::size_t readings_ = 0;
  bool has_combined_ = false;  ///< two values of one metric
  std::set<std::string> passed_over_;
  std::vector<std::string> notes_;
};

}  // namespace sonde::input
