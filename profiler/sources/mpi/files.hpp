// The actions of calls.inc for MPI-IO. A write counts the bytes that it was given, and a read those
// that it got, in the call that completes it.
#pragma once

#include "sources/mpi/messages.hpp"

namespace sonde::mpi {

constexpr auto write_file = [](Row row, MPI_File, const void*, MPI_Count items, MPI_Datatype type,
                               auto...) { count(row, Use::written, bytes_of(items, type)); };

constexpr auto write_file_at = [](Row row, MPI_File file, MPI_Offset, auto... rest) {
  write_file(row, file, rest...);
};

/// The last argument is a status.
constexpr auto read_file = [](Row row, auto real, auto... given) {
  std::tuple arguments(given...);
  MPI_Status own{};
  MPI_Status*& status = std::get<sizeof...(given) - 1>(arguments);
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = std::apply(real, arguments);
  if (result == MPI_SUCCESS) count(row, Use::read, bytes_in(*status));
  return result;
};

constexpr auto post_read = [](Row, auto... arguments) {
  Transfer transfer = Transfer::without_peer(Use::read, 0);
  transfer.is_active = true;
  remember(*last_of(arguments...), transfer);
};

}  // namespace sonde::mpi
