#include "support/free_memory.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <fstream>
#include <optional>

namespace sonde::support {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kib = 1024;

/// The number after the word `key`, or with no key the file's first word.
std::optional<std::uint64_t> number_in_file(const fs::path& path, std::string_view key = "") {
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
    const fs::path directory = group.empty() ? root / files.mount : root / files.mount / group;
    if (const auto limit = number_in_file(directory / files.limit)) {
      std::uint64_t used = number_in_file(directory / files.usage).value_or(0);
      for (const std::string cache : {"inactive_file", "active_file"}) {
        used =
            left(used,
                 number_in_file(directory / "memory.stat", files.cache_prefix + cache).value_or(0));
      }
      least = std::min(least, left(*limit, used));
    }
    if (group.empty()) return least;
  }
}

std::uint64_t left_under(int resource, std::string_view usage, const fs::path& root) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return left(limit.rlim_cur, number_in_file(root / "proc/self/status", usage).value_or(0) * kib);
}

}  // namespace

std::uint64_t memory_left_on_node(const fs::path& root) {
  const auto free_kib = number_in_file(root / "proc/meminfo", "MemAvailable:");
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

std::uint64_t memory_left_under_limits(const fs::path& root) {
  return std::min(left_under(RLIMIT_AS, "VmSize:", root), left_under(RLIMIT_DATA, "VmData:", root));
}

std::uint64_t thread_stack_bytes() {
  pthread_attr_t defaults{};
  std::size_t bytes = 0;
  ::pthread_attr_init(&defaults);
  ::pthread_attr_getstacksize(&defaults, &bytes);
  ::pthread_attr_destroy(&defaults);
  return bytes;
}

}  // namespace sonde::support
