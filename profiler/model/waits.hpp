// Who waits for whom in a job: what the graph of its events tells. docs/waits.md defines the terms.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "model/summary.hpp"

namespace sonde::model {

enum class WaitState : std::uint8_t {
  none,
  // For another rank:
  late_sender,
  late_receiver,
  collective,
  late_broadcast,
  early_reduce,  ///< until the first other rank has come
  late_reduce,   ///< from then until the last has
  early_scan,
  job_end,
  // For another thread:
  barrier,
  lock,
  task,
  idle_thread,
  // With a GPU:
  gpu,     ///< the host waits for a stream
  launch,  ///< a stream waits for the host
  stream,  ///< a stream waits for another
};

constexpr std::size_t wait_states = static_cast<std::size_t>(WaitState::stream) + 1;

constexpr bool is_for_rank(WaitState state) {
  return state > WaitState::none && state <= WaitState::job_end;
}
constexpr bool is_for_thread(WaitState state) {
  return state >= WaitState::barrier && state <= WaitState::idle_thread;
}

/// Nanoseconds of waiting, by state.
struct Waiting {
  std::array<double, wait_states> ns{};

  double& operator[](WaitState state) { return ns[static_cast<std::size_t>(state)]; }
  double operator[](WaitState state) const { return ns[static_cast<std::size_t>(state)]; }
  [[nodiscard]] double total() const { return std::reduce(ns.begin(), ns.end()); }
  /// Those that have any, the one with the most first.
  [[nodiscard]] std::vector<WaitState> states() const;
  void merge(const Waiting& other);
};

/// The thread or stream that has the most of something.
struct Most {
  double ns = 0;
  int rank = 0;
  std::uint32_t track = 0;

  void merge(const Most& other) {
    if (other.ns > ns || (other.ns == ns && other.rank < rank)) *this = other;
  }
};

/// Sums over threads, streams and ranks. Times are in nanoseconds.
struct ActivityFigures {
  double ns = 0;       ///< without waiting
  double lead_ns = 0;  ///< the part of that on each rank's lead thread
  double visits = 0;
  Waiting waited{};
  double waits_squared = 0;
  double path_ns = 0;          ///< on the critical path
  double cost_ns = 0;          ///< the waiting of others that its delays caused
  double passed_on_ns = 0;     ///< the part of that which came through a chain of waits
  double cost_rates = 0;       ///< the sum of each visit's cost divided by its length
  double quiet_visits = 0;     ///< those that delayed nobody
  double serial_ns = 0;        ///< between two parallel regions
  double needless_visits = 0;  ///< of a small collective that another follows at once
  double needless_ns = 0;
  double exchange_ns = 0;  ///< of a message's call between two kernels, while no kernel ran

  void merge(const ActivityFigures& other);
};

/// The samples of one line of the user's code in one activity, in nanoseconds.
struct SampledLine {
  Place place;
  double ns = 0;
  double path_ns = 0;
  double blamed = 0;  ///< each sample times the cost of its visit, divided by the visit's length
  double quiet_ns = 0;
  double awake_ns = 0;  ///< not blocked

  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f] = self;
    return std::tie(a, b, c, d, e, f);
  }
};

/// One thing that threads or streams spend time on: the work of a region, a call site, a kernel.
struct Activity {
  enum class Kind : std::uint8_t { work, mpi, threading, gpu_call, gpu_work, gpu_idle };

  Kind kind = Kind::work;
  std::string region{};  ///< the path around it; empty at the top
  std::string name{};    ///< of a call or of GPU work; for other work, the call that it leads to
  Place site{};          ///< of that call
  /// Activities that one change would cure have one family, such as the calls of one function.
  std::uint64_t family = 0;
  bool is_in_team = false;
  bool is_joined = false;  ///< a call whose events tie it to other ranks, threads or streams
  bool is_collective = false;
  bool is_poll = false;  ///< a call that returns at once, such as MPI_Test

  ActivityFigures sum{};
  Most most_time{}, most_waiting{}, most_cost{};
  double most_cost_ns = 0;  ///< the time of the track that has `most_cost`
  int tracks = 0;
  int waiting_tracks = 0;
  // Of the lead threads of the ranks that are no servers:
  int leads = 0;
  double least_visits = std::numeric_limits<double>::max();
  double most_visits = 0;
  std::map<std::string, SampledLine> lines{};

