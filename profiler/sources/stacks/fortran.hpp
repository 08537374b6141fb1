// From the symbols of Fortran, and of MPI's bindings for it, to the names in the source.
#pragma once

#include <fmt/format.h>

#include "sources/stacks/origin.hpp"
#include "support/text.hpp"

namespace sonde::stacks {

/// The name in C of one of MPI's Fortran entry points, such as `pmpi_comm_dup_`, `MPI_COMM_DUP`,
/// `mpi_send_f08ts_` or `ompi_send_f`, or of the `internal_Send` that MPICH jumps to. Any other
/// name stays.
inline std::string with_mpi_name_of_c(std::string name) {
  constexpr std::string_view of_mpich = "internal_";
  if (name.starts_with(of_mpich) && name[of_mpich.size()] >= 'A' && name[of_mpich.size()] <= 'Z')
    return name.replace(0, of_mpich.size(), "MPI_");
  const std::string lower = support::lower_case(name);
  if (!starts_with_any(lower, {"mpi_", "pmpi_"}) &&
      !(lower.starts_with("ompi_") && lower.ends_with("_f")))
    return name;
  std::string_view call = std::string_view(lower).substr(lower.find('_') + 1);
  call = call.substr(0, std::min(call.find("_f08"), call.find_last_not_of('_') + 1));
  if (call.ends_with("_f")) call.remove_suffix(2);
  if (call.empty() || call[0] < 'a' || call[0] > 'z') return name;
  return fmt::format("MPI_{}{}", static_cast<char>(call[0] - 'a' + 'A'), call.substr(1));
}

/// gfortran's symbols for a main program and for an internal procedure are `MAIN__` and `step.3`.
inline bool is_made_up(std::string_view symbol, std::string_view name_in_source) {
  const std::size_t point = symbol.find('.');
  return !name_in_source.empty() &&
         (symbol == "MAIN__" ||
          (point != symbol.npos && symbol.substr(0, point) == name_in_source));
}

}  // namespace sonde::stacks
