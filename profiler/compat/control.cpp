// Caliper's ConfigManager and its low-level settings.
#include <caliper/cali-manager.h>
#include <caliper/cali-mpi.h>
#include <caliper/cali.h>
#include <caliper/cali_datatracker.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "compat/notices.hpp"
#include "config/caliper_dialect.hpp"
#include "config/caliper_settings.hpp"
#include "support/loader.hpp"
#include "support/text.hpp"

namespace {

using namespace sonde::compat;
using namespace sonde::config;

struct Manager {
  sonde::ConfigManager profiler;
  CaliperDialect dialect;
  std::string error;
};

/// What any manager has defined, since a check is of no manager.
struct Definitions {
  static Definitions& get() {
    static auto* const all = new Definitions;
    return *all;
  }

  std::mutex mutex;  ///< guards the dialect, for all threads
  CaliperDialect dialect;
};

void on(const cali_ConfigManager* self, auto call) noexcept {
  if (self != nullptr && self->addr != nullptr)
    guarded([&] { call(*static_cast<Manager*>(self->addr)); });
}

void hand_over(const char* text, cali_SHROUD_array* array) {
  char* copy = ::strdup(text);
  array->cxx.addr = copy;
  array->addr.ccharp = text_of(copy);
  array->elem_len = std::strlen(array->addr.ccharp);
}

void define(const cali_ConfigManager* self, const char* what, auto call) noexcept {
  on(self, [&](Manager& manager) {
    try {
      call(manager.dialect);
      const std::scoped_lock lock(Definitions::get().mutex);
      call(Definitions::get().dialect);
    } catch (const ConfigError& error) {
      notice("Caliper's {} has no effect: {}", what, error.what());
    }
  });
}

/// The items that are the program's own go to `extra`, unless that is null.
Translation translate(CaliperDialect& dialect, const char* config, cali_detail_extra* extra,
                      void* context) {
  const CaliperDialect::OnUnknown hand_on = [&](const Item& item) {
    extra(context, item.name.c_str(), item.value.value_or("").c_str());
  };
  return dialect.translate(text_of(config), CaliperDialect::Tolerance::what_caliper_has,
                           extra != nullptr ? hand_on : nullptr);
}

void follow_setting(std::string_view key, std::string_view value) {
  if (is_always_followed(key, value)) return;
  const bool asks_to_measure = key == "CALI_SERVICES_ENABLE" || key == "CALI_CONFIG" ||
                               key == "CALI_CONFIG_FILE" || key == "CALI_CONFIG_PROFILE";
  const char* advice = asks_to_measure ? "; name a recipe in the variable CALI_CONFIG instead" : "";
  const auto text = fmt::format("Caliper's setting {}={} has no effect{}", key, value, advice);
  Notices::get().add(text, !asks_to_measure);
}

/// libsonde has read the same settings, and has spoken of those that it runs as recipes or cannot
/// read.
[[gnu::constructor]] void at_load() {
  guarded([] {
    try {
      const CaliperSettings settings = read_caliper_settings();
      if (!settings.from_services.empty() || !speaks_for_the_job()) return;
      for (const auto& [key, value] : settings.unused) follow_setting(key, value);
    } catch (const ConfigError&) {
      return;
    }
  });
}

/// Caliper finds MPI however a program is linked, but Sonde only through libsonde-mpi.
bool has_mpi_passed_by() {
  const auto ask = reinterpret_cast<int (*)(int*)>(
      sonde::support::find_symbol(RTLD_DEFAULT, "PMPI_Initialized"));
  int has_started = 0;
  if (ask != nullptr) ask(&has_started);
  Dl_info first{};
  return has_started != 0 &&
         ::dladdr(sonde::support::find_symbol(RTLD_DEFAULT, "MPI_Barrier"), &first) != 0 &&
         std::strstr(first.dli_fname, "libsonde-mpi") == nullptr;
}

[[gnu::destructor]] void at_exit() {
  if (sonde_detail_on() == 0) return;
  if (has_mpi_passed_by()) {
#ifdef CALIPER_HAVE_MPI
    notice("each rank reported alone; link caliper to the executable itself, or use 'sonde run'");
#else
    notice("each rank reported alone: this build of Sonde has no MPI support");
#endif
  }
  guarded([] { Notices::get().print(); });
}

}  // namespace

void cali_SHROUD_memory_destructor(cali_SHROUD_capsule_data* owner) {
  std::free(owner->addr);
  owner->addr = nullptr;
}

cali_ConfigManager* cali_ConfigManager_new(cali_ConfigManager* self) {
  self->addr = new (std::nothrow) Manager;
  return self;
}

void cali_ConfigManager_delete(cali_ConfigManager* self) {
  delete static_cast<Manager*>(self->addr);
  self->addr = nullptr;
}

