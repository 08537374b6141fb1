// Sonde's own messages between ranks.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdlib>
#include <list>

#include "core/recorder.hpp"
#include "model/ranks.hpp"
#include "sources/mpi/roll_call.hpp"

namespace sonde::mpi {

constexpr std::size_t longest_piece = std::size_t{1} << 18U;
constexpr int own_tag = 0x50DE;

/// MPI's name service, which the launcher runs.
class NameService final : public NoticeBoard {
 public:
  bool post(const std::string& name) override {
    return succeeds([&] { return PMPI_Publish_name(in_job(name).c_str(), MPI_INFO_NULL, port); });
  }
  bool has(const std::string& name) override {
    std::array<char, MPI_MAX_PORT_NAME> found{};
    return succeeds(
        [&] { return PMPI_Lookup_name(in_job(name).c_str(), MPI_INFO_NULL, found.data()); });
  }
  void remove(const std::string& name) override {
    succeeds([&] { return PMPI_Unpublish_name(in_job(name).c_str(), MPI_INFO_NULL, port); });
  }

  /// One service may have several jobs, such as a program and the jobs that it spawns.
  static std::string job() {
    std::string names;
    for (const char* variable : {"PMIX_NAMESPACE", "PMI_JOBID"}) {
      if (const char* value = std::getenv(variable)) names += value;
    }
    return names;
  }

 private:
  static constexpr const char* port = "sonde";

  static std::string in_job(const std::string& name) {
    return "sonde-" + std::to_string(std::hash<std::string>{}(job())) + "-" + name;
  }

  /// An error here would end the job, by the handler of MPI_COMM_WORLD or MPI_COMM_SELF.
  static bool succeeds(auto call) {
    const std::array<MPI_Comm, 2> comms{MPI_COMM_WORLD, MPI_COMM_SELF};
    std::array<MPI_Errhandler, 2> handlers{};
    for (const std::size_t i : {0, 1}) {
      PMPI_Comm_get_errhandler(comms[i], &handlers[i]);
      PMPI_Comm_set_errhandler(comms[i], MPI_ERRORS_RETURN);
    }
    const int result = call();
    for (const std::size_t i : {0, 1}) {
      PMPI_Comm_set_errhandler(comms[i], handlers[i]);
      PMPI_Errhandler_free(&handlers[i]);
    }
    return result == MPI_SUCCESS;
  }
};

/// A roll call makes seven requests a rank of one server, which is too slow for a large job.
inline bool should_call_the_roll(int ranks) {
  constexpr int most_ranks = 1024;
  const char* value = std::getenv("SONDE_MPI_RANKS");
  const std::string_view said = value != nullptr ? value : "";
  if (said == "all" || said == "some") return said == "some";
  if (!said.empty())
    core::recorder().warn("SONDE_MPI_RANKS is neither 'all' nor 'some', and is ignored");
  MPI_Comm parent = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&parent);
  return ranks <= most_ranks && (parent == MPI_COMM_NULL || !NameService::job().empty());
}

/// Until it is connected, a line has this rank alone. It has no lock: one thread at a time uses it,
/// and only a thread that MPI allows, which any thread may ask with allows_this_thread().
class Line final : public model::Ranks {
 public:
  Line(int world_rank, int world_size) : world_rank_(world_rank), world_size_(world_size) {}

  /// In MPI_Init: joins the other ranks that run Sonde.
  void connect() {
    if (world_size_ == 1) return;
    int level = MPI_THREAD_SINGLE;
    PMPI_Query_thread(&level);
    is_for_any_thread_ = level == MPI_THREAD_MULTIPLE;
    static constinit NameService names;
    // Ranks leave MPI_Init together, so only the service itself can keep one for long.
    const auto patience = 3s + world_size_ * 5ms;
    if (should_call_the_roll(world_size_)) roll_call_.emplace(names, world_rank_, world_size_);
    if (const auto neighbours = roll_call_ ? roll_call_->answer(patience) : std::nullopt) {
      connect_members(neighbours->below, neighbours->above);
      roll_call_->withdraw();
    } else {
      connect_all();
    }
    if (comm_ == MPI_COMM_NULL) return;
    PMPI_Comm_rank(comm_, &rank_);
    PMPI_Comm_size(comm_, &size_);
  }

