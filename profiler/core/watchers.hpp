// What takes readings as a thread enters and leaves rows, if a recipe asks for it: of the program's
// values, of iterations, of input and output, and of messages. Only the thread that holds the tree
// may call a function.
#pragma once

#include "core/node.hpp"
#include "core/readings.hpp"

namespace sonde::core {

/// The program's counts and values.
class ProgramFigures {
 public:
  enum class Kind : std::uint8_t { count, value, held_value };

  explicit ProgramFigures(Readings& readings) : readings_(readings) {}

  void add(PathId path, std::string_view name, Kind kind, double value);
  /// Until the next call for the name, each read_held() reads the value, if it is a number.
  void hold(std::string_view name, double value);
  void read_held(PathId path);
  void release_all() { held_.clear(); }

 private:
  /// Null if the name cannot be used.
  const FigureIds* find(std::string_view name, Kind kind);

  Readings& readings_;
  std::map<std::string, const FigureIds*, std::less<>> counts_, values_;
  std::vector<std::pair<const FigureIds*, double>> held_;
};

/// An iteration lasts until this thread's next mark in the same visit, or until it ends the loop.
class IterationTimes {
 public:
  explicit IterationTimes(Readings& readings) : readings_(readings) {}

  /// The loop may be another thread's.
  void mark(const Node& loop, Ticks now);
  void end(const Node& loop, Ticks now);

 private:
  struct Mark {
    std::uint64_t visit = 0;
    Ticks time = 0;  ///< 0 if no iteration is under way
  };

  Readings& readings_;
  std::unordered_map<const Node*, Mark> last_marks_;
  unsigned timed_ = 0;
  double ns_per_tick_ = 0;
};

/// The bytes of this thread's system calls for reading and writing, as Linux counts them.
class InputOutput {
 public:
  explicit InputOutput(Readings& readings) : readings_(readings) {}

  /// Gives a path the bytes since the last call; with no path they are passed over.
  void charge(std::optional<PathId> path);
  /// Another thread will have the tree.
  void forget() { seen_.reset(); }

 private:
  using Bytes = std::array<std::uint64_t, 2>;  ///< read and written

  Readings& readings_;
  std::optional<Bytes> seen_;
};

/// The messages of each visit to a region, with those of the regions inside it.
class MessagePatterns {
 public:
  explicit MessagePatterns(Readings& readings) : readings_(readings) {}

  void enter(const Node& region);
  void leave(const Node& region);
  /// `amount` is one of model::amount_metrics, and `peer` is negative if there is none.
  void count(model::MetricId amount, int peer, std::uint64_t bytes) {
    if (!open_.empty()) count_in_visit(amount, peer, bytes);
  }

 private:
  struct Visit {
    const Node* region;
    std::uint64_t number;           ///< of all visits on this thread
    std::array<Spread, 2> sizes{};  ///< sent and received
    std::array<double, 2> peers{};
    double collectives = 0;
  };

  void count_in_visit(model::MetricId amount, int peer, std::uint64_t bytes);
  void record(const Visit& visit, double times);

  Readings& readings_;
  std::vector<Visit> open_;
  std::uint64_t visits_ = 0;
  /// For each direction and peer, the number of the latest visit at its last message.
  std::array<std::unordered_map<int, std::uint64_t>, 2> last_seen_;
  /// For each path, its visits before the first with a message, or nothing once one has had any.
  std::unordered_map<PathId, std::optional<double>> silent_visits_;
};

struct Watchers {
  /// Describes the built-in figures. Call it before a recipe wants any of them.
  static void prepare();

  Readings readings;
  ProgramFigures program{readings};
  IterationTimes iterations{readings};
  InputOutput io{readings};
  MessagePatterns messages{readings};
};

}  // namespace sonde::core
