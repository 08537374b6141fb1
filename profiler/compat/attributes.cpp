// Caliper's regions, attributes and globals, as Sonde's regions and metadata.
#include <caliper/cali.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <shared_mutex>

#include "compat/notices.hpp"

namespace {

using namespace sonde::compat;

enum class Meaning { region, loop, iteration, metadata, none };

Meaning meaning_of(std::string_view name, int properties) {
  if ((properties & CALI_ATTR_GLOBAL) != 0) return Meaning::metadata;
  if (name.starts_with("iteration#")) return Meaning::iteration;
  if ((properties & (CALI_ATTR_NESTED | CALI_ATTR_ASVALUE)) != CALI_ATTR_NESTED)
    return Meaning::none;
  return name == "loop" ? Meaning::loop : Meaning::region;
}

struct Attribute {
  Attribute(std::string_view its_name, cali_attr_type its_type, int its_properties)
      : name(its_name), type(its_type), properties(its_properties) {}

  std::string name;
  cali_attr_type type;
  int properties;
  Meaning meaning = meaning_of(name, properties);
  std::atomic<bool> has_warned = false;  ///< any thread sets it; the other members never change
};

class Attributes {
 public:
  static Attributes& get() {
    static auto* const all = new Attributes;
    return *all;
  }

  cali_id_t find(std::string_view name) const {
    const std::shared_lock lock(mutex_);
    const auto found = ids_.find(name);
    return found != ids_.end() ? found->second : CALI_INV_ID;
  }

  cali_id_t create(std::string_view name, cali_attr_type type, int properties) {
    if (const cali_id_t id = find(name); id != CALI_INV_ID) return id;
    const std::scoped_lock lock(mutex_);
    if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
    const Attribute& added = all_.emplace_back(name, type, properties);
    return ids_[added.name] = all_.size() - 1;
  }

  /// Null if there is none.
  Attribute* at(cali_id_t id) {
    const std::shared_lock lock(mutex_);
    return id < all_.size() ? &all_[id] : nullptr;
  }

 private:
  Attributes() {  // in the order of the cali_*_attr_id variables
    for (const char* name : {"region", "loop", "phase", "comm.region"})
      create(name, CALI_TYPE_STRING, CALI_ATTR_NESTED);
  }

  mutable std::shared_mutex mutex_;  ///< guards the other members, for all threads
  std::deque<Attribute> all_;
  std::map<std::string_view, cali_id_t> ids_;
};

/// The regions that attributes have opened on this thread, since an end names only the attribute.
using Open = std::vector<std::pair<const Attribute*, std::string>>;

/// Not a thread_local object, which would be gone when static destructors end their annotations.
Open& open_here() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    ::pthread_key_create(&created, [](void* open) { delete static_cast<Open*>(open); });
    return created;
  }();
  if (::pthread_getspecific(key) == nullptr) ::pthread_setspecific(key, new Open);
  return *static_cast<Open*>(::pthread_getspecific(key));
}

bool leave_innermost(const Attribute& attribute) {
  Open& open = open_here();
  const auto found = std::find_if(open.rbegin(), open.rend(),
                                  [&](const auto& one) { return one.first == &attribute; });
  if (found == open.rend()) return false;
  sonde_end(found->second.c_str());
  open.erase(std::next(found).base());
  return true;
}

enum class Put { inside, instead };

void put(cali_id_t id, const auto& value, Put where) noexcept {
  guarded([&] {
    Attribute* attribute = Attributes::get().at(id);
    if (attribute == nullptr) return notice("a value for an unknown Caliper attribute");
    switch (attribute->meaning) {
      case Meaning::region:
      case Meaning::loop: {
        if (where == Put::instead) leave_innermost(*attribute);
        const auto& name = open_here().emplace_back(attribute, fmt::format("{}", value)).second;
        return (attribute->meaning == Meaning::loop ? sonde_begin_loop : sonde_begin)(name.c_str());
      }
      case Meaning::iteration:
        return sonde_iteration();
      case Meaning::metadata:
        return sonde_set_metadata(attribute->name.c_str(), fmt::format("{}", value).c_str());
      case Meaning::none:
        if (attribute->has_warned || attribute->has_warned.exchange(true)) return;
        return notice(
            "Caliper attribute '{}' is not recorded: Sonde keeps only nested strings, "
            "as regions, and globals, as metadata",
            attribute->name);
    }
  });
}

/// Here, so that looking an attribute up never allocates.
[[gnu::constructor]] void at_load() {
  guarded([] { Attributes::get(); });
}

cali_id_t named(const char* name, cali_attr_type type) {
  return cali_create_attribute(name, type, CALI_ATTR_DEFAULT);
}

}  // namespace

