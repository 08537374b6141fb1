// One execution of a parallel region, whichever runtime tells of it.
#pragma once

#include <fmt/core.h>

#include <mutex>
#include <set>

#include "sources/openmp/joins.hpp"
#include "support/function_names.hpp"
#include "symbols/modules.hpp"
#include "symbols/symbol_table.hpp"

namespace sonde::openmp {

inline constexpr std::string_view barrier = "omp barrier";
inline constexpr std::string_view task_wait = "omp taskwait";
inline constexpr std::string_view task = "omp task";

constexpr core::RowType parallel_row{model::FrameKind::parallel, "openmp"};
constexpr core::RowType task_row{model::FrameKind::task, "openmp"};
constexpr core::RowType barrier_row{model::FrameKind::barrier, "openmp"};

inline bool is_wanted() { return core::recorder().wants(model::feature::openmp); }

/// Every thread has a row for the region, on the same path. The thread that starts the region makes
/// and destroys the Team, and so ends the rows of all threads, with the last barrier in them.
class Team {
 public:
  /// `code` is the region's outlined function, or an address in the function that starts it.
  explicit Team(const void* code) noexcept {
    try {
      leader_ = core::recorder().enter(parallel_row, name_of(code));
    } catch (const std::exception&) {
      return;  // out of memory: this region is not measured
    }
    if (leader_ == nullptr || !is_traced()) return;
    number_ = ++traced_teams;
    release(Join::fork, link_to(Subject::team, number_));
  }

  ~Team() {
    if (leader_ == nullptr) return;
    for (core::ThreadTree* worker : workers_) core::recorder().teams().leave(worker, leader_);
    core::recorder().teams().end(leader_);
  }

  /// Each worker calls this, with its number in the team.
  void join(unsigned thread) noexcept {
    if (leader_ == nullptr) return;
    core::ThreadTree* tree = core::recorder().teams().join(leader_, thread);
    if (tree == nullptr) return;
    if (number_ != 0) acquire(Join::fork, link_to(Subject::team, number_));
    try {
      const std::scoped_lock lock(mutex_);
      workers_.push_back(tree);
    } catch (const std::exception&) {
      core::recorder().teams().leave(tree, leader_);
    }
  }

  /// Unique in the process, or 0 if the team is not traced.
  [[nodiscard]] std::uint64_t number() const { return number_; }

 private:
  /// `solve #1` for GCC's outlined functions; otherwise `solve+0x4a`, or `libsolve.so+0x124a`.
  static std::string describe(const void* code,
                              std::map<std::string, symbols::SymbolTable>& tables) {
    const auto module = symbols::module_at(code);
    if (!module) return "?";
    const std::uint64_t address = reinterpret_cast<std::uintptr_t>(code) - module->bias;
    const auto* function =
        tables.try_emplace(module->file(), module->file()).first->second.function_at(address);
    if (function == nullptr) return fmt::format("{}+{:#x}", module->name(), address);
    const std::string_view symbol = function->symbol;
    const std::string name =
        support::bare_name(support::demangled(std::string(symbol.substr(0, symbol.find('.')))));
    constexpr std::string_view outlined = "._omp_fn.";
    const std::size_t mark = symbol.rfind(outlined);
    if (mark != symbol.npos)
      return fmt::format("{} #{}", name, symbol.substr(mark + outlined.size()));
    return fmt::format("{}+{:#x}", name, address - function->address);
  }

  static std::string_view name_of(const void* code) {
    struct Known {
      std::mutex mutex;  ///< guards all members, for the threads that start regions
      std::uint64_t generation = 0;
      std::map<const void*, std::string_view> by_code;
      std::set<std::string> names;  ///< kept for good, since other threads have views of them
      std::map<std::string, symbols::SymbolTable> tables;
    };
    static Known& known = *new Known;
    const std::uint64_t generation = symbols::loader_generation();
    const std::scoped_lock lock(known.mutex);
    // Another library may now be where an unloaded one was.
    if (std::exchange(known.generation, generation) != generation) known.by_code.clear();
    std::string_view& name = known.by_code[code];
    if (name.empty()) {
      core::recorder().announce(model::feature::openmp);
      name = *known.names.insert("omp parallel " + describe(code, known.tables)).first;
    }
    return name;
  }

  static inline std::atomic<std::uint64_t> traced_teams{0};  ///< any leader raises it

  // Set before the workers start, who only read them.
  core::Node* leader_ = nullptr;
  std::uint64_t number_ = 0;

  std::mutex mutex_;
  /// Workers add themselves under the mutex. The leader reads it after the last barrier.
  std::vector<core::ThreadTree*> workers_;
};

}  // namespace sonde::openmp
