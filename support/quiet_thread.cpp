#include "support/quiet_thread.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "support/free_memory.hpp"

namespace sonde::support {
namespace {

/// `id (name) state ...`; empty once the thread is gone.
std::string status_of(const std::filesystem::path& thread) {
  std::string line;
  std::getline(std::ifstream(thread / "stat"), line);
  return line;
}

bool has_ended(const std::string& status) {
  const std::size_t end = status.rfind(") ");
  return end != status.npos && status[end + 2] == 'Z';
}

}  // namespace

void require_room_for_thread() {
  constexpr Headroom beside_stack{0, 7, std::uint64_t{2} << 30U};
  if (!beside_stack.allows(0, thread_stack_bytes(), memory_left_under_limits()))
    throw std::runtime_error("there is not enough memory for a thread of Sonde's");
}

bool HostWatch::has_left() noexcept try {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return false;
  next_look_ = now + period;
  // The link goes with the main thread, and asking for it takes no descriptor and no memory.
  if (char first = 0; ::readlink("/proc/self/exe", &first, 1) > 0) return false;
  const std::filesystem::path threads = "/proc/self/task";
  if (!has_ended(status_of(threads / std::to_string(::getpid())))) return false;
  for (const auto& thread : std::filesystem::directory_iterator(threads)) {
    const std::string status = status_of(thread);
    if (!has_ended(status) && status.find(std::string(" (") + quiet_name + ") ") == status.npos)
      return false;
  }
  return true;
} catch (const std::exception&) {
  return false;
}

}  // namespace sonde::support
