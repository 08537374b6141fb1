#include "miniapps/transfer/ranks.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "miniapps/common/console.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/common/startup.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/transfer/experiment.hpp"
#include "support/text.hpp"

namespace transfer {
namespace {

namespace world = miniapp::world;
using miniapp::Timing;
using miniapp::Turn;

constexpr std::array<std::string_view, 1> host_backend{"openmp"};
constexpr int round_trips = 100;  ///< in one run of the latency
constexpr std::uint64_t usual_runs = 5;

/// A rank of the first half faces the one at its place in the second half. Launchers fill one node
/// and then the next, so on two nodes every pair crosses the network.
int partner_of(int rank) { return (rank + world::size() / 2) % world::size(); }

/// One rank's end of its pair. All ranks call each function together.
class Link {
 public:
  explicit Link(const Options& options)
      : copies_(options.copies),
        runs_(options.common.repeat.value_or(usual_runs)),
        source_(options.floats),
        room_(options.floats * options.copies, poison) {
    for (std::size_t n = 0; n < source_.size(); ++n) source_[n] = pattern(n);
  }

  /// Half of a round trip of eight bytes: a count, which each end raises.
  Timing time_latency() {
    return time("latency", [&] {
      const Clock::time_point start = Clock::now();
      for (std::uint64_t due = 0; due < std::uint64_t{2} * round_trips; ++due) {
        if ((due % 2 == 0) == is_lower_) {
          send(due);
        } else {
          wrong_ += receive() == due ? 0 : 1;
        }
      }
      return seconds_since(start) / (2 * round_trips);
    });
  }

  /// The time of all copies from this rank, until the partner says that they have arrived. The two
  /// directions take turns, since a cable or an adapter can fail in one alone.
  Timing time_stream() {
    Timing own;
    for (const bool is_sender : {is_lower_, !is_lower_}) {
      const Timing timing = time(
          "stream", [&] { return is_sender ? send_copies() : receive_copies(); },
          [&] {
            if (!is_sender) check_and_poison();
          });
      if (is_sender) own = timing;
    }
    return own;
  }

  [[nodiscard]] std::uint64_t checked() const { return checked_; }
  [[nodiscard]] std::uint64_t wrong() const { return wrong_; }

 private:
  Timing time(
      const char* region, const std::function<double()>& run,
      const std::function<void()>& afterwards = [] {}) const {
    return miniapp::summarise(miniapp::repeat_runs(runs_, [&](Turn turn) {
      world::barrier();
      const double seconds = [&] {
        SONDE_SCOPE(turn == Turn::warm_up ? "warm_up" : region);
        return run();
      }();
      afterwards();
      return seconds;
    }));
  }

  void send(std::uint64_t word) {
    messages_.send(partner_, 0, std::as_bytes(std::span(&word, 1)));
    messages_.wait();
  }

  std::uint64_t receive() {
    std::uint64_t word = UINT64_MAX;
    messages_.receive(partner_, 0, std::as_writable_bytes(std::span(&word, 1)));
    messages_.wait();
    return word;
  }

  double send_copies() {
    receive();  // the partner is ready, so no copy waits in a buffer of the library
    const Clock::time_point start = Clock::now();
    for (std::uint64_t copy = 0; copy < copies_; ++copy)
      messages_.send(partner_, 1, std::as_bytes(std::span(source_)));
    receive();
    return seconds_since(start);
  }

  /// Only the sender's time counts.
  double receive_copies() {
    world::Messages copies;
    for (std::uint64_t copy = 0; copy < copies_; ++copy) {
      const std::span slot = std::span(room_).subspan(copy * source_.size(), source_.size());
      copies.receive(partner_, 1, std::as_writable_bytes(slot));
    }
    send(0);
    copies.wait();
    send(0);
    return 0;
  }

  void check_and_poison() {
    SONDE_SCOPE("verification");
    for (std::size_t first = 0; first < room_.size(); first += source_.size()) {
      for (std::size_t n = 0; n < source_.size(); ++n)
        wrong_ += room_[first + n] == source_[n] ? 0 : 1;
    }
    checked_ += room_.size();
    std::ranges::fill(room_, poison);
  }

