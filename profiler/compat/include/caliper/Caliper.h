/* The attributes and annotations of the class Caliper; it has no channels here. Empty in C. */
#include <caliper/common/Attribute.h>
#include <caliper/common/Variant.h>

#if defined(__cplusplus) && !defined(SONDE_CALI_CALIPER_H)
#define SONDE_CALI_CALIPER_H

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace cali {

/// It has no state: all objects are the same.
class Caliper {
 public:
  Caliper() {}  // not trivial, so that compilers do not call the variable unused
  static Caliper instance() { return {}; }
  static bool is_initialized() { return true; }
  explicit operator bool() const { return true; }

  /// An attribute's own metadata is not kept.
  Attribute create_attribute(const std::string& name, cali_attr_type type,
                             int properties = CALI_ATTR_DEFAULT, int /*count*/ = 0,
                             const Attribute* /*keys*/ = nullptr,
                             const Variant* /*values*/ = nullptr) const {
    return Attribute(cali_create_attribute(name.c_str(), type, properties));
  }
  Attribute get_attribute(const std::string& name) const {
    return Attribute(cali_find_attribute(name.c_str()));
  }
  Attribute get_attribute(cali_id_t id) const {
    return Attribute(id) ? Attribute(id) : Attribute();
  }

  void begin(const Attribute& attribute, const Variant& value) const {
    cali_detail_put(attribute.id(), value.c_variant(), false);
  }
  void set(const Attribute& attribute, const Variant& value) const {
    cali_detail_put(attribute.id(), value.c_variant(), true);
  }
  void end(const Attribute& attribute) const { cali_end(attribute.id()); }
};

}  // namespace cali

#endif
