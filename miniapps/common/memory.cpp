#include "miniapps/common/memory.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include "miniapps/common/console.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/common/world.hpp"

namespace miniapp {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
constexpr std::uint64_t kib = 1024;

/// The number after the word `key`, or with no key the file's first word.
std::optional<std::uint64_t> number_in(const fs::path& path, std::string_view key = "") {
  std::ifstream file(path);
  for (std::string word; !key.empty() && word != key && file >> word;) continue;
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t left(std::uint64_t limit, std::uint64_t used) {
  return limit - std::min(limit, used);
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* cache_prefix;
};
constexpr CgroupFiles cgroup_v1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_"};
constexpr CgroupFiles cgroup_v2{"sys/fs/cgroup", "memory.max", "memory.current", ""};

/// The limit of every group above counts too. File cache is given back on demand.
std::uint64_t left_in_cgroup(const fs::path& root, const CgroupFiles& files, fs::path group) {
  std::uint64_t least = unlimited;
  for (group = group.relative_path();; group = group.parent_path()) {
    const fs::path directory = root / files.mount / group;
    if (const auto limit = number_in(directory / files.limit)) {
      std::uint64_t used = number_in(directory / files.usage).value_or(0);
      for (const std::string cache : {"inactive_file", "active_file"}) {
        used = left(used,
                    number_in(directory / "memory.stat", files.cache_prefix + cache).value_or(0));
      }
      least = std::min(least, left(*limit, used));
    }
    if (group.empty()) return least;
  }
}

std::uint64_t left_on_node(const fs::path& root) {
  const auto free_kib = number_in(root / "proc/meminfo", "MemAvailable:");
  std::uint64_t least = free_kib ? *free_kib * kib : unlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // id:controllers:path
    const bool is_v2 = line.starts_with("0::");
    if (!is_v2 && line.find(":memory:") == line.npos) continue;
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    least = std::min(least, left_in_cgroup(root, is_v2 ? cgroup_v2 : cgroup_v1, group));
  }
  return least;
}

/// Resource limits count the stacks of the threads that are still to be started.
std::uint64_t stack_bytes() {
  pthread_attr_t defaults{};
  std::size_t each = 0;
  ::pthread_attr_init(&defaults);
  ::pthread_attr_getstacksize(&defaults, &each);
  ::pthread_attr_destroy(&defaults);
  return each * (omp_get_max_threads() - 1);
}

std::uint64_t left_under(int resource, const fs::path& root, std::string_view usage) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return left(limit.rlim_cur,
              number_in(root / "proc/self/status", usage).value_or(0) * kib + stack_bytes());
}

}  // namespace

std::uint64_t available_host_bytes(const fs::path& root) {
  return std::min({left_on_node(root) / static_cast<std::uint64_t>(world::node().ranks),
                   left_under(RLIMIT_AS, root, "VmSize:"),
                   left_under(RLIMIT_DATA, root, "VmData:")});
}

void require_bytes(std::string_view where, std::uint64_t needed, std::uint64_t available,
                   std::string_view hint) {
  if (needed <= available) return;
  throw MissingResource(fmt::format("not enough {} memory: {} bytes needed, {} bytes available. {}",
                                    where, with_commas(needed), with_commas(available), hint));
}

void require_memory(const MemoryNeed& need, const Device& device, std::string_view hint) {
  require_bytes("GPU", need.gpu, device.gpu_bytes, hint);
  require_bytes("host", need.host, available_host_bytes(), hint);
}

}  // namespace miniapp
