/* Caliper's annotation interface, over Sonde (C99 and C++11). See docs/caliper.md. */
#ifndef SONDE_CALI_H
#define SONDE_CALI_H

#include <caliper/cali_definitions.h>
#include <caliper/cali_macros.h>
#include <caliper/caliper-config.h>
#include <caliper/common/cali_variant.h>
#include <sonde/sonde.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Regions. Sonde has one kind. ---- */

SONDE_API void cali_begin_region(const char* name);
SONDE_API void cali_end_region(const char* name);
SONDE_API void cali_begin_phase(const char* name);
SONDE_API void cali_end_phase(const char* name);
SONDE_API void cali_begin_comm_region(const char* name);
SONDE_API void cali_end_comm_region(const char* name);

/* ---- Attributes. cali_types.h says what becomes of their values; any other warns once. ---- */

SONDE_API extern cali_id_t cali_region_attr_id;
SONDE_API extern cali_id_t cali_loop_attr_id;
SONDE_API extern cali_id_t cali_phase_attr_id;

/* An attribute that exists keeps its type and properties. */
SONDE_API cali_id_t cali_create_attribute(const char* name, cali_attr_type type, int properties);
/* The attribute's own metadata is not kept. */
SONDE_API cali_id_t cali_create_attribute_with_metadata(const char* name, cali_attr_type type,
                                                        int properties, int count,
                                                        const cali_id_t keys[],
                                                        const cali_variant_t values[]);
/* Each of its values counts one iteration of the innermost loop. */
SONDE_API cali_id_t cali_make_loop_iteration_attribute(const char* loop);
SONDE_API cali_id_t cali_find_attribute(const char* name);
SONDE_API const char* cali_attribute_name(cali_id_t attribute);
SONDE_API cali_attr_type cali_attribute_type(cali_id_t attribute);
SONDE_API int cali_attribute_properties(cali_id_t attribute);

SONDE_API void cali_begin(cali_id_t attribute);
SONDE_API void cali_begin_int(cali_id_t attribute, int value);
SONDE_API void cali_begin_double(cali_id_t attribute, double value);
SONDE_API void cali_begin_string(cali_id_t attribute, const char* value);
SONDE_API void cali_set(cali_id_t attribute, const void* value, size_t size);
SONDE_API void cali_set_int(cali_id_t attribute, int value);
SONDE_API void cali_set_double(cali_id_t attribute, double value);
SONDE_API void cali_set_string(cali_id_t attribute, const char* value);
SONDE_API void cali_end(cali_id_t attribute);

SONDE_API void cali_begin_byname(const char* attribute);
SONDE_API void cali_begin_int_byname(const char* attribute, int value);
SONDE_API void cali_begin_double_byname(const char* attribute, double value);
SONDE_API void cali_begin_string_byname(const char* attribute, const char* value);
SONDE_API void cali_set_int_byname(const char* attribute, int value);
SONDE_API void cali_set_double_byname(const char* attribute, double value);
SONDE_API void cali_set_string_byname(const char* attribute, const char* value);
SONDE_API void cali_end_byname(const char* attribute);

/* ---- Globals, which are metadata ---- */

SONDE_API void cali_set_global_int_byname(const char* name, int value);
SONDE_API void cali_set_global_uint_byname(const char* name, uint64_t value);
SONDE_API void cali_set_global_double_byname(const char* name, double value);
SONDE_API void cali_set_global_string_byname(const char* name, const char* value);

/* ---- The runtime. A setting that Sonde cannot follow warns once. ---- */

SONDE_API void cali_config_set(const char* key, const char* value);
SONDE_API void cali_config_preset(const char* key, const char* value);
SONDE_API void cali_config_allow_read_env(int allow);
/* Warns: only a ConfigManager writes before the end. */
SONDE_API void cali_flush(int options);

/* Sonde is ready once it is loaded. */
SONDE_API void cali_init(void);
SONDE_API int cali_is_initialized(void);
SONDE_API const char* cali_caliper_version(void);

#ifdef __cplusplus
}
#endif

#include <caliper/Annotation.h>

#endif
