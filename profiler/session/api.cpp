// The C API for managers and metadata, and what happens at load and at exit.
#include "config/caliper_dialect.hpp"
#include "config/caliper_settings.hpp"
#include "session/job.hpp"
#include "session/manager.hpp"
#include "session/pending_output.hpp"
#include "session/run.hpp"
#include "symbols/unwinder.hpp"

namespace {

using namespace sonde;
using namespace sonde::session;
namespace streams = core::streams;

void on(const sonde_manager* manager, auto call) noexcept {
  if (manager == nullptr) return;
  core::watch::read_own_io(true);
  serialised(call);
  core::watch::read_own_io(false);
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

void set_metadata(const char* key, const auto& value) noexcept {
  if (core::Locking::is_under_way()) return;
  const core::Locking locking;
  guarded([&] { core::Process::get().set_metadata(text_of(key), fmt::format("{}", value)); });
}

/// `origin` names where the configuration comes from.
void start_unchecked(std::string_view origin, const std::string& config) {
  const auto warn = [&](std::string_view message, std::string_view outcome = "") {
    if (this_run().part <= Part::command)
      core::warn(fmt::format("{}: {}{}", origin, message, outcome));
  };
  constexpr std::string_view is_lost = " (nothing is measured)";
  config::Translation usable;
  try {
    usable =
        config::CaliperDialect().translate(config, config::CaliperDialect::Tolerance::any_item);
  } catch (const config::ConfigError& error) {
    return warn(error.what(), is_lost);
  }
  sonde_manager& manager = managers().alive.emplace_back();
  if (this_run().part != Part::whole) manager.leave_checks_to_the_run();
  const sonde_status status = manager.add(usable.text);
  for (const std::string& warning : usable.warnings) {
    const bool is_all_left_out = status == SONDE_OK && sonde_detail_on() == 0;
    if (config::speaks_for_the_job()) warn(warning, is_all_left_out ? is_lost : "");
  }
  if (status == SONDE_HELP) {
    streams::write(streams::Stream::error, manager.message());
  } else if (status != SONDE_OK) {
    warn(manager.message(), status == SONDE_NO_GPU ? "" : is_lost);
  }
  manager.start();
}

void start_as_caliper_would() {
  config::CaliperSettings settings;
  try {
    settings = config::read_caliper_settings();
  } catch (const config::ConfigError& error) {
    if (config::speaks_for_the_job())
      core::warn(fmt::format("{}; of Caliper's settings only the variable CALI_CONFIG is used",
                             error.what()));
    settings.config = text_of(std::getenv("CALI_CONFIG"));
  }
  if (!settings.config.empty())
    serialised([&] { start_unchecked("CALI_CONFIG", settings.config); });
  if (settings.from_services.empty()) return;
  std::string unused;
  for (const auto& [key, value] : settings.unused)
    unused +=
        (unused.empty() ? "" : ", ") + (key == "CALI_SERVICES_ENABLE" ? "services " + value : key);
  if (!unused.empty() && config::speaks_for_the_job()) {
    core::warn(fmt::format("Caliper's services are run as {}; these settings have no effect: {}",
                           settings.from_services, unused));
  }
  serialised([&] { start_unchecked("CALI_SERVICES_ENABLE", settings.from_services); });
}

void configure_from_environment() {
  const core::GuestScope guest;
  if (this_run().part == Part::launcher) return;
  const std::string config = text_of(std::getenv("SONDE_CONFIG"));
  if (config.empty()) return start_as_caliper_would();
  serialised([&] { start_unchecked("SONDE_CONFIG", config); });
}

[[gnu::constructor]] void at_load() {
  streams::remember();
  guarded([] {
    this_run();
    library_path("");
  });
  guarded(configure_from_environment);
}

bool is_in_the_allocator(std::uintptr_t address) {
  constexpr auto functions =
      std::to_array<std::string_view>({"malloc", "calloc", "realloc", "free", "cfree", "memalign",
                                       "posix_memalign", "aligned_alloc"});
  Dl_info found{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (::dladdr(reinterpret_cast<void*>(address), &found) == 0 || found.dli_sname == nullptr)
    return false;
  std::string_view name = found.dli_sname;
  if (constexpr std::string_view alias = "__libc_"; name.starts_with(alias))
    name.remove_prefix(alias.size());
  return std::ranges::count(functions, name) > 0;
}

/// Whether the calling thread is in a signal handler that interrupted malloc() or its like. The
/// heap may then be locked or half changed, so nothing may be allocated.
bool has_interrupted_the_allocator() noexcept {
  static constinit symbols::Unwinder unwinder;
  const int errno_before = errno;
  unwinder.ask_the_loader();
  ucontext_t here{};
  ::getcontext(&here);
  symbols::Registers frame = symbols::Registers::of(here);
  symbols::SafeMemory stack;
  // The exit handlers, the signal's handler and the allocator are all close to the top.
  constexpr int most_frames = 32;
  bool is_found = false;
  for (int count = 0; count < most_frames && !is_found; ++count) {
    if (unwinder.step(frame, stack) != symbols::Unwinder::Step::to_caller) break;
    is_found = is_in_the_allocator(frame.address);
  }
  errno = errno_before;
  return is_found;
}

/// If not, it says why, once, and without allocating.
bool may_report_at_exit() {
  const bool is_in_profiler = core::Locking::is_under_way();
  if (sonde_detail_on() == 0) return !is_in_profiler;
  if (!is_in_profiler && !has_interrupted_the_allocator()) return true;
  static std::atomic_flag has_told;
  if (has_told.test_and_set()) return false;
  const core::GuestScope guest;
  streams::write(streams::Stream::error, is_in_profiler
                                             ? "sonde: no report: exit() was called by a signal "
                                               "handler that interrupted the profiler\n"
                                             : "sonde: no report: exit() was called by a signal "
                                               "handler that interrupted malloc or free\n");
  return false;
}

/// Runs after the program's own exit handlers and static destructors.
[[gnu::destructor]] void at_exit() {
  if (!may_report_at_exit()) return;
  serialised([] {
    for (sonde_manager& manager : managers().alive) guarded([&] { manager.stop(true); });
    if (sonde_detail_on() != 0) flush_all_pending_output();
    Destination::set_stage(Stage::at_exit);
    for (sonde_manager& manager : managers().alive) guarded([&] { manager.finish(true); });
    Job::get().abandon();
  });
}

}  // namespace

sonde_manager* sonde_manager_create(void) {
  sonde_manager* created = nullptr;
  serialised([&] { created = &managers().alive.emplace_back(); });
  return created;
}

void sonde_manager_destroy(sonde_manager* manager) {
  if (manager == nullptr || (managers().is_exiting && !may_report_at_exit())) return;
  on(manager, [&] {
    manager->finish(managers().is_exiting);
    managers().alive.remove_if([&](const sonde_manager& other) { return &other == manager; });
  });
}

sonde_status sonde_manager_add(sonde_manager* manager, const char* config) {
  sonde_status status = SONDE_BAD_CONFIG;
  on(manager, [&] { status = manager->add(text_of(config)); });
  return status;
}

sonde_status sonde_manager_set_default(sonde_manager* manager, const char* recipe,
                                       const char* option, const char* value) {
  sonde_status status = SONDE_BAD_CONFIG;
  on(manager,
     [&] { status = manager->set_default(text_of(recipe), text_of(option), text_of(value)); });
  return status;
}

const char* sonde_manager_message(const sonde_manager* manager) {
  const char* message = "the profiler is not available in this process";
  on(manager, [&] { message = manager->message().c_str(); });
  return message;
}

int sonde_manager_wants_gpu(const sonde_manager* manager) {
  bool wants = false;
  on(manager, [&] { wants = manager->wants_gpu(); });
  return wants ? 1 : 0;
}

void sonde_manager_start(sonde_manager* manager) {
  on(manager, [&] {
    // Registered after a static ConfigManager was made, this runs before the manager is destroyed.
    [[maybe_unused]] static const int once = std::atexit([] { managers().is_exiting = true; });
    manager->start();
  });
}

void sonde_manager_stop(sonde_manager* manager) {
  on(manager, [&] { manager->stop(); });
}

void sonde_manager_flush(sonde_manager* manager) {
  on(manager, [&] {
    guarded([&] { manager->flush(); });
    Job::get().deliver_queued();
  });
}

void sonde_set_metadata(const char* key, const char* value) {
  set_metadata(key, value != nullptr ? value : "");
}

void sonde_set_metadata_int(const char* key, int64_t value) { set_metadata(key, value); }

void sonde_set_metadata_double(const char* key, double value) { set_metadata(key, value); }

const char* sonde_version(void) { return SONDE_VERSION; }
