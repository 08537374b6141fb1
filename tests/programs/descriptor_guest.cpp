// Programs that close, replace or count on their file descriptors. They know nothing of Sonde.
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cwchar>
#include <filesystem>
#include <thread>

#include "tests/programs/burn.hpp"
#include "tests/programs/scenarios.hpp"

namespace {

using namespace std::chrono_literals;

/// The files take the numbers that have just become free, and stay open.
void write_data() {
  for (const char* name : {"a.dat", "b.dat", "c.dat", "d.dat"})
    std::fputs("1 2 3\n", std::fopen(name, "w"));
  burn(0.1);
}

void closes_streams() {
  std::fclose(stdout);
  std::fclose(stderr);
  write_data();
}

void redirects_streams() {
  ::dup2(::open("a.dat", O_WRONLY | O_CREAT, 0666), STDOUT_FILENO);
  if (std::freopen("b.dat", "w", stderr) != nullptr) write_data();
}

void closes_up_to_its_limit() {
  for (int fd = 0; fd < ::getdtablesize(); ++fd) ::close(fd);
  write_data();
}

void closes_everything() {
  std::vector<int> all;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    all.push_back(std::stoi(entry.path().filename()));
  for (const int fd : all) ::close(fd);
  write_data();
}

void writes_wide_text() {
  std::fwide(stdout, 1);
  std::fwide(stderr, 1);
  write_data();
}

void counts_on_numbers() {
  int surprises = 0;
  for (const auto end = std::chrono::steady_clock::now() + 700ms;
       std::chrono::steady_clock::now() < end;) {
    for (const int fd : {0, 3, 4, 5}) ::close(fd);
    for (const int fd : {0, 3, 4, 5}) surprises += ::open("/dev/null", O_WRONLY) != fd ? 1 : 0;
    for (const int fd : {0, 3, 4, 5}) surprises += ::write(fd, "x", 1) != 1 ? 1 : 0;
  }
  int last = 0;
  for (int fd = 0; fd >= 0; fd = ::open("/dev/null", O_RDONLY)) last = fd;
  ::close(last);
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  std::printf("%d surprises, last %d of %lu\n", surprises, last, limit.rlim_cur);
}

/// The child lives until its input ends. Whoever reads the parent's output must not wait for that.
void starts_a_daemon() {
  if (::fork() != 0) return;
  ::close(STDOUT_FILENO);
  ::close(STDERR_FILENO);
  while (std::getchar() != EOF) continue;
}

/// The process ends with its last thread, which must still be able to flush this.
void leaves_text_behind() {
  std::fputs("still buffered", stdout);
  ::pthread_exit(nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"closes_streams", closes_streams},
               {"redirects_streams", redirects_streams},
               {"closes_up_to_its_limit", closes_up_to_its_limit},
               {"closes_everything", closes_everything},
               {"writes_wide_text", writes_wide_text},
               {"counts_on_numbers", counts_on_numbers},
               {"starts_a_daemon", starts_a_daemon},
               {"leaves_text_behind", leaves_text_behind}},
              argc, argv);
}
