/* A value of any of Caliper's types. It does not own a string. */
#ifndef SONDE_CALI_VARIANT_H
#define SONDE_CALI_VARIANT_H

#include <caliper/common/cali_types.h>
#include <sonde/sonde.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cali_variant_t {
  cali_attr_type type;
  size_t size; /* of a string */
  union {
    int64_t v_int;
    uint64_t v_uint;
    double v_double;
    const void* unmanaged_const_ptr;
  } value;
} cali_variant_t;

/* `data` has `size` bytes. The variant is empty if those do not suit the type. */
SONDE_API cali_variant_t cali_make_variant(cali_attr_type type, const void* data, size_t size);

static inline cali_variant_t cali_make_empty_variant(void) {
  return cali_make_variant(CALI_TYPE_INV, NULL, 0);
}
static inline cali_variant_t cali_make_variant_from_bool(bool value) {
  return cali_make_variant(CALI_TYPE_BOOL, &value, sizeof value);
}
static inline cali_variant_t cali_make_variant_from_int(int value) {
  return cali_make_variant(CALI_TYPE_INT, &value, sizeof value);
}
static inline cali_variant_t cali_make_variant_from_int64(int64_t value) {
  return cali_make_variant(CALI_TYPE_INT, &value, sizeof value);
}
static inline cali_variant_t cali_make_variant_from_uint(uint64_t value) {
  return cali_make_variant(CALI_TYPE_UINT, &value, sizeof value);
}
static inline cali_variant_t cali_make_variant_from_double(double value) {
  return cali_make_variant(CALI_TYPE_DOUBLE, &value, sizeof value);
}
static inline cali_variant_t cali_make_variant_from_string(const char* value) {
  return cali_make_variant(CALI_TYPE_STRING, value, sonde_detail_length(value));
}

static inline cali_attr_type cali_variant_get_type(cali_variant_t variant) { return variant.type; }
static inline bool cali_variant_is_empty(cali_variant_t variant) {
  return variant.type == CALI_TYPE_INV;
}

/* For the C++ classes: begins a value of an attribute, or replaces its innermost one. */
SONDE_API void cali_detail_put(cali_id_t attribute, cali_variant_t value, bool replaces);

#ifdef __cplusplus
}
#endif

#endif
