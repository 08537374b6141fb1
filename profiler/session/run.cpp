#include "session/run.hpp"

#include <unistd.h>

#include <list>
#include <sstream>

#include "model/sample_clock.hpp"

namespace sonde::session {
namespace {

namespace fs = std::filesystem;
using std::chrono::system_clock;

constexpr const char* run_variable = "SONDE_RUN";          ///< its pid, its start, its directory
constexpr const char* program_variable = "SONDE_RUN_PID";  ///< of the command or program above

constexpr auto launchers = std::to_array<std::string_view>(
    {"sh",      "bash",    "dash",    "zsh",       "ksh",        "csh",           "tcsh",
     "fish",    "busybox", "env",     "time",      "timeout",    "nice",          "nohup",
     "numactl", "taskset", "stdbuf",  "xargs",     "make",       "mpirun",        "mpiexec",
     "orterun", "orted",   "prterun", "prte",      "prted",      "mpiexec.hydra", "hydra_pmi_proxy",
     "srun",    "setarch", "setsid",  "chroot",    "setpriv",    "capsh",         "runuser",
     "unshare", "nsenter", "bwrap",   "apptainer", "singularity"});

Run read_run() {
  Run run;
  const char* value = std::getenv(run_variable);
  std::istringstream words(value != nullptr ? value : "");
  pid_t first = 0;
  system_clock::rep start = 0;
  if (!(words >> first >> start >> run.directory)) return {};
  run.start = system_clock::time_point(system_clock::duration(start));

  std::error_code unknown;
  const std::string name = fs::read_symlink("/proc/self/exe", unknown).filename();
  if (std::ranges::count(launchers, name) > 0) {
    run.part = Part::launcher;
    return run;
  }
  const std::string own = std::to_string(::getpid());
  offer_variable(program_variable, own.c_str());
  const char* program = std::getenv(program_variable);
  run.part = program == nullptr || program != own ? Part::helper : Part::program;
  if (first == ::getpid()) run.part = Part::command;
  return run;
}

}  // namespace

const Run& this_run() {
  static const Run* const run = new Run(read_run());
  return *run;
}

void begin_run_in_environment() {
  std::ostringstream words;
  words << ::getpid() << ' ' << system_clock::now().time_since_epoch().count() << ' '
        << fs::current_path();
  ::setenv(run_variable, words.str().c_str(), 1);
  ::unsetenv(program_variable);
}

bool is_worth_reporting(const model::Profile& profile) {
  const Part part = this_run().part;
  if (part == Part::whole || part == Part::command) return true;
  if (!profile.tree.rows().empty() || profile.job_size > 1) return true;
  // Every process has samples: the compiler that Devito calls, and the `mkdir` of a job script.
  model::Number samples = 0;
  profile.column("samples").for_each([&](model::PathId path, model::Number count) {
    // By the wall clock its `sleep` and `tee` have many, but none with a source line.
    const bool has_line = profile.tree[path].location.line > 0;
    while (profile.tree.kind(path) == model::FrameKind::function) path = profile.tree.parent(path);
    if (has_line || profile.tree[path].detail != model::sample_clock::off_cpu) samples += count;
  });
  return part == Part::program && samples >= 10;
}

void offer_variable(const char* name, const char* value) {
  if (std::getenv(name) != nullptr) return;
  static auto& arrays = *new std::list<std::vector<char*>>;
  if (::setenv(name, value, 0) != 0) return;
  char** end = environ;
  while (*end != nullptr) ++end;
  environ = arrays.emplace_back(environ, end + 1).data();
}

}  // namespace sonde::session
