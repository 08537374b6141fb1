/* Caliper's ConfigManager, over Sonde's manager (C99 and C++11). See docs/caliper.md. */
#ifndef SONDE_CALI_MANAGER_H
#define SONDE_CALI_MANAGER_H

#include <sonde/sonde.h>

#ifdef __cplusplus
extern "C" {
#else
#include <stdbool.h>
#endif

typedef struct cali_ConfigManager {
  void* addr;
} cali_ConfigManager;

typedef struct cali_SHROUD_capsule_data {
  void* addr;
} cali_SHROUD_capsule_data;

/* A string of elem_len characters and a NUL, which `cxx` owns. */
typedef struct cali_SHROUD_array {
  cali_SHROUD_capsule_data cxx;
  union {
    const void* base;
    const char* ccharp;
  } addr;
  size_t elem_len;
} cali_SHROUD_array;

SONDE_API void cali_SHROUD_memory_destructor(cali_SHROUD_capsule_data* owner);

SONDE_API cali_ConfigManager* cali_ConfigManager_new(cali_ConfigManager* self);
/* Writes the reports first, if the manager has been started since its last flush. */
SONDE_API void cali_ConfigManager_delete(cali_ConfigManager* self);

/* A recipe or an option that only Caliper has is no error: it is left out, with a warning. */
SONDE_API void cali_ConfigManager_add(cali_ConfigManager* self, const char* config);
/* Whether any add has failed, and why the last one to fail did. */
SONDE_API bool cali_ConfigManager_error(const cali_ConfigManager* self);
SONDE_API void cali_ConfigManager_error_msg_bufferify(const cali_ConfigManager* self,
                                                      cali_SHROUD_array* message);

/* An option that Sonde lacks is no error here; it warns once. */
SONDE_API void cali_ConfigManager_set_default_parameter(cali_ConfigManager* self, const char* key,
                                                        const char* value);
SONDE_API void cali_ConfigManager_set_default_parameter_for_config(cali_ConfigManager* self,
                                                                   const char* recipe,
                                                                   const char* key,
                                                                   const char* value);

SONDE_API void cali_ConfigManager_start(cali_ConfigManager* self);
SONDE_API void cali_ConfigManager_stop(cali_ConfigManager* self);
SONDE_API void cali_ConfigManager_flush(cali_ConfigManager* self);

/* An option of plain selections adds its columns. Any other option, and any recipe, is left out
 * with a warning when a configuration names it. */
SONDE_API void cali_ConfigManager_add_config_spec(cali_ConfigManager* self, const char* json);
SONDE_API void cali_ConfigManager_add_option_spec(cali_ConfigManager* self, const char* json);

/* For the C++ class. Both pass each top-level item that is no recipe or option to `extra`, unless
 * that is null. */
typedef void cali_detail_extra(void* context, const char* key, const char* value);
SONDE_API bool cali_detail_add(cali_ConfigManager* self, const char* config,
                               cali_detail_extra* extra, void* context);
SONDE_API void cali_detail_check(const char* config, cali_detail_extra* extra,
                                 cali_SHROUD_array* message);
SONDE_API void cali_detail_load(cali_ConfigManager* self, const char* file);

#ifdef __cplusplus
}
#endif

#include <caliper/ConfigManager.h>

#endif
