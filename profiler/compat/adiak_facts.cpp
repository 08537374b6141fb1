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
#include <fstream>

#include "compat/adiak_job.hpp"
#include "compat/adiak_store.hpp"
#include "compat/notices.hpp"
#include "support/loader.hpp"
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
    find_job = reinterpret_cast<OpenJob*>(
        sonde::support::find_symbol(module.handle, "sonde_adiak_job"))(communicator);
    is_first_rank = find_job().value_or(Job{}).rank == 0;
  }
}

bool is_alone() { return find_job == nullptr && job_problem == nullptr; }

Job usable_job() {
  if (is_alone()) throw std::runtime_error("adiak_init was given no communicator");
  if (find_job == nullptr) throw std::runtime_error(job_problem);
  if (const std::optional<Job> job = find_job()) return *job;
  throw std::runtime_error("MPI is not running, or has no communicator");
}

Items set_of(adiak_type_t type, const auto& texts) {
  Items items{{adiak_set, "", static_cast<int>(texts.size())}};
  for (const std::string& text : texts) items.push_back({type, text});
  return items;
}

Items one(adiak_type_t type, const auto& value) { return {{type, fmt::format("{}", value)}}; }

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

Items libraries() {
  std::vector<std::string> paths;
  for (const symbols::Module& module : symbols::loaded_modules()) {
    if (!module.path.empty()) paths.push_back(module.path);
  }
  return set_of(adiak_path, paths);
}

Items command_line() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return set_of(adiak_string, words);
}

Items own_version() {
  return one(adiak_version,
             fmt::format("{}.{}.{}", ADIAK_VERSION, ADIAK_MINOR_VERSION, ADIAK_POINT_VERSION));
}

fs::path executable() { return fs::read_symlink("/proc/self/exe"); }

struct Fact {
  std::string_view name;
  std::string_view subcategory;
  Items (*find)();  ///< throws std::runtime_error with the reason if there is no value
  bool is_in_every_report = false;
};

constexpr auto facts = std::to_array<Fact>({
    {"adiakversion", "runinfo", own_version},
    {"user", "runinfo", [] { return one(adiak_string, user_name(true)); }},
    {"uid", "runinfo", [] { return one(adiak_string, user_name(false)); }},
    {"launchdate", "runinfo", [] { return one(adiak_date, launch_date); }},
    {"launchday", "runinfo", [] { return one(adiak_date, launch_date - launch_date % 86400); }},
    {"executable", "binary", [] { return one(adiak_string, executable().filename().string()); }},
    {"executablepath", "binary", [] { return one(adiak_path, executable().string()); }},
    {"working_directory", "runinfo", [] { return one(adiak_path, fs::current_path().string()); }},
    {"libraries", "binary", libraries},
    {"cmdline", "runinfo", command_line, true},
    {"hostname", "host", [] { return one(adiak_string, host_name()); }, true},
    {"cluster", "host", [] { return one(adiak_string, cluster_name()); }},
    {"jobsize", "mpi", [] { return one(adiak_uint, is_alone() ? 1 : usable_job().size); }},
    {"numhosts", "mpi", [] { return one(adiak_uint, hosts().size()); }},
    {"hostlist", "host", [] { return set_of(adiak_string, hosts()); }},
    {"mpi_version", "mpi", [] { return one(adiak_version, usable_job().standard); }},
    {"mpi_library", "mpi", [] { return one(adiak_string, usable_job().library); }},
    {"mpi_library_vendor", "mpi", [] { return one(adiak_string, mpi_vendor_and_version().first); }},
    {"mpi_library_version", "mpi",
     [] { return one(adiak_version, mpi_vendor_and_version().second); }},
});

/// `name` is that of one of the facts.
int record(std::string_view name) noexcept {
  int status = -1;
  guarded([&] {
    try {
      const Fact& fact = *std::ranges::find(facts, name, &Fact::name);
      const Label label{std::string(name), adiak_general, std::string(fact.subcategory)};
      (fact.is_in_every_report ? remember : publish)(label, fact.find());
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
  const auto record_time = [](const char* name, double time) {
    guarded([&] { publish({name, adiak_performance, "timing"}, one(adiak_timeval, time)); });
  };
  if (wants_wall_time) record_time("walltime", elapsed.count());
  if (wants_cpu_time) record_time("cputime", seconds(used.ru_utime));
  if (wants_system_time) record_time("systime", seconds(used.ru_stime));
}

int adiak_walltime(void) { return ask_for(wants_wall_time); }
int adiak_cputime(void) { return ask_for(wants_cpu_time); }
int adiak_systime(void) { return ask_for(wants_system_time); }

int adiak_flush(const char* /*location*/) { return 0; }

int adiak_cmdline(void) { return record("cmdline"); }
int adiak_hostname(void) { return record("hostname"); }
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