cali_id_t cali_region_attr_id = 0;
cali_id_t cali_loop_attr_id = 1;
cali_id_t cali_phase_attr_id = 2;

void cali_begin_region(const char* name) { sonde_begin(name); }
void cali_end_region(const char* name) { sonde_end(name); }
void cali_begin_phase(const char* name) { sonde_begin(name); }
void cali_end_phase(const char* name) { sonde_end(name); }
void cali_begin_comm_region(const char* name) { sonde_begin(name); }
void cali_end_comm_region(const char* name) { sonde_end(name); }

cali_id_t cali_create_attribute(const char* name, cali_attr_type type, int properties) {
  cali_id_t id = CALI_INV_ID;
  guarded([&] { id = Attributes::get().create(text_of(name), type, properties); });
  return id;
}

cali_id_t cali_make_loop_iteration_attribute(const char* loop) {
  cali_id_t id = CALI_INV_ID;
  guarded([&] {
    id = Attributes::get().create(fmt::format("iteration#{}", text_of(loop)), CALI_TYPE_INT,
                                  CALI_ATTR_ASVALUE);
  });
  return id;
}

cali_id_t cali_find_attribute(const char* name) { return Attributes::get().find(text_of(name)); }

const char* cali_attribute_name(cali_id_t attribute) {
  const Attribute* found = Attributes::get().at(attribute);
  return found != nullptr ? found->name.c_str() : nullptr;
}

cali_attr_type cali_attribute_type(cali_id_t attribute) {
  const Attribute* found = Attributes::get().at(attribute);
  return found != nullptr ? found->type : CALI_TYPE_INV;
}

int cali_attribute_properties(cali_id_t attribute) {
  const Attribute* found = Attributes::get().at(attribute);
  return found != nullptr ? found->properties : CALI_ATTR_DEFAULT;
}

void cali_begin(cali_id_t attribute) { put(attribute, true, Put::inside); }
void cali_begin_int(cali_id_t attribute, int value) { put(attribute, value, Put::inside); }
void cali_begin_double(cali_id_t attribute, double value) { put(attribute, value, Put::inside); }
void cali_begin_string(cali_id_t attribute, const char* value) {
  put(attribute, text_of(value), Put::inside);
}
void cali_set_int(cali_id_t attribute, int value) { put(attribute, value, Put::instead); }
void cali_set_double(cali_id_t attribute, double value) { put(attribute, value, Put::instead); }
void cali_set_string(cali_id_t attribute, const char* value) {
  put(attribute, text_of(value), Put::instead);
}

void cali_end(cali_id_t attribute) {
  guarded([&] {
    const Attribute* found = Attributes::get().at(attribute);
    if (found == nullptr) return notice("the end of an unknown Caliper attribute");
    const bool makes_regions = found->meaning == Meaning::region || found->meaning == Meaning::loop;
    if (!makes_regions || leave_innermost(*found)) return;
    notice("Caliper attribute '{}' was ended, but no value had begun through it on that thread",
           found->name);
  });
}

void cali_begin_byname(const char* attribute) { cali_begin(named(attribute, CALI_TYPE_BOOL)); }
void cali_begin_int_byname(const char* attribute, int value) {
  cali_begin_int(named(attribute, CALI_TYPE_INT), value);
}
void cali_begin_double_byname(const char* attribute, double value) {
  cali_begin_double(named(attribute, CALI_TYPE_DOUBLE), value);
}
void cali_begin_string_byname(const char* attribute, const char* value) {
  cali_begin_string(named(attribute, CALI_TYPE_STRING), value);
}
void cali_set_int_byname(const char* attribute, int value) {
  cali_set_int(named(attribute, CALI_TYPE_INT), value);
}
void cali_set_double_byname(const char* attribute, double value) {
  cali_set_double(named(attribute, CALI_TYPE_DOUBLE), value);
}
void cali_set_string_byname(const char* attribute, const char* value) {
  cali_set_string(named(attribute, CALI_TYPE_STRING), value);
}
void cali_end_byname(const char* attribute) { cali_end(cali_find_attribute(attribute)); }

void cali_set_global_int_byname(const char* name, int value) {
  sonde_set_metadata_int(name, value);
}
void cali_set_global_uint_byname(const char* name, uint64_t value) {
  guarded([&] { sonde_set_metadata(name, std::to_string(value).c_str()); });
}
void cali_set_global_double_byname(const char* name, double value) {
  sonde_set_metadata_double(name, value);
}
void cali_set_global_string_byname(const char* name, const char* value) {
  sonde_set_metadata(name, value);
}
