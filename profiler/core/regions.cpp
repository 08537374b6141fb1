// The entry points for regions: those of the public API, and those of sources.
#include <sonde/sonde.h>

#include "core/process.hpp"

int sonde_detail_measuring = 0;

/// The regions open on this thread that no lane knows of, having begun before measuring did.
__thread int64_t sonde_detail_unmeasured __attribute__((tls_model("initial-exec"))) = 0;

namespace sonde::core {
namespace {

using model::RowKind;

Lane& lane() {
  if (this_lane != nullptr) [[likely]] {
    return *this_lane;
  }
  return Process::get().claim_lane();
}

/// Null if memory ran out.
[[gnu::always_inline]] inline Node* begin(RowKind kind, std::string_view name) noexcept {
  try {
    return lane().begin(kind, name);
  } catch (const std::exception&) {
    return nullptr;
  }
}

[[gnu::cold]] void end_out_of_turn(std::string_view name, Ticks now) noexcept {
  if (Process::is_forked_child()) return;
  try {
    if (const auto fault = lane().recover(name, now)) Process::get().note_mismatch(*fault);
  } catch (const std::exception&) {
    return;  // out of memory: the region stays open, and the report will say so
  }
}

std::optional<PathId> begin_call(std::string_view name) noexcept {
  const Node* node = sonde_detail_on() != 0 ? begin(RowKind::cuda_api, name) : nullptr;
  return node != nullptr ? std::optional(node->path) : std::nullopt;
}

void end_call(std::string_view name) noexcept { sonde_detail_end(name.data(), name.size()); }

}  // namespace

const SourceHost& source_host() {
  static constexpr SourceHost host{
      begin_call, end_call, [](PathId path) { return Process::get().paths().step(path).parent; }};
  return host;
}

}  // namespace sonde::core

using namespace sonde::core;

void sonde_detail_begin(const char* name, size_t length) { begin(RowKind::region, {name, length}); }

void sonde_detail_begin_loop(const char* name, size_t length) {
  begin(RowKind::loop, {name, length});
}

void sonde_detail_end(const char* name, size_t length) {
  const Ticks now = Clock::now();
  Lane* const own = this_lane;
  if (own != nullptr && own->top_is({name, length})) [[likely]] {
    own->pop(now);
  } else if (sonde_detail_unmeasured > 0 && (own == nullptr || own->top() == nullptr)) {
    --sonde_detail_unmeasured;
  } else {
    end_out_of_turn({name, length}, now);
  }
}

void* sonde_detail_begin_scope(const char* name, size_t length, int is_loop) {
  return begin(is_loop != 0 ? RowKind::loop : RowKind::region, {name, length});
}

void sonde_detail_end_scope(void* scope) {
  const Ticks now = Clock::now();
  Lane* const own = this_lane;
  if (own != nullptr && own->top() == scope) [[likely]] {
    own->pop(now);
  } else {
    end_out_of_turn(static_cast<Node*>(scope)->step.name, now);
  }
}

void sonde_detail_iteration(void) {
  if (this_lane != nullptr) this_lane->count_iteration();
}

sonde_path sonde_current_path(void) {
  try {
    return sonde_detail_on() != 0 ? lane().current_path() : root_path;
  } catch (const std::exception&) {
    return root_path;
  }
}

void sonde_set_thread_parent(sonde_path parent) {
  if (sonde_detail_on() == 0) return;
  try {
    lane().set_parent(parent < Process::get().paths().size() ? parent : Lane::automatic_parent);
  } catch (const std::exception&) {
    return;
  }
}
