// The actions of calls.inc for MPI-IO. A write counts the bytes that it was given, and a read the
// bytes that it got, in the call that completes it.
#pragma once

#include "sources/mpi/messages.hpp"

namespace sonde::mpi {

constexpr auto write_file = [](Row row, MPI_File, const void*, MPI_Count items, MPI_Datatype type,
                               auto...) { count(row, "written", bytes_of(items, type)); };

constexpr auto write_file_at = [](Row row, MPI_File file, MPI_Offset, auto... rest) {
  write_file(row, file, rest...);
};

constexpr auto read_file = [](Row row, auto... arguments) {
  count(row, "read", bytes_in(*last_of(arguments...)));
};

constexpr auto post_read = [](Row, auto... arguments) {
  Transfer transfer = Transfer::without_peer("read", 0);
  transfer.is_active = true;
  remember(*last_of(arguments...), transfer);
};

}  // namespace sonde::mpi
