// Collects the GPU's records while the contexts that hold them still exist.
#include "sources/cuda/sharing.hpp"
#include "sources/cuda/source.hpp"

namespace sonde::cuda {
namespace {

std::recursive_mutex exit_mutex;      ///< held by the thread that drains, so that an exit waits
std::atomic<bool> has_exited{false};  ///< set by the thread that exits

}  // namespace

void drain(Flush what, std::optional<gpu::Contexts::Choice> awaited) {
  const std::scoped_lock lock(exit_mutex);
  if (has_exited || !source->has_seen_context || !source->attribution.has_listeners()) return;
  try {
    if (awaited) source->contexts.wait_for(*awaited);
  } catch (const std::exception&) {
    // No thread could be started to wait, so the work that is under way will be counted as lost.
  }
  flush_activity_records(what);
}

void drain_for_report(bool is_final) {
  is_final ? drain(Flush::everything) : drain(Flush::finished, std::nullopt);
}

void drain_at_exit() {
  if (::getpid() != source->pid) return void(has_exited = true);
  sharing::end();
  const std::scoped_lock lock(exit_mutex);
  drain(Flush::everything);
  has_exited = true;
}

}  // namespace sonde::cuda
