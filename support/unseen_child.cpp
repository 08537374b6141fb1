#include "support/unseen_child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

#include "support/descriptors.hpp"

namespace sonde::support {
namespace {

using Clock = std::chrono::steady_clock;

/// Shared with the parent process of the command. The host's thread sleeps while that one runs.
struct Errand {
  std::vector<char*> words;
  std::vector<char*> environment;
  Clock::time_point deadline;
  int error = ECANCELED;  ///< of starting the command
  int status = 0;
  bool is_late = false;
  std::array<char, 512> message{};  ///< the start of its stderr, and then a zero
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);  // the last stays null
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Leaves /dev/null as stdin and stdout, and a pipe as stderr. Returns the pipe's other end, or -1.
int replace_descriptors() {
  if (!use_own_descriptors(-1)) return -1;
  const int null = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::dup2(null, stream) < 0) return -1;
  }
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0 || ::dup2(ends[1], STDERR_FILENO) < 0) return -1;
  ::close(ends[1]);
  return ends[0];
}

/// False if the deadline comes before the end of the pipe.
bool read_to_end(int pipe, Errand& errand) {
  std::array<char, 512> piece{};
  for (std::size_t kept = 0;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(errand.deadline - Clock::now());
    pollfd state{pipe, POLLIN, 0};
    if (left.count() <= 0) return false;
    if (::poll(&state, 1, static_cast<int>(left.count())) <= 0) continue;
    const ssize_t count = ::read(pipe, piece.data(), piece.size());
    if (count <= 0) return true;
    const std::size_t taken = std::min<std::size_t>(count, errand.message.size() - 1 - kept);
    std::copy_n(piece.begin(), taken, errand.message.begin() + kept);
    kept += taken;
  }
}

/// A process that calls exec always sends SIGCHLD when it ends, so this one stands between the host
/// and the command. It runs in the host's memory, and so allocates nothing and takes no lock.
int be_the_parent(void* shared) {
  Errand& errand = *static_cast<Errand*>(shared);
  std::signal(SIGCHLD, SIG_DFL);  // a host that ignores it would lose the status
  const int pipe = replace_descriptors();
  if (pipe < 0) {
    errand.error = errno;
    return 0;
  }
  sigset_t none;
  ::sigemptyset(&none);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t command = 0;
  const int error = ::posix_spawn(&command, errand.words[0], nullptr, &attributes,
                                  errand.words.data(), errand.environment.data());
  if (error == 0) {
    ::close(STDERR_FILENO);
    errand.is_late = !read_to_end(pipe, errand);
    if (errand.is_late) ::kill(command, SIGKILL);
    ::waitpid(command, &errand.status, 0);
  }
  errand.error = error;
  return 0;
}

}  // namespace

void run_unseen(std::vector<std::string> words, std::vector<std::string> environment,
                std::chrono::seconds limit) {
  Errand errand{pointers_to(words), pointers_to(environment), Clock::now() + limit};
  std::vector<char> stack(std::size_t{256} << 10U);
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  // With no signal among the flags its end sends none, and only __WALL or __WCLONE waits for it.
  const pid_t parent =
      ::clone(be_the_parent, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &errand);
  if (parent < 0) errand.error = errno;
  if (parent > 0) ::waitpid(parent, nullptr, __WALL);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);

  if (errand.error != 0)
    throw std::system_error(errand.error, std::generic_category(), "cannot run " + words[0]);
  if (errand.is_late)
    throw std::runtime_error(fmt::format("{} took more than {} s", words[0], limit.count()));
  if (WIFSIGNALED(errand.status))
    throw std::runtime_error(
        fmt::format("{} ended by signal {}", words[0], WTERMSIG(errand.status)));
  if (errand.status == 0) return;
  const std::string message = errand.message.data();
  throw std::runtime_error(message.empty() ? words[0] + " failed"
                                           : message.substr(0, message.find('\n')));
}

}  // namespace sonde::support
