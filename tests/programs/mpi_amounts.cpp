// Calls whose bytes are easy to get wrong, each in a region of its own, on four ranks.
#include <mpi.h>

#include <array>

#include "tests/programs/managed.hpp"

namespace {

int rank = 0;
int next = 0;
int before = 0;
std::array<int, 100> out;
std::array<int, 100> in;
constexpr std::array counts{1, 2, 3, 4};
constexpr std::array starts{0, 10, 20, 30};

void start() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  next = (rank + 1) % 4;
  before = (rank + 3) % 4;
}

/// World rank 0 is one group, and the others, of which rank 1 is the root, are the second.
void groups() {
  SONDE_FUNCTION();
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm both = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank > 0 ? 1 : 0, rank, &own);
  MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, rank > 0 ? 0 : 1, 0, &both);
  const int root = rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
  MPI_Bcast(out.data(), 5, MPI_INT, root, both);
  MPI_Reduce(out.data(), in.data(), 6, MPI_INT, MPI_SUM, root, both);
  MPI_Gather(out.data(), 7, MPI_INT, in.data(), 7, MPI_INT, root, both);
  MPI_Scatter(out.data(), 8, MPI_INT, in.data(), 8, MPI_INT, root, both);
  MPI_Allreduce(out.data(), in.data(), 9, MPI_INT, MPI_SUM, both);
  MPI_Allgather(out.data(), rank > 0 ? 2 : 3, MPI_INT, in.data(), rank > 0 ? 3 : 2, MPI_INT, both);
  MPI_Alltoall(out.data(), 4, MPI_INT, in.data(), 4, MPI_INT, both);
  const int* each = counts.data() + (rank > 0 ? rank - 1 : 0);
  MPI_Alltoallv(out.data(), each, starts.data(), MPI_INT, in.data(), each, starts.data(), MPI_INT,
                both);
  MPI_Reduce_scatter_block(out.data(), in.data(), rank > 0 ? 2 : 6, MPI_INT, MPI_SUM, both);
  if (rank == 0) MPI_Send(out.data(), 11, MPI_INT, 2, 0, both);
  if (rank == 3) MPI_Recv(in.data(), 100, MPI_INT, 0, 0, both, MPI_STATUS_IGNORE);
  MPI_Comm_free(&both);
  MPI_Comm_free(&own);
}

void with_neighbours(const char* region, MPI_Comm comm) {
  SONDE_SCOPE(region);
  MPI_Neighbor_alltoall(out.data(), 3, MPI_INT, in.data(), 3, MPI_INT, comm);
  MPI_Neighbor_allgather(out.data(), 5, MPI_INT, in.data(), 5, MPI_INT, comm);
  constexpr std::array room{2, 1};
  if (region == std::string_view("line")) {
    MPI_Neighbor_alltoallv(out.data(), counts.data(), starts.data(), MPI_INT, in.data(),
                           room.data(), starts.data(), MPI_INT, comm);
  }
  MPI_Comm_free(&comm);
}

void topologies() {
  MPI_Comm comm = MPI_COMM_NULL;
  constexpr int is_periodic = 0;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &counts[3], &is_periodic, 0, &comm);
  with_neighbours("line", comm);
  MPI_Cart_create(MPI_COMM_SELF, 1, counts.data(), &is_periodic, 0, &comm);
  with_neighbours("point", comm);
  constexpr std::array ends{3, 4, 5, 6};
  constexpr std::array edges{1, 2, 3, 0, 0, 0};
  MPI_Graph_create(MPI_COMM_WORLD, 4, ends.data(), edges.data(), 0, &comm);
  with_neighbours("star", comm);
  // Rank 0 sends to the others, which send nothing.
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank > 0 ? 1 : 0, &edges[3], counts.data(),
                                 rank > 0 ? 0 : 3, edges.data(), counts.data(), MPI_INFO_NULL, 0,
                                 &comm);
  with_neighbours("fan", comm);
}

void files() {
  SONDE_FUNCTION();
  MPI_File file = MPI_FILE_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  const MPI_Offset own = MPI_Offset{40} * rank;
  MPI_File_write_at_all(file, own, out.data(), 10, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_iwrite_at(file, own, out.data(), 3, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_write_ordered(file, out.data(), 2, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_read_at(file, own, in.data(), 100, MPI_INT, MPI_STATUS_IGNORE);  // beyond the end
  MPI_File_iread(file, in.data(), 4, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_read_at_all_begin(file, own, in.data(), 5, MPI_INT);
  MPI_File_read_at_all_end(file, in.data(), MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

std::array<MPI_Request, 2> prepare_ring(int ints) {
  std::array<MPI_Request, 2> requests{};
  MPI_Send_init(out.data(), ints, MPI_INT, next, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Recv_init(in.data(), 100, MPI_INT, before, 0, MPI_COMM_WORLD, &requests[1]);
  return requests;
}

void use_and_free(const char* region, std::array<MPI_Request, 2> requests, void (*between)()) {
  SONDE_SCOPE(region);
  for (int round = 0; round < 2; ++round) {
    MPI_Startall(2, requests.data());
    between();
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

}  // namespace

void awkward_amounts() {
  start();
  for (void (*part)() : {groups, topologies, files}) part();
  MPI_Finalize();
}

void requests_from_before() {
  start();
  use_and_free("unmeasured", prepare_ring(9), [] {});
  const auto early = prepare_ring(3);
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  use_and_free("early", early, [] {});

  MPI_Pcontrol(0);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Pcontrol(2);
  const auto paused = prepare_ring(5);
  MPI_Pcontrol(1);
  use_and_free("paused", paused, [] {});

  // A receive that ends in a pause leaves nothing behind for the next request with its handle.
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(in.data(), 100, MPI_INT, before, 1, MPI_COMM_WORLD, &request);
  MPI_Pcontrol(0);
  MPI_Send(out.data(), 1, MPI_INT, next, 1, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Pcontrol(1);
  {
    SONDE_SCOPE("unseen");
    PMPI_Recv_init(in.data(), 100, MPI_INT, before, 2, MPI_COMM_WORLD, &request);
    MPI_Start(&request);
    PMPI_Send(out.data(), 1, MPI_INT, next, 2, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
  }
  MPI_Irecv(in.data(), 100, MPI_INT, before, 3, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  MPI_Ssend(out.data(), 1, MPI_INT, next, 3, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

void calls_of_mpi_4() {
#if MPI_VERSION >= 4
  start();
  static std::array<MPI_Request, 2> requests;
  MPI_Psend_init(out.data(), 4, 3, MPI_INT, next, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(in.data(), 4, 3, MPI_INT, before, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
  use_and_free("partitions", requests, [] { MPI_Pready_range(0, 3, requests[0]); });
  MPI_Allreduce_init(out.data(), in.data(), 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                     &requests[0]);
  MPI_Bcast_init_c(&in[50], 7, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
  use_and_free("collectives", requests, [] {});
  {
    SONDE_SCOPE("exchange");
    MPI_Isendrecv(out.data(), 6, MPI_INT, next, 0, in.data(), 6, MPI_INT, before, 0, MPI_COMM_WORLD,
                  &requests[0]);
    MPI_Isendrecv_replace_c(&in[50], 2, MPI_INT, next, 1, before, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  MPI_Finalize();
#endif
}

void sessions_alone() {
#ifdef MPI_SESSION_NULL
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Comm_rank(comm, &rank);
  MPI_Sendrecv_replace(out.data(), 3, MPI_INT, 1 - rank, 0, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
#endif
}