  int partner_ = partner_of(world::rank());
  bool is_lower_ = world::rank() < partner_;
  std::uint64_t copies_;
  std::uint64_t runs_;
  std::vector<float> source_;
  std::vector<float> room_;  ///< a place for each copy
  world::Messages messages_;
  std::uint64_t checked_ = 0;
  std::uint64_t wrong_ = 0;
};

/// What a rank has measured, as plain bytes that can be sent.
struct Finding {
  std::array<char, 256> host{};
  Timing latency;
  Timing stream;
};

/// By rank, on the first rank. The others get nothing.
std::vector<Finding> gather(Finding own) {
  ::gethostname(own.host.data(), own.host.size() - 1);
  std::vector<Finding> all(world::is_first() ? world::size() : 0, own);
  world::Messages messages;
  if (!world::is_first()) messages.send(0, 2, std::as_bytes(std::span(&own, 1)));
  for (std::size_t rank = 1; rank < all.size(); ++rank)
    messages.receive(static_cast<int>(rank), 2, std::as_writable_bytes(std::span(&all[rank], 1)));
  messages.wait();
  return all;
}

/// Prints the table. The slowest direction of any pair stands for the run.
void report(const std::vector<Finding>& findings, double bytes, miniapp::Result& result) {
  const auto name_of_rank = [&](int rank) {
    return fmt::format("{} on {}", rank,
                       sonde::support::without_controls(findings[rank].host.data()));
  };
  fmt::print("\n{:<24} {:<24}{:>14}{:>9}\n", "From rank", "To rank", "latency (us)", "GB/s");
  result.figures["ranks_on_node"] = static_cast<double>(world::node().ranks);
  double& worst_latency = result.figures["latency_seconds"];
  for (int from = 0; from < world::size(); ++from) {
    const int to = partner_of(from);
    const double latency = findings[std::min(from, to)].latency.median;
    const Timing& stream = findings[from].stream;
    const std::string key = fmt::format("ranks.{}.{}.", from, to);
    result.figures.insert(
        {{key + "latency_seconds", latency}, {key + "rate", bytes / stream.median}});
    worst_latency = std::max(worst_latency, latency);
    if (stream.median > result.timing.median) result.timing = stream;
    fmt::print("{:<24} {:<24}{:>14.2f}{:>9.2f}\n", name_of_rank(from), name_of_rank(to),
               1e6 * latency, bytes / stream.median / 1e9);
  }
  result.rate = bytes / result.timing.median;
  fmt::print("\n");
}

void measure(const Options& options, miniapp::Result& result) {
  SONDE_SCOPE("main");
  std::optional<Link> link;
  miniapp::together([&] {
    SONDE_SCOPE("allocate");
    link.emplace(options);
  });
  const Timing latency = link->time_latency();
  const std::vector<Finding> findings = gather({{}, latency, link->time_stream()});
  const auto bytes = static_cast<double>(options.copies * options.floats * sizeof(float));
  if (world::is_first()) report(findings, bytes, result);
  settle_verdict(link->checked(), link->wrong(), result);
}

}  // namespace

miniapp::ExitStatus run_between_ranks(const Options& options) {
  std::optional<miniapp::Startup> startup = miniapp::start_up(options.common, host_backend);
  if (!startup) return miniapp::done;
  const std::uint64_t message_bytes = options.floats * sizeof(float);
  miniapp::together([&] {
    if (world::size() % 2 != 0) {
      throw miniapp::BadInput(
          fmt::format("-m ranks needs an even number of ranks, and has {}; use a build with MPI, "
                      "and a launcher such as 'mpirun -n 2'",
                      world::size()));
    }
    require_memory({(options.copies + 1) * message_bytes, 0}, startup->device,
                   "Try a smaller -n or -c.");
  });
  miniapp::Result result;
  result.app = "transfer";
  result.device = startup->device;
  result.variant = "ranks";
  result.rate_unit = "bytes/s";
  result.parameters = {{"floats", options.floats}, {"copies", options.copies}};
  miniapp::publish_metadata(result);
  miniapp::print_field("Mode", fmt::format("ranks, {} messages of {} floats ({}) each way",
                                           options.copies, miniapp::with_commas(options.floats),
                                           in_units(static_cast<double>(message_bytes))));

  startup->profiler.start();
  measure(options, result);
  startup->profiler.stop();
  startup->json.write(result);
  return exit_status_of(result.verdict);
}

}  // namespace transfer
