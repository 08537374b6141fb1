/* Reading back the values that Adiak was given (C99 and C++11). See docs/caliper.md. */
#ifndef SONDE_ADIAK_TOOL_H
#define SONDE_ADIAK_TOOL_H

#include <adiak.h>
#include <stdlib.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*adiak_nameval_cb_t)(const char* name, int category, const char* subcategory,
                                   adiak_value_t* value, adiak_datatype_t* type, void* context);

/* Calls `visit` for each value of a category, or with adiak_category_all for all. */
SONDE_API void adiak_list_namevals(int version, int category, adiak_nameval_cb_t visit,
                                   void* context);

/* Calls `visit` for each value of that category that is set from now on. Unless `on_all_ranks`,
 * only rank 0 of adiak_init's communicator does. */
SONDE_API void adiak_register_cb(int version, int category, adiak_nameval_cb_t visit,
                                 int on_all_ranks, void* context);

/* Such as "list of int", or without `in_words` "{%d}". The caller frees it. */
SONDE_API char* adiak_type_to_string(adiak_datatype_t* type, int in_words);

/* -1 if there is no such value. Any of the results may be NULL. They stay valid until the name gets
 * another value, or until adiak_clean. */
SONDE_API int adiak_get_nameval(const char* name, adiak_datatype_t** type, adiak_value_t** value,
                                int* category, const char** subcategory);

/* The items of a list, set, tuple or range. The second returns -1 if there is no such item. */
SONDE_API int adiak_num_subvals(adiak_datatype_t* type);
SONDE_API int adiak_get_subval(adiak_datatype_t* type, adiak_value_t* value, int index,
                               adiak_datatype_t** item_type, adiak_value_t* item);

#ifdef __cplusplus
}
#endif

#endif
