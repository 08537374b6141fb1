#include "support/headroom.hpp"

#include <sys/quota.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

namespace sonde::support {
namespace {

constexpr std::uint64_t spare_files = 4;

/// Of a quota's two limits, 0 means none.
std::uint64_t left_under(std::uint64_t soft, std::uint64_t hard, std::uint64_t used) {
  const std::uint64_t limit = std::min(soft > 0 ? soft : unlimited, hard > 0 ? hard : unlimited);
  return limit == unlimited ? limit : limit - std::min(limit, used);
}

std::uint64_t left_of_quota(int fd, unsigned type, unsigned id) {
  constexpr long sys_quotactl_fd = 443;  // Linux 5.14; C libraries have no wrapper
  static std::atomic<bool> has_call = true;
  dqblk quota{};
  if (!has_call) return unlimited;
  if (::syscall(sys_quotactl_fd, fd, QCMD(unsigned{Q_GETQUOTA}, type), id, &quota) != 0) {
    // A file system without quotas gives ENOSYS too, but only a kernel without the call does so
    // for a bad descriptor.
    has_call =
        errno != ENOSYS || ::syscall(sys_quotactl_fd, -1, 0, 0, nullptr) == 0 || errno != ENOSYS;
    return unlimited;
  }
  if (left_under(quota.dqb_isoftlimit, quota.dqb_ihardlimit, quota.dqb_curinodes) < spare_files)
    return 0;
  return left_under(quota.dqb_bsoftlimit * QIF_DQBLKSIZE, quota.dqb_bhardlimit * QIF_DQBLKSIZE,
                    quota.dqb_curspace);
}

}  // namespace

std::uint64_t free_on_disk(int fd) noexcept {
  struct statvfs disk {};
  if (::fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0) return unlimited;
  if (disk.f_files > 0 && disk.f_favail < spare_files) return 0;
  return std::min({std::uint64_t{disk.f_bavail} * disk.f_frsize,
                   left_of_quota(fd, USRQUOTA, ::geteuid()),
                   left_of_quota(fd, GRPQUOTA, ::getegid())});
}

std::uint64_t largest_file() noexcept {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : unlimited;
}

}  // namespace sonde::support
