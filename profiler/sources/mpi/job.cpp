#include "sources/mpi/job.hpp"

#include <chrono>
#include <thread>
#include <utility>

#include "sources/mpi/peers.hpp"

namespace sonde::mpi {
namespace {

using namespace std::chrono_literals;

class WorldRanks final : public model::Ranks {
 public:
  WorldRanks() {
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    PMPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Comm_idup(MPI_COMM_WORLD, &comm_, &request);
    warning_ = "still waiting in MPI_Init for other ranks: either all run with Sonde, or none";
    await([&](int* is_done) { PMPI_Test(&request, is_done, MPI_STATUS_IGNORE); });
    warning_ = nullptr;
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  /// A piece that is not of the full length is the last.
  void send(int to, std::string_view bytes) override {
    for (std::size_t length = longest_piece; length == longest_piece; bytes.remove_prefix(length)) {
      length = std::min(bytes.size(), longest_piece);
      PMPI_Send(bytes.data(), static_cast<int>(length), MPI_BYTE, to, 0, comm_);
    }
  }

  std::string receive(int from) override {
    std::string bytes;
    for (int length = longest_piece; length == longest_piece;) {
      MPI_Status status;
      await([&](int* has_come) { PMPI_Iprobe(from, 0, comm_, has_come, &status); });
      PMPI_Get_count(&status, MPI_BYTE, &length);
      bytes.resize(bytes.size() + length);
      PMPI_Recv(bytes.data() + bytes.size() - length, length, MPI_BYTE, from, 0, comm_,
                MPI_STATUS_IGNORE);
    }
    return bytes;
  }

  [[nodiscard]] bool allows_this_thread() const override {
    int is_main = 0;
    PMPI_Is_thread_main(&is_main);
    return is_main != 0 || TableLock::is_needed;
  }

  void warn_when_kept_waiting(const char* message) override { warning_ = message; }
  void release() { PMPI_Comm_free(&comm_); }

 private:
  static constexpr std::size_t longest_piece = std::size_t{1} << 30U;

  /// Leaves the core to others after a while, since the rank that it waits for may need it.
  template <class Test>
  void await(const Test& test) {
    const auto start = std::chrono::steady_clock::now();
    for (int is_done = 0; test(&is_done), is_done == 0;) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > 30s && warning_ != nullptr) core::host().warn(std::exchange(warning_, nullptr));
      if (waited > 20us) std::this_thread::yield();
      if (waited > 20ms) std::this_thread::sleep_for(100us);
    }
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  const char* warning_ = nullptr;
};

int end_job(MPI_Comm /*comm*/, int /*key*/, void* ranks, void* /*state*/) {
  core::host().job_ends();
  static_cast<WorldRanks*>(ranks)->release();
  return MPI_SUCCESS;
}

}  // namespace

void start_job() {
  int level = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&level);
  TableLock::is_needed = level == MPI_THREAD_MULTIPLE;
  static WorldRanks& ranks = *new WorldRanks;
  // MPI_Finalize deletes the attributes of MPI_COMM_SELF first, and the oldest of them last.
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_job, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, &ranks);
  core::host().job_starts(ranks);
}

}  // namespace sonde::mpi
