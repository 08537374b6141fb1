// Sonde's C++ API (C++11): scope guards and an owning manager over the C API. See docs/api.md.
#ifndef SONDE_SONDE_HPP
#define SONDE_SONDE_HPP

#include <sonde/sonde.h>

#include <memory>
#include <string>
#include <type_traits>

namespace sonde {

/// A region that lasts as long as the object. It must end on the thread where it began.
class Region {
 public:
  explicit Region(const char* name) : Region(name, false) {}
  explicit Region(const std::string& name) : Region(name.c_str(), false) {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (scope_) sonde_detail_end_scope(scope_);
  }

 protected:
  Region(const char* name, bool is_loop)
      : scope_(sonde_detail_on()
                   ? sonde_detail_begin_scope(name, sonde_detail_length(name), is_loop)
                   : nullptr) {}

 private:
  void* scope_;
};

/// A region that also counts calls of SONDE_ITERATION().
class Loop : public Region {
 public:
  explicit Loop(const char* name) : Region(name, true) {}
  explicit Loop(const std::string& name) : Region(name.c_str(), true) {}
};

inline void set_metadata(const std::string& key, const std::string& value) {
  sonde_set_metadata(key.c_str(), value.c_str());
}

inline void set_metadata(const std::string& key, double value) {
  sonde_set_metadata_double(key.c_str(), value);
}

template <class Integer, class = typename std::enable_if<std::is_integral<Integer>::value>::type>
void set_metadata(const std::string& key, Integer value) {
  set_metadata(key, std::to_string(value));
}

/// Owns a sonde_manager; sonde.h describes each call.
class ConfigManager {
 public:
  sonde_status add(const std::string& config) {
    return sonde_manager_add(manager_.get(), config.c_str());
  }
  sonde_status set_default(const std::string& option, const std::string& value) {
    return sonde_manager_set_default(manager_.get(), nullptr, option.c_str(), value.c_str());
  }
  sonde_status set_default(const std::string& recipe, const std::string& option,
                           const std::string& value) {
    return sonde_manager_set_default(manager_.get(), recipe.c_str(), option.c_str(), value.c_str());
  }
  std::string message() const { return sonde_manager_message(manager_.get()); }
  bool wants_gpu() const { return sonde_manager_wants_gpu(manager_.get()) != 0; }
  void start() { sonde_manager_start(manager_.get()); }
  void stop() { sonde_manager_stop(manager_.get()); }
  void flush() { sonde_manager_flush(manager_.get()); }

 private:
  std::unique_ptr<sonde_manager, void (*)(sonde_manager*)> manager_{sonde_manager_create(),
                                                                    sonde_manager_destroy};
};

}  // namespace sonde

#ifdef SONDE_DISABLE
#define SONDE_SCOPE(name) ((void)sizeof(name))
#define SONDE_LOOP_SCOPE(name) ((void)sizeof(name))
#else
#define SONDE_DETAIL_PASTE(a, b) a##b
#define SONDE_DETAIL_GUARD(number) SONDE_DETAIL_PASTE(sonde_guard_, number)
#define SONDE_SCOPE(name) const ::sonde::Region SONDE_DETAIL_GUARD(__COUNTER__)(name)
#define SONDE_LOOP_SCOPE(name) const ::sonde::Loop SONDE_DETAIL_GUARD(__COUNTER__)(name)
#endif

#define SONDE_FUNCTION() SONDE_SCOPE(__func__)

#endif
