// sonde calibrate: measures this machine's ceilings, and caches them.
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>

#include <fstream>

#include "calibrate/devices.hpp"
#include "cli/files.hpp"
#include "output/table.hpp"
#include "session/ceilings.hpp"
#include "support/machine.hpp"

namespace sonde::cli {
namespace {

std::vector<model::Ceilings> measure_gpus() {
  const auto path = library_directory() / "libsonde-calibrate-cuda.so";
  std::vector<model::Ceilings> found;
  if (!std::filesystem::exists(path)) return found;
  void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* measure = library != nullptr ? ::dlsym(library, "sonde_measure_gpus") : nullptr;
  if (measure == nullptr) throw std::runtime_error(::dlerror());
  reinterpret_cast<calibrate::MeasureGpus*>(measure)(found);
  return found;
}

void keep(const model::Ceilings& ceilings) {
  session::store(ceilings);
  const auto cell = [](double value, int decimals) {
    return value > 0 ? fmt::format("{:.{}f}", value, decimals) : "";
  };
  const bool is_gpu = ceilings.roofs[0].threads == 0;
  const char* fourth = is_gpu ? "To GPU GB/s" : "Threads";
  const char* fifth = is_gpu ? "To host GB/s" : "";
  output::TextTable table({{"Memory GB/s"}, {"fp32 GFLOP/s"}, {"fp64 GFLOP/s"}, {fourth}, {fifth}},
                          80);
  for (const model::Roof& roof : ceilings.roofs) {
    table.add({0,
               {cell(roof.memory, 1), cell(roof.fp32, 0), cell(roof.fp64, 0),
                is_gpu ? cell(roof.to_device, 1) : cell(roof.threads, 0), cell(roof.to_host, 1)}});
  }
  print(fmt::format("{}, kept in {}\n{}\n", ceilings.device,
                    session::ceilings_file(ceilings.device).string(), table.text()));
}

/// The ranks of a node all come here, and would spoil each other's figures. The lock lasts until
/// the process ends.
void wait_for_other_calibrations() {
  const std::filesystem::path lock = session::node_directory();
  const int fd = ::open(lock.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0 || ::flock(fd, LOCK_EX) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot lock " + lock.string());
}

/// MPI and OpenMP bind the thread that starts this command, and the ceilings are for any later run.
/// The kernel keeps the process within its control group's processors.
void use_all_processors() {
  cpu_set_t all;
  CPU_ZERO(&all);
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) CPU_SET(processor, &all);
  ::sched_setaffinity(0, sizeof all, &all);
}

}  // namespace

int calibrate_machine(const Arguments& given) {
  const std::string only = given.only.value_or("");
  if (given.only && only != "cpu" && only != "gpu")
    refuse("--only: expected cpu or gpu, not '{}'", only);
  if (given.if_missing) {
    wait_for_other_calibrations();
    if (std::filesystem::exists(session::ceilings_file(*given.if_missing))) return 0;
    use_all_processors();
    std::ofstream("/proc/self/oom_score_adj") << 1000;  // so that the program is not the one killed
  }
  const int usable = support::usable_processors();
  const auto to_count = [&](const std::string& text) { return config::to_whole(text, 1, usable); };
  const auto threads = given.threads ? parsed("--threads", *given.threads, to_count) : usable;
  support::check_writable(session::ceilings_file(support::processor_name()));

  if (only != "gpu") keep(calibrate::measure_processor(static_cast<int>(threads)));
  if (only == "cpu") return 0;
  const std::vector<model::Ceilings> gpus = measure_gpus();
  for (const model::Ceilings& gpu : gpus) keep(gpu);
  constexpr const char* none =
      "no GPU was measured: none answers, or this build of Sonde has no CUDA";
  if (gpus.empty() && only == "gpu") throw std::runtime_error(none);
  if (gpus.empty()) print(fmt::format("Note: {}.\n", none));
  return 0;
}

}  // namespace sonde::cli
