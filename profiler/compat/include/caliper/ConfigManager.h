/* Caliper's ConfigManager for C++; cali-manager.h describes the calls. Empty in C. */
#include <caliper/cali-manager.h>

#if defined(__cplusplus) && !defined(SONDE_CALI_CONFIGMANAGER_H)
#define SONDE_CALI_CONFIGMANAGER_H

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace cali {

/// Copies share one manager.
class ConfigManager {
 public:
  using argmap_t = std::map<std::string, std::string>;

  ConfigManager() = default;
  explicit ConfigManager(const char* config) { add(config); }

  bool add(const char* config) { return cali_detail_add(self(), config, nullptr, nullptr); }

  /// Top-level items that are neither recipes nor options go to `extra`, and are no error.
  bool add(const char* config, argmap_t& extra) {
    const auto keep = [](void* map, const char* key, const char* value) {
      static_cast<argmap_t*>(map)->emplace(key, value);
    };
    return cali_detail_add(self(), config, keep, &extra);
  }

  /// A JSON file of option specs and config specs.
  void load(const char* file) { cali_detail_load(self(), file); }

  bool error() const { return cali_ConfigManager_error(self()); }

  std::string error_msg() const {
    cali_SHROUD_array message;
    cali_ConfigManager_error_msg_bufferify(self(), &message);
    return take(message);
  }

  void set_default_parameter(const char* key, const char* value) {
    cali_ConfigManager_set_default_parameter(self(), key, value);
  }
  void set_default_parameter_for_config(const char* recipe, const char* key, const char* value) {
    cali_ConfigManager_set_default_parameter_for_config(self(), recipe, key, value);
  }
  void add_config_spec(const char* json) { cali_ConfigManager_add_config_spec(self(), json); }
  void add_option_spec(const char* json) { cali_ConfigManager_add_option_spec(self(), json); }

  void start() { cali_ConfigManager_start(self()); }
  void stop() { cali_ConfigManager_stop(self()); }
  void flush() { cali_ConfigManager_flush(self()); }

  /// The fault of a configuration, or nothing. It is only read.
  static std::string check(const char* config, bool allow_extra = false) {
    cali_detail_extra* const ignore = [](void*, const char*, const char*) {};
    cali_SHROUD_array message;
    cali_detail_check(config, allow_extra ? ignore : nullptr, &message);
    return take(message);
  }
  static std::string check_config_string(const char* config, bool allow_extra = false) {
    return check(config, allow_extra);
  }

  static std::vector<std::string> available_configs() {
    std::vector<std::string> names;
    while (const char* name = sonde_recipe_name(names.size())) names.emplace_back(name);
    return names;
  }
  static std::vector<std::string> available_config_specs() { return available_configs(); }

  /// The name, a line of description, and the options.
  static std::string get_documentation_for_spec(const char* recipe) {
    const char* help = sonde_recipe_help(recipe);
    return recipe + (help ? "\n " + std::string(help) : ": Sonde has no such recipe");
  }
  static std::string get_description_for_spec(const char* recipe) {
    const char* help = sonde_recipe_help(recipe);
    const std::string text = help ? help : "";
    return text.substr(0, text.find('\n'));
  }
  static std::vector<std::string> get_config_docstrings() {
    std::vector<std::string> texts = available_configs();
    for (std::string& text : texts) text = get_documentation_for_spec(text.c_str());
    return texts;
  }

 private:
  struct Owner {
    Owner() { cali_ConfigManager_new(&manager); }
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner() { cali_ConfigManager_delete(&manager); }

    cali_ConfigManager manager;
  };

  static std::string take(cali_SHROUD_array& text) {
    std::string copy(text.addr.ccharp, text.elem_len);
    cali_SHROUD_memory_destructor(&text.cxx);
    return copy;
  }

  cali_ConfigManager* self() const { return owner_ ? &owner_->manager : nullptr; }

  std::shared_ptr<Owner> owner_ = std::make_shared<Owner>();
};

}  // namespace cali

#endif
