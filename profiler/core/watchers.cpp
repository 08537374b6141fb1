#include "core/watchers.hpp"

#include <fcntl.h>
#include <sonde/sonde.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>

#include "core/process.hpp"
#include "support/descriptors.hpp"

namespace sonde::core {
namespace {

namespace figure = model::figure;

bool is_wanted(model::Features any) { return (active.wanted.get() & any) != 0; }

bool is_programs_own(const Node& node) {
  return node.type == FrameKind::region || node.type == FrameKind::loop;
}

struct BuiltinFigures {
  static const BuiltinFigures& get() {
    static const BuiltinFigures all;
    return all;
  }
  static const FigureIds* named(std::string_view name) {
    return Process::get().figure(model::builtin_figures().at(name));
  }

  const FigureIds* iteration_time = named(figure::iteration_time);
  std::array<const FigureIds*, 2> io{named(figure::bytes_read), named(figure::bytes_written)};
  const FigureIds* collectives = named(figure::collectives);
  // Sent and received:
  std::array<const FigureIds*, 2> messages{named(figure::sends), named(figure::receives)};
  std::array<const FigureIds*, 2> peers{named(figure::destinations), named(figure::origins)};
  std::array<const FigureIds*, 2> sizes{named(figure::sent_size), named(figure::received_size)};
};

/// A sum of such values could overflow.
bool is_usable(double value) { return std::isless(std::abs(value), 1e100); }

/// Runs `call(tree)` for the calling thread, unless a signal handler has interrupted the profiler.
void on_own_tree(auto call) noexcept {
  if (!Locking::is_under_way()) guarded([&] { call(own_tree()); });
}

/// It makes system calls of its own, which are no cancellation points, and which no other tool
/// counts. Only a few descriptors can be kept out of the program's way, so the main thread alone
/// has one.
long read_own_counts(std::span<char> text) {
  static support::KeptFile of_main;
  const bool is_main = this_tree->nodes.thread() == 0;
  const auto read = [&](long fd) {
    return ::syscall(SYS_pread64, fd, text.data(), text.size(), 0L);
  };
  if (is_main && of_main.fd() >= 0) return read(of_main.number());
  const long fd = ::syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/io", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return -1;
  if (is_main) of_main = support::KeptFile(static_cast<int>(fd));
  const long length = read(fd);
  ::syscall(SYS_close, fd);
  return length;
}

void read_at_edge(ThreadTree& tree, const Node& entered_or_left) {
  const PathId path = tree.stack.current_path();
  if (is_wanted(model::feature::io)) tree.watchers.io.charge(path);
  if (is_programs_own(entered_or_left)) tree.watchers.program.read_held(path);
}

void add_figure(const char* name, ProgramFigures::Kind kind, double value) {
  if (sonde_detail_on() == 0 || name == nullptr) return;
  on_own_tree([&](ThreadTree& tree) {
    tree.watchers.program.add(tree.stack.current_path(), name, kind, value);
  });
}

}  // namespace

const FigureIds* ProgramFigures::find(std::string_view name, Kind kind) {
  auto& known = kind == Kind::count ? counts_ : values_;
  if (const auto found = known.find(name); found != known.end()) return found->second;
  constexpr std::size_t longest_name = 256;
  const auto shown = kind == Kind::value ? model::Shown::always : model::Shown::by_default;
  const FigureIds* figure =
      name.empty() || name.size() > longest_name
          ? nullptr
          : Process::get().figure(kind == Kind::count ? model::program_count(name)
                                                      : model::program_value(name, shown));
  if (figure != nullptr) return known[std::string(name)] = figure;
  Process::get().note_omission(
      "",
      "Counts and values that were dropped, for a name that is empty, too long, taken or one "
      "too many",
      1);
  return nullptr;
}

void ProgramFigures::add(PathId path, std::string_view name, Kind kind, double value) {
  const FigureIds* figure = find(name, kind);
  if (figure != nullptr && is_usable(value)) readings_.add(path, *figure, Spread::of(value));
}

void ProgramFigures::hold(std::string_view name, double value) {
  const FigureIds* figure = find(name, Kind::held_value);
  std::erase_if(held_, [&](const auto& one) { return one.first == figure; });
  if (figure != nullptr && is_usable(value)) held_.emplace_back(figure, value);
}

void ProgramFigures::read_held(PathId path) {
  if (path == root_path || !is_wanted(model::feature::values)) return;
  for (const auto& [figure, value] : held_) readings_.add(path, *figure, Spread::of(value));
}

void IterationTimes::mark(const Node& loop, Ticks now) {
  end(loop, now);
  last_marks_[&loop] = {loop.visits.get(), now};
}

void IterationTimes::end(const Node& loop, Ticks now) {
  const auto found = last_marks_.find(&loop);
  if (found == last_marks_.end()) return;
  const Mark last = std::exchange(found->second, {});
  if (last.time == 0 || last.visit != loop.visits.get()) return;
  const double ticks = static_cast<double>(std::max<Ticks>(now - last.time, 0));
  constexpr unsigned between_calibrations = 256;  // each takes longer than a short iteration
  if (timed_++ % between_calibrations == 0) ns_per_tick_ = Clock::ns_per_tick();
  readings_.add(loop.path, *BuiltinFigures::get().iteration_time,
                Spread::of(std::round(ticks * ns_per_tick_)));
}

void InputOutput::charge(std::optional<PathId> path) {
  const int errno_before = errno;
  std::array<char, 512> text{};
  const long length = read_own_counts({text.data(), text.size() - 1});
  unsigned long long read = 0;
  unsigned long long written = 0;
  const bool is_read = std::sscanf(text.data(), "rchar: %llu wchar: %llu", &read, &written) == 2;
  errno = errno_before;
  if (!is_read) return count_loss(Loss::io_readings);
  const Bytes now{read, written};
  // The file does not count this reading of it yet.
  const std::optional<Bytes> before = std::exchange(seen_, Bytes{read + length, written});
  for (std::size_t way = 0; before && path && way < now.size(); ++way) {
    if (now[way] > (*before)[way]) {
      readings_.add(*path, *BuiltinFigures::get().io[way],
                    Spread::of(static_cast<double>(now[way] - (*before)[way])));
    }
  }
}

void MessagePatterns::enter(const Node& region) {
  // Another thread ends the rows of an idle worker.
  while (!open_.empty() && !open_.back().region->is_open()) open_.pop_back();
  open_.push_back({&region, ++visits_});
}

void MessagePatterns::count_in_visit(model::MetricId amount, int peer, std::uint64_t bytes) {
  if (amount == "collective") ++open_.back().collectives;
  if (amount != "sent" && amount != "received") return;
  const std::size_t way = amount == "sent" ? 0 : 1;
  open_.back().sizes[way].merge(Spread::of(static_cast<double>(bytes)));
  if (peer < 0) return;
  const std::uint64_t last = std::exchange(last_seen_[way][peer], visits_);
  for (auto visit = open_.rbegin(); visit != open_.rend() && visit->number > last; ++visit)
    ++visit->peers[way];
}

void MessagePatterns::leave(const Node& region) {
  if (open_.empty() || open_.back().region != &region) return;
  const Visit visit = open_.back();
  open_.pop_back();
  if (!open_.empty()) {
    open_.back().collectives += visit.collectives;
    for (const std::size_t way : {0, 1}) open_.back().sizes[way].merge(visit.sizes[way]);
  }
  // A region that never communicates gets no figures, and any other counts all of its visits.
  auto& silent = silent_visits_.try_emplace(region.path, 0).first->second;
  if (silent && visit.collectives + visit.sizes[0].count + visit.sizes[1].count == 0)
    return void(++*silent);
  if (silent > 0.0) record({&region, 0}, *silent);
  silent.reset();
  record(visit, 1);
}

void MessagePatterns::record(const Visit& visit, double times) {
  const BuiltinFigures& figures = BuiltinFigures::get();
  const PathId path = visit.region->path;
  readings_.add(path, *figures.collectives, Spread::of(visit.collectives, times));
  for (const std::size_t way : {0, 1}) {
    readings_.add(path, *figures.messages[way], Spread::of(visit.sizes[way].count, times));
    readings_.add(path, *figures.peers[way], Spread::of(visit.peers[way], times));
    if (visit.sizes[way].count > 0) readings_.add(path, *figures.sizes[way], visit.sizes[way]);
  }
}

void Watchers::prepare() {
  BuiltinFigures::get();
  if (::access("/proc/thread-self/io", R_OK) != 0)
    Process::get().announce("io", "/proc/thread-self/io cannot be read");
}

void watch::before_enter(const Node& node) noexcept {
  on_own_tree([&](ThreadTree& tree) {
    read_at_edge(tree, node);
    if (is_wanted(model::feature::comm_stats) && is_programs_own(node))
      tree.watchers.messages.enter(node);
  });
}

void watch::before_leave(const Node& node, Ticks now) noexcept {
  if (this_tree == nullptr || this_tree->stack.top() != &node) return;  // it is an idle worker's
  on_own_tree([&](ThreadTree& tree) {
    read_at_edge(tree, node);
    tree.watchers.iterations.end(node, now);
    tree.watchers.messages.leave(node);
  });
}

void watch::iteration(const Node& loop) noexcept {
  on_own_tree([&](ThreadTree& tree) { tree.watchers.iterations.mark(loop, Clock::now()); });
}

void watch::read_own_io(bool is_programs) noexcept {
  if (!is_wanted(model::feature::io)) return;
  on_own_tree([&](ThreadTree& tree) {
    tree.watchers.io.charge(is_programs ? std::optional(tree.stack.current_path()) : std::nullopt);
  });
}

}  // namespace sonde::core

using sonde::core::ProgramFigures;
using sonde::core::ThreadTree;

void sonde_add_count(const char* name, double amount) {
  sonde::core::add_figure(name, ProgramFigures::Kind::count, amount);
}

void sonde_record_value(const char* name, double value) {
  sonde::core::add_figure(name, ProgramFigures::Kind::value, value);
}

void sonde_detail_hold_value(const char* name, double value, int reads_first) {
  sonde::core::on_own_tree([&](ThreadTree& tree) {
    if (reads_first != 0) tree.watchers.program.read_held(tree.stack.current_path());
    tree.watchers.program.hold(name, value);
    sonde::core::Process::get().expect_held_values();
  });
}
