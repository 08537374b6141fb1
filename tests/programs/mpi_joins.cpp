// Ways in which three ranks depend on each other. No two messages have the same size, and the size
// of a collective says which ranks take part in it.
#include <mpi.h>

#include <array>
#include <string_view>
#include <vector>

namespace {

int rank = 0;
std::vector<char> out(1 << 20);
std::vector<char> in(4 << 20);

void send(int bytes, int to, int tag = 0, MPI_Comm comm = MPI_COMM_WORLD) {
  MPI_Send(out.data(), bytes, MPI_BYTE, to, tag, comm);
}

void receive(int from, int tag = 0, MPI_Comm comm = MPI_COMM_WORLD) {
  MPI_Recv(in.data(), 1 << 20, MPI_BYTE, from, tag, comm, MPI_STATUS_IGNORE);
}

MPI_Request post(int from, int tag = 0, MPI_Comm comm = MPI_COMM_WORLD) {
  static int place = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&in[(1 << 20) + 1000 * place++], 1000, MPI_BYTE, from, tag, comm, &request);
  return request;
}

void wait(MPI_Request request) { MPI_Wait(&request, MPI_STATUS_IGNORE); }

/// Rank 0 sends messages of 1, 2, 3, ... bytes, which rank 1 takes in many ways.
void messages() {
  MPI_Comm twin = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &twin);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) {
    std::array<MPI_Request, 2> small{};
    MPI_Isend(out.data(), 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &small[0]);
    MPI_Isend(out.data(), 2, MPI_BYTE, 1, 0, twin, &small[1]);
    MPI_Waitall(2, small.data(), MPI_STATUSES_IGNORE);
    for (int bytes = 3; bytes <= 8; ++bytes) send(bytes, 1);
    MPI_Ssend(out.data(), 9, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    MPI_Issend(out.data(), 10, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    wait(request);
    MPI_Isend(out.data(), 1 << 20, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    wait(request);
    for (int bytes = 11; bytes <= 12; ++bytes) {
      MPI_Send_init(out.data(), bytes, MPI_BYTE, 1, 5, twin, &request);
      MPI_Start(&request);
      wait(request);
      MPI_Request_free(&request);
    }
  } else if (rank == 1) {
    receive(0, 0, twin);
    receive(0);
    MPI_Request third = post(0);
    wait(post(0));
    wait(third);
    for (const bool has_any_source : {true, false}) {
      MPI_Request wild = has_any_source ? post(MPI_ANY_SOURCE) : post(0, MPI_ANY_TAG);
      MPI_Request named = post(0);
      wait(wild);
      wait(named);
    }
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Mprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in.data(), 9, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    receive(MPI_ANY_SOURCE);
    receive(0);
    MPI_Recv_init(in.data(), 12, MPI_BYTE, 0, 5, twin, &request);
    for (int round = 0; round < 2; ++round) {
      MPI_Start(&request);
      wait(request);
    }
    MPI_Request_free(&request);
  }
  if (rank == 1) {
    MPI_Request cancelled = post(0, 6);
    request = post(0, 6);
    MPI_Cancel(&cancelled);
    wait(cancelled);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) send(13, 1, 6);
  if (rank == 1) wait(request);

  // A call that is not measured still has its number.
  MPI_Pcontrol(0);
  if (rank < 2) rank == 0 ? send(99, 1) : receive(0);
  MPI_Pcontrol(1);
  if (rank < 2) {
    MPI_Sendrecv(out.data(), 14 + rank, MPI_BYTE, 1 - rank, 0, in.data(), 15, MPI_BYTE, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Isend(out.data(), 99, MPI_BYTE, MPI_PROC_NULL, 0, twin, &request);
  wait(request);
  wait(post(MPI_PROC_NULL));
}

/// A reduction of as many bytes as `members`, which has a bit for each world rank. It frees `comm`.
void meet(MPI_Comm comm, int members) {
  if (comm == MPI_COMM_NULL) return;
  MPI_Allreduce(out.data(), in.data(), members, MPI_BYTE, MPI_BOR, comm);
  MPI_Comm_free(&comm);
}

void communicators() {
  MPI_Comm made = MPI_COMM_NULL;
  for (int round = 0; round < 2; ++round) {
    MPI_Comm_dup(MPI_COMM_WORLD, &made);
    meet(made, 7);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(MPI_COMM_WORLD, &made, &request);
  wait(request);
  meet(made, 7);
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, -rank, &made);
  meet(made, 6);
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group pair = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 2, std::array{2, 0}.data(), &pair);
  for (int round = 0; round < 2 && rank != 1; ++round) {
    MPI_Comm_create_group(MPI_COMM_WORLD, pair, 0, &made);
    meet(made, 5);
  }
  MPI_Cart_create(MPI_COMM_WORLD, 1, std::array{3}.data(), std::array{1}.data(), 1, &made);
  meet(made, 7);

  MPI_Comm side = MPI_COMM_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &side);
  MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &between);
  meet(side, 3);
  MPI_Comm_dup(between, &made);
  if (rank > 0) rank == 1 ? send(1, 0, 0, made) : receive(1, 0, made);
  meet(made, 7);
  MPI_Intercomm_merge(between, rank / 2, &made);
  meet(made, 7);

  // Sonde cannot name one that it did not see being made, even if it has the handle of another.
  PMPI_Comm_dup(MPI_COMM_WORLD, &made);
  meet(made, 99);
  MPI_Barrier(MPI_COMM_SELF);
}

void collectives() {
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  MPI_Bcast(in.data(), 8, MPI_BYTE, 0, reversed);
  MPI_Gather(out.data(), 8, MPI_BYTE, in.data(), 8, MPI_BYTE, 1, reversed);
  MPI_Scan(out.data(), in.data(), 8, MPI_BYTE, MPI_BOR, reversed);
  MPI_Alltoall(out.data(), 8, MPI_BYTE, in.data(), 8, MPI_BYTE, reversed);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ireduce(out.data(), in.data(), 8, MPI_BYTE, MPI_BOR, 0, reversed, &request);
  wait(request);

  MPI_Win window = MPI_WIN_NULL;
  void* memory = nullptr;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&memory), &window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, MPI_Offset{8} * rank, out.data(), 8, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  // A call in the course of another, as an MPI library may make.
  const auto on_copy = [](MPI_Comm comm, int, void*, void*, void*, int* is_copied) {
    *is_copied = 0;
    return MPI_Barrier(comm);
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(on_copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  MPI_Comm_dup(MPI_COMM_WORLD, &reversed);
  MPI_Barrier(MPI_COMM_WORLD);
}

/// The ranks start two persistent collectives in different orders.
void persistent() {
#if MPI_VERSION >= 4
  std::array<MPI_Request, 2> requests{};
  MPI_Bcast_init(in.data(), 8, MPI_BYTE, 2, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
  for (int round = 0; round < 2; ++round) {
    MPI_Start(&requests[rank % 2]);
    MPI_Start(&requests[1 - rank % 2]);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
#endif
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::string_view name = argv[1];
  if (name == "messages") messages();
  if (name == "communicators") communicators();
  if (name == "collectives") collectives();
  if (name == "persistent") persistent();
  MPI_Finalize();
}
