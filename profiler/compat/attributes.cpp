// Caliper's regions, attributes and globals, as Sonde's regions, metrics and metadata.
#include <caliper/cali.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <deque>
#include <map>
#include <shared_mutex>

#include "compat/notices.hpp"
#include "support/numbers.hpp"

namespace {

using namespace sonde::compat;

enum class Meaning { region, loop, iteration, metadata, number, none };

Meaning meaning_of(std::string_view name, cali_attr_type type, int properties) {
  if ((properties & CALI_ATTR_GLOBAL) != 0) return Meaning::metadata;
  if (name.starts_with("iteration#")) return Meaning::iteration;
  if ((properties & (CALI_ATTR_NESTED | CALI_ATTR_ASVALUE)) != CALI_ATTR_NESTED) {
    const bool is_number =
        type == CALI_TYPE_INT || type == CALI_TYPE_UINT || type == CALI_TYPE_DOUBLE;
    return is_number ? Meaning::number : Meaning::none;
  }
  return name == "loop" ? Meaning::loop : Meaning::region;
}

struct Attribute {
  Attribute(std::string_view its_name, cali_attr_type its_type, int its_properties)
      : name(its_name), type(its_type), properties(its_properties) {}

  std::string name;
  cali_attr_type type;
  int properties;
  Meaning meaning = meaning_of(name, type, properties);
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

double number_of(double value) { return value; }
double number_of(std::string_view text) {
  return sonde::support::number_in<double>(text).value_or(std::nan(""));
}
double number_of(std::integral auto value) { return static_cast<double>(value); }

/// Caliper takes a snapshot before an attribute changes, unless the attribute skips events.
void hold(const Attribute& attribute, double value) {
  const bool is_event = (attribute.properties & CALI_ATTR_SKIP_EVENTS) == 0;
  sonde_detail_hold_value(attribute.name.c_str(), value, is_event ? 1 : 0);
}

/// From whichever of the types has this size.
template <class Wide, class... Narrow>
bool widen(const void* data, size_t size, Wide& wide) {
  const auto take = [&](auto narrow) {
    if (size != sizeof narrow) return false;
    std::memcpy(&narrow, data, size);
    wide = +narrow;
    return true;
  };
  return (take(Narrow{}) || ...) || take(Wide{});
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
      case Meaning::number:
        return hold(*attribute, number_of(value));
      case Meaning::none:
        if (attribute->has_warned || attribute->has_warned.exchange(true)) return;
        return notice(
            "Caliper attribute '{}' is not recorded: Sonde keeps nested strings as regions, "
            "numbers as metrics, and globals as metadata",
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

cali_id_t cali_create_attribute_with_metadata(const char* name, cali_attr_type type, int properties,
                                              int /*count*/, const cali_id_t* /*keys*/,
                                              const cali_variant_t* /*values*/) {
  return cali_create_attribute(name, type, properties);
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

cali_variant_t cali_make_variant(cali_attr_type type, const void* data, size_t size) {
  cali_variant_t made{type, size, {}};
  bool is_good = data != nullptr;
  if (type == CALI_TYPE_STRING) {
    made.value.unmanaged_const_ptr = data;
    is_good = is_good || size == 0;
  } else if (is_good && type == CALI_TYPE_INT) {
    is_good = widen<int64_t, int8_t, int16_t, int32_t>(data, size, made.value.v_int);
  } else if (is_good && type == CALI_TYPE_DOUBLE) {
    is_good = widen<double, float>(data, size, made.value.v_double);
  } else if (is_good) {
    is_good = widen<uint64_t, uint8_t, uint16_t, uint32_t>(data, size, made.value.v_uint);
  }
  return is_good ? made : cali_variant_t{};
}

void cali_detail_put(cali_id_t attribute, cali_variant_t value, bool replaces) {
  const Put where = replaces ? Put::instead : Put::inside;
  switch (value.type) {
    case CALI_TYPE_INV:
      return notice("an empty value for a Caliper attribute");
    case CALI_TYPE_STRING: {
      const std::string_view text(static_cast<const char*>(value.value.unmanaged_const_ptr),
                                  value.size);
      return put(attribute, text, where);
    }
    case CALI_TYPE_INT:
      return put(attribute, value.value.v_int, where);
    case CALI_TYPE_DOUBLE:
      return put(attribute, value.value.v_double, where);
    case CALI_TYPE_BOOL:
      return put(attribute, value.value.v_uint != 0, where);
    default:
      return put(attribute, value.value.v_uint, where);
  }
}

void cali_set(cali_id_t attribute, const void* value, size_t size) {
  cali_detail_put(attribute, cali_make_variant(cali_attribute_type(attribute), value, size), true);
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
    if (found->meaning == Meaning::number) return hold(*found, std::nan(""));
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
