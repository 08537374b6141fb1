// The facts that Adiak collects by itself, under the names that it gives them.
#include <adiak.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <filesystem>

#include "compat/adiak_job.hpp"
#include "compat/notices.hpp"
#include "symbols/mpi_module.hpp"

namespace {

using namespace sonde;
using namespace sonde::compat;
namespace fs = std::filesystem;
using std::chrono::steady_clock;

const std::time_t launch_date = std::time(nullptr);
const steady_clock::time_point launch = steady_clock::now();
// Any thread may ask for a time, and the thread in adiak_fini records it.
std::atomic<bool> wants_wall_time, wants_cpu_time, wants_system_time;

// Set by adiak_init, which the program calls before other threads use Adiak.
FindJob* find_job = nullptr;
const char* job_problem = nullptr;  ///< why there is no job, if a communicator was given

void open_job(const void* communicator) {
  const auto path_of = [](const std::string& name) { return core::recorder().library(name); };
  static const auto& module = *new auto(symbols::open_mpi_module("adiak-mpi", true, path_of));
  if (::access(path_of("adiak-mpi").c_str(), F_OK) != 0) {
    job_problem = "this build of Sonde has no MPI support";
  } else if (module.handle == nullptr) {
    job_problem = module.problem.c_str();
  } else {
    find_job = reinterpret_cast<OpenJob*>(::dlsym(module.handle, "sonde_adiak_job"))(communicator);
  }
}

bool is_alone() { return find_job == nullptr && job_problem == nullptr; }

Job usable_job() {
  if (is_alone()) throw std::runtime_error("adiak_init was given no communicator");
  if (find_job == nullptr) throw std::runtime_error(job_problem);
  if (const std::optional<Job> job = find_job()) return *job;
  throw std::runtime_error("MPI is not running, or has no communicator");
}

std::string set_of(const auto& items) { return fmt::format("[{}]", fmt::join(items, ",")); }

std::string user_name(bool in_full) {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> buffer(16384);
  ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found);
  if (found == nullptr) return std::to_string(::getuid());  // as in many containers
  const std::string details = in_full ? text_of(entry.pw_gecos) : "";
  const std::string full_name = details.substr(0, details.find(','));
  return full_name.empty() ? entry.pw_name : full_name;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::set<std::string> hosts() {
  return is_alone() ? std::set{host_name()} : usable_job().hosts(host_name());
}

/// Such as {"Open MPI", "4.1.4"} from "Open MPI v4.1.4, package: ...".
std::pair<std::string, std::string> mpi_vendor_and_version() {
  const std::string text = usable_job().library;
  const std::size_t first = text.find_first_of("0123456789", text.find(' '));
  if (first == text.npos) return {text, ""};
  std::string vendor = text.substr(0, first);
  for (const char* rest : {" v", " Version", "\n", ":"})
    vendor = vendor.substr(0, vendor.find(rest));
  vendor.erase(vendor.find_last_not_of(" \t") + 1);
  return {vendor, text.substr(first, text.find_first_of(" ,\t\n", first) - first)};
}

std::string cluster_name() {
  const std::string host = host_name();
  const std::string start = host.substr(0, host.find_first_of("0123456789."));
  return start.empty() ? host : start;
}

std::string libraries() {
  std::vector<std::string> paths;
  for (const symbols::Module& module : symbols::loaded_modules()) {
    if (!module.path.empty()) paths.push_back(module.path);
  }
  return set_of(paths);
}

std::string adiak_version() {
  return fmt::format("{}.{}.{}", ADIAK_VERSION, ADIAK_MINOR_VERSION, ADIAK_POINT_VERSION);
}

struct Fact {
  std::string_view name;
  std::string (*find)();  ///< throws std::runtime_error with the reason if there is no value
};

constexpr auto facts = std::to_array<Fact>({
    {"adiakversion", adiak_version},
    {"user", [] { return user_name(true); }},
    {"uid", [] { return user_name(false); }},
    {"launchdate", [] { return std::to_string(launch_date); }},
    {"launchday", [] { return std::to_string(launch_date - launch_date % 86400); }},
    {"executable", [] { return fs::read_symlink("/proc/self/exe").filename().string(); }},
    {"executablepath", [] { return fs::read_symlink("/proc/self/exe").string(); }},
    {"working_directory", [] { return fs::current_path().string(); }},
    {"libraries", libraries},
    {"cluster", cluster_name},
    {"jobsize", [] { return std::to_string(is_alone() ? 1 : usable_job().size); }},
    {"numhosts", [] { return std::to_string(hosts().size()); }},
    {"hostlist", [] { return set_of(hosts()); }},
    {"mpi_version", [] { return usable_job().standard; }},
    {"mpi_library", [] { return usable_job().library; }},
    {"mpi_library_vendor", [] { return mpi_vendor_and_version().first; }},
    {"mpi_library_version", [] { return mpi_vendor_and_version().second; }},
});

/// `name` is that of one of the facts.
int record(std::string_view name) noexcept {
  int status = -1;
  guarded([&] {
    try {
      const std::string value = std::ranges::find(facts, name, &Fact::name)->find();
      sonde_set_metadata(std::string(name).c_str(), value.c_str());
      status = 0;
    } catch (const std::runtime_error& error) {
      notice("Adiak's '{}' is not recorded: {}", name, error.what());
    }
  });
  return status;
}

double seconds(const timeval& time) {
  return (double(time.tv_sec) * 1e6 + double(time.tv_usec)) / 1e6;
}

int ask_for(std::atomic<bool>& time) {
  time = true;
  return 0;
}

[[gnu::destructor]] void at_exit() {
  guarded([] { Notices::get().print(); });
}

}  // namespace

