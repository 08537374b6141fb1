// What the readers of table files share: gathering records, in any order, into one table.
#pragma once

#include <optional>
#include <tuple>
#include <utility>

#include "input/limits.hpp"
#include "model/records.hpp"

namespace sonde::input {

/// One record of a file.
struct Reading {
  std::size_t node = 0;
  std::optional<double> rank;
  std::string activity;  ///< Caliper's kind of GPU work, if the record is of any
  std::string kernel;
  std::vector<std::pair<std::size_t, double>> values;  ///< by metric
};

/// It throws BadFile with no place, which the reader adds.
class Builder {
 public:
  /// For a file that does not say what a row is, its name and its parent's decide.
  std::size_t node(std::size_t parent, const std::string& name);
  std::size_t node(std::size_t parent, const std::string& name, model::RowKind kind,
                   bool is_kernel = false);

  /// Nothing for one that says nothing about the program.
  std::optional<std::size_t> metric(const model::Records::Metric& metric);

  /// Takes in a text or a number of a record that is not its path, by the name of its column.
  void note(const std::string& column, const std::string& text, Reading& reading);
  void note(const model::Records::Metric& column, double value, Reading& reading);

  /// Records of one path and rank are added up.
  void add(const Reading& reading);

  /// In a file of Sonde's, this checks the version and undoes the escapes.
  model::Records finish(const model::Metadata& metadata);

 private:
  model::Records table_;
  std::vector<std::size_t> depths_{0};
  std::map<std::tuple<std::size_t, model::RowKind, bool, std::string>, std::size_t> nodes_;
  std::map<std::string, std::size_t> metrics_;
  std::map<std::pair<int, std::size_t>, std::size_t> records_;
};

}  // namespace sonde::input
