// The actions of calls.inc for sends, receives and their requests.
#pragma once

#include "sources/mpi/requests.hpp"

namespace sonde::mpi {

inline Transfer outgoing(MPI_Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  return Transfer::with_peer("sent", to, tag, comm, bytes_of(count, type));
}

inline Transfer incoming(Row row, int from, int tag, MPI_Comm comm) {
  Transfer transfer = Transfer::with_peer("received", from, tag, comm);
  transfer.begin(row);
  return transfer;
}

constexpr auto send = [](Row row, const void*, auto count, MPI_Datatype type, int to, int tag,
                         MPI_Comm comm,
                         auto...) { outgoing(count, type, to, tag, comm).begin(row); };

constexpr auto receive = [](Row row, void*, MPI_Count, MPI_Datatype, int from, int tag,
                            MPI_Comm comm, MPI_Status* status) {
  const Transfer transfer = incoming(row, from, tag, comm);
  if (transfer.is_active) transfer.end_untraced(row, *status);
};

constexpr auto post_receive = [](Row row, void*, MPI_Count, MPI_Datatype, int from, int tag,
                                 MPI_Comm comm, MPI_Request* request) {
  remember(*request, incoming(row, from, tag, comm));
};

// Each of these takes the place of its namesake above while events are wanted.
namespace traced {

inline Transfer incoming(int from, int tag, MPI_Comm comm) {
  return Transfer::with_peer("received", from, tag, comm).identify(comm, join_of_receive(from));
}

template <Join join>
constexpr auto send = [](Row row, const void*, MPI_Count count, MPI_Datatype type, int to, int tag,
                         MPI_Comm comm, auto... request) {
  Transfer transfer = outgoing(count, type, to, tag, comm).identify(comm, join);
  if constexpr (sizeof...(request) == 0) {
    transfer.send(row);
  } else {
    transfer.post(row);
    await(row, *request..., transfer, comm);
  }
};

constexpr auto receive = [](Row row, void*, MPI_Count, MPI_Datatype, int from, int tag,
                            MPI_Comm comm, MPI_Status* status) {
  incoming(from, tag, comm).receive(row, *status);
};

constexpr auto post_receive = [](Row row, void*, MPI_Count, MPI_Datatype, int from, int tag,
                                 MPI_Comm comm, MPI_Request* request) {
  Transfer transfer = incoming(from, tag, comm);
  transfer.post(row);
  remember(*request, transfer);
};

}  // namespace traced

template <const auto& note_send, const auto& note_receive>
constexpr auto send_and_receive = [](Row row, const void* out, auto count, MPI_Datatype type,
                                     int to, int out_tag, void* in, auto room, MPI_Datatype in_type,
                                     int from, int in_tag, MPI_Comm comm, MPI_Status* status) {
  note_send(row, out, count, type, to, out_tag, comm);
  note_receive(row, in, room, in_type, from, in_tag, comm, status);
};

/// A receive that another call will end. `asked` is the source as the program gave it.
inline Transfer posted(Row row, int from, int tag, MPI_Comm comm, int asked) {
  if (!is_traced()) return incoming(row, from, tag, comm);
  Transfer transfer = Transfer::with_peer("received", from, tag, comm);
  transfer.identify(comm, join_of_receive(asked)).post(row);
  return transfer;
}

/// In a trace, the request stands for the receive alone.
constexpr auto post_exchange = [](Row row, const void* out, auto count, MPI_Datatype type, int to,
                                  int out_tag, void*, [[maybe_unused]] auto room,
                                  [[maybe_unused]] MPI_Datatype in_type, int from, int in_tag,
                                  MPI_Comm comm, MPI_Request* request) {
  if (is_traced()) {
    traced::send<Join::none>(row, out, count, type, to, out_tag, comm);
  } else {
    send(row, out, count, type, to, out_tag, comm);
  }
  Transfer transfer = posted(row, from, in_tag, comm, from);
#ifdef MPICH  // which leaves the status of such a request unset
  transfer.ignores_status = true;
  transfer.bytes = bytes_of(room, in_type);
  if (from != MPI_PROC_NULL)
    omit(row, "Receives of MPI_Isendrecv counted as full, since MPICH does not tell what arrived");
#endif
  remember(*request, transfer);
};

/// For the variant of an exchange that has one buffer for both directions.
template <const auto& note>
constexpr auto in_place =
    [](Row row, void* buffer, auto count, MPI_Datatype type, int to, int out_tag, auto... rest) {
      note(row, buffer, count, type, to, out_tag, buffer, count, type, rest...);
    };

constexpr auto match = [](Row row, int from, int, MPI_Comm comm, MPI_Message* message,
                          MPI_Status* status) {
  remember_match(*message, posted(row, status->MPI_SOURCE, status->MPI_TAG, comm, from));
};

constexpr auto try_to_match = [](Row row, int from, int tag, MPI_Comm comm, const int* is_found,
                                 auto... rest) {
  if (*is_found != 0) match(row, from, tag, comm, rest...);
};

constexpr auto receive_matched = [](Row row, auto real, void* buffer, auto count, MPI_Datatype type,
                                    MPI_Message* message, MPI_Status* given) {
  Transfer transfer = take_match(message != nullptr ? *message : MPI_MESSAGE_NULL);
  MPI_Status own;
  MPI_Status* status = given == MPI_STATUS_IGNORE ? &own : given;
  const int result = real(buffer, count, type, message, status);
  if (result == MPI_SUCCESS) quietly([&] { transfer.end(row, *status); });
  return result;
};

constexpr auto post_matched_receive = [](Row, auto real, void* buffer, auto count,
                                         MPI_Datatype type, MPI_Message* message,
                                         MPI_Request* request) {
  Transfer transfer = take_match(message != nullptr ? *message : MPI_MESSAGE_NULL);
  const int result = real(buffer, count, type, message, request);
  if (result == MPI_SUCCESS) quietly([&] { remember(*request, transfer); });
  return result;
};

template <Join join>
constexpr auto prepare_send = [](Row, const void*, auto count, MPI_Datatype type, int to, int tag,
                                 MPI_Comm comm, MPI_Request* request) {
  keep_request(*request, outgoing(count, type, to, tag, comm).identify(comm, join));
};

constexpr auto prepare_receive = [](Row, void*, MPI_Count, MPI_Datatype, int from, int tag,
                                    MPI_Comm comm, MPI_Request* request) {
  keep_request(*request, traced::incoming(from, tag, comm));
};

/// All of a request's partitions count as one message.
template <MetricId use>
constexpr auto prepare_partitions = [](Row, const void*, int partitions, MPI_Count count,
                                       MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                                       MPI_Info, MPI_Request* request) {
  Transfer transfer = Transfer::with_peer(use, rank, tag, comm, bytes_of(partitions * count, type));
  transfer.ignores_status = true;
  keep_request(*request, transfer.identify(comm, Join::none));
};

constexpr auto start = [](Row row, MPI_Request* request) { start_persistent(row, *request); };

constexpr auto start_all = [](Row row, int count, MPI_Request* requests) {
  for (int index = 0; index < count; ++index) start_persistent(row, requests[index]);
};

constexpr auto free_request = [](Row row, auto real, MPI_Request* request) {
  const Completion completion(row, 1, request);
  return real(request);
};

constexpr auto cancel = [](Row, auto real, MPI_Request* request) {
  has_cancelled.set(true);
  return real(request);
};

constexpr auto wait = [](Row row, auto real, MPI_Request* request, MPI_Status* status) {
  Completion completion(row, 1, request);
  const int result = real(request, status = completion.status(status));
  if (result == MPI_SUCCESS) completion.all_done(status);
  return result;
};

constexpr auto test = [](Row row, auto real, MPI_Request* request, int* is_done,
                         MPI_Status* status) {
  Completion completion(row, 1, request);
  const int result = real(request, is_done, status = completion.status(status));
  if (result == MPI_SUCCESS && *is_done != 0) completion.all_done(status);
  return result;
};

constexpr auto wait_any = [](Row row, auto real, int count, MPI_Request* requests, int* index,
                             MPI_Status* status) {
  Completion completion(row, count, requests, Completion::some);
  const int result = real(count, requests, index, status = completion.status(status));
  if (completion.succeeds(result)) completion.done(*index, status, 0);
  return result;
};

constexpr auto test_any = [](Row row, auto real, int count, MPI_Request* requests, int* index,
                             int* is_done, MPI_Status* status) {
  Completion completion(row, count, requests, Completion::some);
  const int result = real(count, requests, index, is_done, status = completion.status(status));
  if (completion.succeeds(result) && *is_done != 0) completion.done(*index, status, 0);
  return result;
};

constexpr auto wait_all = [](Row row, auto real, int count, MPI_Request* requests,
                             MPI_Status* statuses) {
  Completion completion(row, count, requests);
  const int result = real(count, requests, statuses = completion.statuses(statuses));
  if (result == MPI_SUCCESS) completion.all_done(statuses);
  return result;
};

constexpr auto test_all = [](Row row, auto real, int count, MPI_Request* requests, int* are_done,
                             MPI_Status* statuses) {
  Completion completion(row, count, requests, Completion::some);
  const int result = real(count, requests, are_done, statuses = completion.statuses(statuses));
  if (completion.succeeds(result) && *are_done != 0) completion.all_done(statuses);
  return result;
};

constexpr auto finish_some = [](Row row, auto real, int count, MPI_Request* requests, int* finished,
                                int* indices, MPI_Status* statuses) {
  Completion completion(row, count, requests, Completion::some);
  const int result =
      real(count, requests, finished, indices, statuses = completion.statuses(statuses));
  const int how_many = completion.succeeds(result) && *finished != MPI_UNDEFINED ? *finished : 0;
  for (int i = 0; i < how_many; ++i) completion.done(indices[i], statuses, i);
  return result;
};

}  // namespace sonde::mpi