  void merge(const Activity& other);

  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t] = self;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t);
  }
};

/// A change that a rule of advice would ask for.
struct Fix {
  enum class Kind : std::uint8_t {
    balance_all,  ///< of the ranks, as a yardstick for the others
    balance_ranks,
    balance_threads,
    overlap,
    batch_collectives,
    parallelise,
    unlock,
    spread_over_cores,
    balance_gpus,
    hide_exchange,
    remedy,
  };

  Kind kind = Kind::balance_all;
  std::uint64_t family = 0;
  double at_most_ns = 0;
  double gain_ns = 0;  ///< by replay
  Remedy remedy{};
  /// The remedy meets nothing in the graph, or a thread of which the lead's waiting is not
  /// recorded.
  bool is_blind = false;

  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f] = self;
    return std::tie(a, b, c, d, e, f);
  }
};

/// A part of the critical path that stays on one thread or stream.
struct Stretch {
  int rank = 0;
  std::uint32_t track = 0;
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
};

/// Threads that are bound to the same processors of one host, and had to queue for them.
struct Crowd {
  std::string host;
  std::vector<std::uint32_t> processors;
  int threads = 0;
  int ranks = 0;
  int first_rank = 0;
  double queued_ns = 0;

  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f] = self;
    return std::tie(a, b, c, d, e, f);
  }
};

/// Sums over the ranks, in nanoseconds.
struct JobFigures {
  int ranks = 0;
  int servers = 0;  ///< ranks that mostly wait for requests, as the manager of a farm does
  int first_server = std::numeric_limits<int>::max();
  int threads = 0;  ///< of the ranks that have teams
  int gpus = 0;

  // Each rank's lead thread is in one of these at any time:
  double work_ns = 0;
  double mpi_wait_ns = 0;
  double transfer_ns = 0;
  double threading_ns = 0;
  double gpu_wait_ns = 0;
  double gpu_call_ns = 0;

  double useful_ns = 0;  ///< outside MPI
  Most most_useful{};
  double servers_useful_ns = 0;
  double unjoined_ns = 0;     ///< the part of the transfer in calls that are tied to no other rank
  double team_work_ns = 0;    ///< of those `threads`
  double kernel_ns = 0;       ///< in which a GPU runs a kernel
  double most_kernel_ns = 0;  ///< of one GPU
  double busy_ns = 0;         ///< in which it runs anything
  double most_busy_ns = 0;
  double out_of_order = 0;  ///< messages and launches that seem to end before they begin

  void merge(const JobFigures& other);
};

/// Its size follows the number of distinct paths, and not that of ranks or events.
struct Waits {
  static constexpr std::size_t most_stretches = 100'000;

  std::int64_t begin_ns = 0;  ///< when MPI_Init returned, or 0
  std::int64_t end_ns = 0;
  std::int64_t trace_end_ns = 0;  ///< later than `end_ns` if events were lost from there on
  JobFigures job{};
  std::map<std::uint64_t, Activity> activities{};
  std::vector<Crowd> crowds{};
  std::vector<Stretch> stretches{};  ///< the longest, if they were asked for

  double ideal_network_ns = 0;  ///< the run's length with messages that take no time
  std::vector<Fix> fixes{};

  [[nodiscard]] double run_ns() const { return static_cast<double>(end_ns - begin_ns); }
  /// The activities of which `figure` gives more than zero, the one with the most first.
  [[nodiscard]] std::vector<const Activity*> ranked(auto figure) const {
    std::vector<const Activity*> found;
    for (const auto& [key, activity] : activities) {
      if (figure(activity) > 0) found.push_back(&activity);
    }
    std::ranges::stable_sort(found, std::greater{}, [&](auto* one) { return figure(*one); });
    return found;
  }
  /// Takes in the measured figures of other ranks.
  void merge(const Waits& other);
  void keep_longest_stretches();

  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f, g, h, i] = self;
    return std::tie(a, b, c, d, e, f, g, h, i);
  }
};

}  // namespace sonde::model
