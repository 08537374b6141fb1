/* An attribute by its number. Empty in C. */
#include <caliper/cali.h>

#if defined(__cplusplus) && !defined(SONDE_CALI_ATTRIBUTE_H)
#define SONDE_CALI_ATTRIBUTE_H

#include <string>

namespace cali {

class Attribute {
 public:
  Attribute() = default;
  explicit Attribute(cali_id_t id) : id_(id) {}

  explicit operator bool() const { return cali_attribute_name(id_) != nullptr; }
  bool operator==(const Attribute& other) const { return id_ == other.id_; }
  bool operator!=(const Attribute& other) const { return id_ != other.id_; }
  bool operator<(const Attribute& other) const { return id_ < other.id_; }

  cali_id_t id() const { return id_; }
  const char* name_c_str() const { return cali_attribute_name(id_); }
  std::string name() const { return *this ? name_c_str() : ""; }
  cali_attr_type type() const { return cali_attribute_type(id_); }
  int properties() const { return cali_attribute_properties(id_); }

  bool store_as_value() const { return (properties() & CALI_ATTR_ASVALUE) != 0; }
  bool skip_events() const { return (properties() & CALI_ATTR_SKIP_EVENTS) != 0; }
  bool is_hidden() const { return (properties() & CALI_ATTR_HIDDEN) != 0; }
  bool is_nested() const { return (properties() & CALI_ATTR_NESTED) != 0; }
  bool is_global() const { return (properties() & CALI_ATTR_GLOBAL) != 0; }

 private:
  cali_id_t id_ = CALI_INV_ID;
};

}  // namespace cali

#endif