void adiak_init(void* communicator) {
  if (communicator != nullptr) guarded([&] { open_job(communicator); });
}

void adiak_fini(void) {
  rusage used{};
  ::getrusage(RUSAGE_SELF, &used);
  const std::chrono::duration<double> elapsed = steady_clock::now() - launch;
  if (wants_wall_time) sonde_set_metadata_double("walltime", elapsed.count());
  if (wants_cpu_time) sonde_set_metadata_double("cputime", seconds(used.ru_utime));
  if (wants_system_time) sonde_set_metadata_double("systime", seconds(used.ru_stime));
}

int adiak_walltime(void) { return ask_for(wants_wall_time); }
int adiak_cputime(void) { return ask_for(wants_cpu_time); }
int adiak_systime(void) { return ask_for(wants_system_time); }

// Every report has the command line and the host name already.
int adiak_cmdline(void) { return 0; }
int adiak_hostname(void) { return 0; }

int adiak_flush(const char* /*location*/) { return 0; }
int adiak_clean(void) { return 0; }

int adiak_adiakversion(void) { return record("adiakversion"); }
int adiak_user(void) { return record("user"); }
int adiak_uid(void) { return record("uid"); }
int adiak_launchdate(void) { return record("launchdate"); }
int adiak_launchday(void) { return record("launchday"); }
int adiak_executable(void) { return record("executable"); }
int adiak_executablepath(void) { return record("executablepath"); }
int adiak_workdir(void) { return record("working_directory"); }
int adiak_libraries(void) { return record("libraries"); }
int adiak_clustername(void) { return record("cluster"); }
int adiak_job_size(void) { return record("jobsize"); }
int adiak_num_hosts(void) { return record("numhosts"); }
int adiak_hostlist(void) { return record("hostlist"); }
int adiak_mpi_version(void) { return record("mpi_version"); }
int adiak_mpi_library(void) { return record("mpi_library"); }
int adiak_mpi_library_version(void) {
  return record("mpi_library_vendor") | record("mpi_library_version");
}

int adiak_collect_all(void) {
  int status = 0;
  for (const Fact& fact : facts) {
    if (!is_alone() || !fact.name.starts_with("mpi_")) status |= record(fact.name);
  }
  return status;
}
