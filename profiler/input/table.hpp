// A table file as it was read, and the steps that put it in order.
#pragma once

#include "model/table_file.hpp"

namespace sonde::input {

struct Table : model::TableFile {
  bool is_sondes = false;          ///< Sonde wrote it
  std::vector<std::string> notes;  ///< sentences on what the reader passed over or had to assume
};

/// Drops the paths that lead to no record. Siblings with an entry in `orders` are sorted by it.
void arrange_paths(const std::map<model::PathId, double>& orders, Table& table);

void unescape_names(Table& table);

/// Drops the metrics that have no value in the tree. Sonde's files keep their empty columns.
void drop_empty_metrics(Table& table);

/// In Sonde's json and json-split a kernel or a sampled function is a step like any other.
void find_leaves(Table& table);

/// See TableFile::root_is_outside. A table that Sonde converted from Caliper's is like Caliper's.
bool is_root_outside(const Table& table);

}  // namespace sonde::input