bool cali_detail_add(cali_ConfigManager* self, const char* config, cali_detail_extra* extra,
                     void* context) {
  bool is_added = false;
  on(self, [&](Manager& manager) {
    Translation usable;
    try {
      usable = translate(manager.dialect, config, extra, context);
    } catch (const ConfigError& error) {
      manager.error = sonde::support::without_controls(error.what());
      return;
    }
    for (const std::string& warning : usable.warnings) {
      if (speaks_for_the_job()) Notices::get().add(warning, false);
    }
    const sonde_status status = manager.profiler.add(usable.text);
    is_added = status == SONDE_OK || status == SONDE_NO_GPU;
    if (!is_added) manager.error = manager.profiler.message();
    if (status == SONDE_NO_GPU) notice("{}", manager.profiler.message());
    Notices::get().print();
  });
  return is_added;
}

void cali_detail_check(const char* config, cali_detail_extra* extra, cali_SHROUD_array* message) {
  std::string fault = "out of memory";
  guarded([&] {
    std::unique_lock lock(Definitions::get().mutex);
    CaliperDialect dialect = Definitions::get().dialect;
    lock.unlock();
    try {
      fault = text_of(sonde_check_config(translate(dialect, config, extra, nullptr).text.c_str()));
    } catch (const ConfigError& error) {
      fault = sonde::support::without_controls(error.what());
    }
  });
  hand_over(fault.c_str(), message);
}

void cali_ConfigManager_add(cali_ConfigManager* self, const char* config) {
  cali_detail_add(self, config, nullptr, nullptr);
}

bool cali_ConfigManager_error(const cali_ConfigManager* self) {
  bool has_failed = false;
  on(self, [&](const Manager& manager) { has_failed = !manager.error.empty(); });
  return has_failed;
}

void cali_ConfigManager_error_msg_bufferify(const cali_ConfigManager* self,
                                            cali_SHROUD_array* message) {
  const char* error = "";
  on(self, [&](const Manager& manager) { error = manager.error.c_str(); });
  hand_over(error, message);
}

void cali_ConfigManager_set_default_parameter(cali_ConfigManager* self, const char* key,
                                              const char* value) {
  cali_ConfigManager_set_default_parameter_for_config(self, "", key, value);
}

void cali_ConfigManager_set_default_parameter_for_config(cali_ConfigManager* self,
                                                         const char* recipe, const char* key,
                                                         const char* value) {
  on(self, [&](Manager& manager) {
    if (manager.dialect.set_default(text_of(recipe), text_of(key), text_of(value))) return;
    if (manager.profiler.set_default(text_of(recipe), text_of(key), text_of(value)) != SONDE_OK &&
        speaks_for_the_job())
      notice("the program's default for '{}' has no effect: {}", text_of(key),
             manager.profiler.message());
  });
}

void cali_ConfigManager_start(cali_ConfigManager* self) {
  on(self, [](Manager& manager) { manager.profiler.start(); });
}

void cali_ConfigManager_stop(cali_ConfigManager* self) {
  on(self, [](Manager& manager) { manager.profiler.stop(); });
}

void cali_ConfigManager_flush(cali_ConfigManager* self) {
  on(self, [](Manager& manager) { manager.profiler.flush(); });
}

void cali_ConfigManager_add_config_spec(cali_ConfigManager* self, const char* json) {
  define(self, "add_config_spec", [&](CaliperDialect& to) { to.define_recipe(text_of(json)); });
}

void cali_ConfigManager_add_option_spec(cali_ConfigManager* self, const char* json) {
  define(self, "add_option_spec", [&](CaliperDialect& to) { to.define_options(text_of(json)); });
}

void cali_detail_load(cali_ConfigManager* self, const char* file) {
  define(self, "load", [&](CaliperDialect& to) { to.load(text_of(file)); });
}

void cali_config_set(const char* key, const char* value) {
  guarded([&] { follow_setting(text_of(key), text_of(value)); });
}

void cali_config_preset(const char* key, const char* value) { cali_config_set(key, value); }

void cali_config_allow_read_env(int allow) {
  if (allow == 0) notice("cali_config_allow_read_env has no effect: CALI_CONFIG is always read");
}

void cali_flush(int /*options*/) {
  notice("cali_flush has no effect: reports come at a ConfigManager's flush, or at exit");
}

void cali_datatracker_track(const void* /*address*/, const char* /*label*/, size_t /*size*/) {
  notice("cali_datatracker has no effect: Sonde does not follow single allocations");
}

void cali_datatracker_track_dimensional(const void* address, const char* label, size_t element_size,
                                        const size_t* /*extents*/, size_t /*rank*/) {
  cali_datatracker_track(address, label, element_size);
}

void cali_datatracker_untrack(const void* /*address*/) {}

void cali_init(void) {}
void cali_mpi_init(void) {}
int cali_is_initialized(void) { return 1; }
const char* cali_caliper_version(void) { return CALIPER_VERSION; }
