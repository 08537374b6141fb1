/* A value to give to an attribute. It does not own a string. Empty in C. */
#include <caliper/common/cali_variant.h>

#if defined(__cplusplus) && !defined(SONDE_CALI_VARIANT_CLASS_H)
#define SONDE_CALI_VARIANT_CLASS_H

#include <iostream>
#include <string>
#include <type_traits>

namespace cali {

class Variant {
 public:
  Variant() : Variant(cali_make_empty_variant()) {}
  Variant(const cali_variant_t& value) : value_(value) {}
  Variant(cali_attr_type type, const void* data, size_t size)
      : Variant(cali_make_variant(type, data, size)) {}
  Variant(bool value) : Variant(cali_make_variant_from_bool(value)) {}
  Variant(double value) : Variant(cali_make_variant_from_double(value)) {}
  Variant(const char* value) : Variant(cali_make_variant_from_string(value)) {}
  template <class Integer, class = typename std::enable_if<std::is_integral<Integer>::value>::type>
  Variant(Integer value)
      : Variant(std::is_signed<Integer>::value ? CALI_TYPE_INT : CALI_TYPE_UINT, &value,
                sizeof value) {}

  cali_attr_type type() const { return value_.type; }
  bool empty() const { return cali_variant_is_empty(value_); }
  cali_variant_t c_variant() const { return value_; }

 private:
  cali_variant_t value_;
};

}  // namespace cali

#endif
