/* The types and properties of Caliper's attributes. See docs/caliper.md. */
#ifndef SONDE_CALI_TYPES_H
#define SONDE_CALI_TYPES_H

#include <stdint.h>

typedef uint64_t cali_id_t;
#define CALI_INV_ID UINT64_MAX

typedef enum {
  CALI_TYPE_INV,
  CALI_TYPE_USR,
  CALI_TYPE_INT,
  CALI_TYPE_UINT,
  CALI_TYPE_STRING,
  CALI_TYPE_ADDR,
  CALI_TYPE_DOUBLE,
  CALI_TYPE_BOOL,
  CALI_TYPE_TYPE,
  CALI_TYPE_PTR
} cali_attr_type;

/* A global attribute is metadata, one that is nested and not stored as a value makes regions, and
 * any other number is a metric. The remaining properties tune Caliper's records. */
typedef enum {
  CALI_ATTR_DEFAULT = 0,
  CALI_ATTR_ASVALUE = 1,
  CALI_ATTR_NOMERGE = 2,
  CALI_ATTR_SCOPE_PROCESS = 12,
  CALI_ATTR_SCOPE_THREAD = 20,
  CALI_ATTR_SCOPE_TASK = 24,
  CALI_ATTR_SKIP_EVENTS = 64,
  CALI_ATTR_HIDDEN = 128,
  CALI_ATTR_NESTED = 256,
  CALI_ATTR_GLOBAL = 512,
  CALI_ATTR_UNALIGNED = 1024,
  CALI_ATTR_AGGREGATABLE = 2048,
  CALI_ATTR_LEVEL_0 = 0x0,
  CALI_ATTR_LEVEL_1 = 0x10000,
  CALI_ATTR_LEVEL_2 = 0x20000,
  CALI_ATTR_LEVEL_3 = 0x30000,
  CALI_ATTR_LEVEL_4 = 0x40000,
  CALI_ATTR_LEVEL_5 = 0x50000,
  CALI_ATTR_LEVEL_6 = 0x60000,
  CALI_ATTR_LEVEL_7 = 0x70000
} cali_attr_properties;

#endif