  /// In MPI_Finalize, once they are all there.
  void disconnect() {
    for (Posted& posted : posted_) PMPI_Wait(&posted.request, MPI_STATUS_IGNORE);
    if (comm_ != MPI_COMM_NULL) PMPI_Comm_free(&comm_);
    if (roll_call_) roll_call_->clear();
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int world_rank() const override { return world_rank_; }
  [[nodiscard]] int world_size() const override { return world_size_; }

  /// A piece that is not of the full length is the last.
  void send(int to, std::string_view bytes) override {
    for (std::size_t length = longest_piece; length == longest_piece; bytes.remove_prefix(length)) {
      length = std::min(bytes.size(), longest_piece);
      PMPI_Send(bytes.data(), static_cast<int>(length), MPI_BYTE, to, 0, comm_);
    }
  }

  std::string receive(int from) override {
    // Without memory for the message, its pieces must still be taken, or the sender would wait.
    static std::array<char, longest_piece> discarded;
    std::string bytes;
    bool has_memory = true;
    for (int length = longest_piece; length == longest_piece;) {
      MPI_Status status;
      await(30s, [&](int* has_come) { PMPI_Iprobe(from, 0, comm_, has_come, &status); });
      PMPI_Get_count(&status, MPI_BYTE, &length);
      try {
        if (has_memory) bytes.resize(bytes.size() + length);
      } catch (const std::bad_alloc&) {
        has_memory = false;
        std::string().swap(bytes);
      }
      char* piece = has_memory ? bytes.data() + bytes.size() - length : discarded.data();
      PMPI_Recv(piece, length, MPI_BYTE, from, 0, comm_, MPI_STATUS_IGNORE);
    }
    if (!has_memory) throw std::bad_alloc();
    return bytes;
  }

  void post(int to, std::string bytes) override {
    forget_delivered();
    Posted& posted = posted_.emplace_back(Posted{std::move(bytes)});
    PMPI_Isend(posted.bytes.data(), static_cast<int>(posted.bytes.size()), MPI_BYTE, to, post_tag,
               comm_, &posted.request);
  }

  std::string take() override {
    forget_delivered();
    MPI_Status status;
    await(30s,
          [&](int* has_come) { PMPI_Iprobe(MPI_ANY_SOURCE, post_tag, comm_, has_come, &status); });
    int length = 0;
    PMPI_Get_count(&status, MPI_BYTE, &length);
    std::string bytes(length, '\0');
    PMPI_Recv(bytes.data(), length, MPI_BYTE, status.MPI_SOURCE, post_tag, comm_,
              MPI_STATUS_IGNORE);
    return bytes;
  }

  [[nodiscard]] bool allows_this_thread() const override {
    if (is_for_any_thread_) return true;
    int is_main = 0;
    PMPI_Is_thread_main(&is_main);
    return is_main != 0;
  }
  void warn_when_kept_waiting(const char* message) override { warning_ = message; }

 private:
  static constexpr int post_tag = 1;

  struct Posted {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void forget_delivered() {
    for (int is_done = 0; !posted_.empty(); posted_.pop_front()) {
      PMPI_Test(&posted_.front().request, &is_done, MPI_STATUS_IGNORE);
      if (is_done == 0) return;
    }
  }

  /// The list of members grows on its way up through them, and comes back whole. None of them has
  /// left MPI_Init, so their programs can neither take these messages nor send one in their place.
  void connect_members(std::optional<int> below, std::optional<int> above) {
    if (!below && !above) return;
    std::vector<int> members;
    const auto pass_to = [&](int rank) {
      PMPI_Send(members.data(), static_cast<int>(members.size()), MPI_INT, rank, own_tag,
                MPI_COMM_WORLD);
    };
    const auto take_from = [&](int rank) {
      MPI_Status status;
      await(0s,
            [&](int* has_come) { PMPI_Iprobe(rank, own_tag, MPI_COMM_WORLD, has_come, &status); });
      int count = 0;
      PMPI_Get_count(&status, MPI_INT, &count);
      members.resize(count);
      PMPI_Recv(members.data(), count, MPI_INT, rank, own_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    };
    if (below) take_from(*below);
    members.push_back(world_rank_);
    if (above) {
      pass_to(*above);
      take_from(*above);
    }
    if (below) pass_to(*below);

    MPI_Group world = MPI_GROUP_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &group);
    PMPI_Comm_create_group(MPI_COMM_WORLD, group, own_tag, &comm_);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
  }

  void connect_all() {
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Comm_idup(MPI_COMM_WORLD, &comm_, &request);
    warning_ = roll_call_
                   ? "still waiting in MPI_Init for other ranks: this launcher has no name "
                     "service, so every rank must run Sonde"
                   : "still waiting in MPI_Init for other ranks: if not every rank runs Sonde, "
                     "set SONDE_MPI_RANKS=some";
    await(5s, [&](int* is_done) { PMPI_Test(&request, is_done, MPI_STATUS_IGNORE); });
    warning_ = nullptr;
  }

  /// Leaves the core to others after a while, since the rank that it waits for may need it.
  void await(std::chrono::seconds patience, const auto& test) {
    const auto start = steady_clock::now();
    for (int is_done = 0; test(&is_done), is_done == 0;) {
      const auto waited = steady_clock::now() - start;
      if (waited > patience && warning_ != nullptr)
        core::recorder().warn(std::exchange(warning_, nullptr));
      if (waited > 3us) std::this_thread::yield();
      if (waited > 20ms) std::this_thread::sleep_for(100us);
    }
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int world_rank_;
  int world_size_;
  int rank_ = 0;
  int size_ = 1;
  bool is_for_any_thread_ = false;
  const char* warning_ = nullptr;
  std::optional<RollCall> roll_call_;
  std::list<Posted> posted_;  ///< oldest first; MPI reads their bytes until they are delivered
};

}  // namespace sonde::mpi
