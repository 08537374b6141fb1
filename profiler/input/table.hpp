// A table file as it was read, and the steps that put it in order.
#pragma once

#include "model/records.hpp"

namespace sonde::input {

struct Table : model::Records {
  bool is_sondes = false;          ///< Sonde wrote it
  std::vector<std::string> notes;  ///< sentences on what the reader passed over or had to assume
};

/// Drops the nodes that lead to no record. Siblings with an entry in `orders` are sorted by it.
void arrange_nodes(const std::map<std::size_t, double>& orders, Table& table);

/// Drops the metrics that have no value in the tree. Sonde's files keep their empty columns.
void drop_empty_metrics(Table& table);

/// In Sonde's json and json-split a kernel is a step of the path like any other.
void find_kernels(Table& table);

/// See Records::root_is_outside. A table that Sonde converted from Caliper's is like Caliper's.
bool is_root_outside(const Table& table);

/// Whether a name is that of a function of CUDA's runtime or driver.
bool is_cuda_call(std::string_view name);
bool is_mpi_call(std::string_view name);

}  // namespace sonde::input
