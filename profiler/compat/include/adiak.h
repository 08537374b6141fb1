/* Adiak's interface for applications (C99 and C++11). Each value becomes metadata of Sonde's
 * reports. Functions return 0, or -1 after a warning. See docs/caliper.md. */
#ifndef SONDE_ADIAK_H
#define SONDE_ADIAK_H

#include <sonde/sonde.h>
#include <stddef.h>
#include <sys/time.h>

#define ADIAK_VERSION 0
#define ADIAK_MINOR_VERSION 5
#define ADIAK_POINT_VERSION 0
#define ADIAK_HAVE_LONGLONG 1
#define ADIAK_HAVE_JSONSTRING 1

/* Values of every category are kept alike. */
typedef int adiak_category_t;
#define adiak_category_unset 0
#define adiak_category_all 1
#define adiak_general 2
#define adiak_performance 3
#define adiak_control 4

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  adiak_type_unset,
  adiak_long,
  adiak_ulong,
  adiak_int,
  adiak_uint,
  adiak_double,
  adiak_date,
  adiak_timeval,
  adiak_version,
  adiak_string,
  adiak_catstring,
  adiak_path,
  adiak_range,
  adiak_set,
  adiak_list,
  adiak_tuple,
  adiak_longlong,
  adiak_ulonglong,
  adiak_jsonstring
} adiak_type_t;

/* The level of measurement. */
typedef enum {
  adiak_numerical_unset,
  adiak_categorical,
  adiak_ordinal,
  adiak_interval,
  adiak_rational
} adiak_numerical_t;

typedef struct adiak_datatype_t {
  adiak_type_t dtype;
  adiak_numerical_t numerical;
  int num_elements;
  int num_subtypes;
  struct adiak_datatype_t** subtype;
} adiak_datatype_t;

/* A date is in v_long; any text, and a struct timeval, behind v_ptr. */
typedef union adiak_value_t {
  long v_long;
  long long v_longlong;
  int v_int;
  double v_double;
  void* v_ptr;
  union adiak_value_t* v_subval;
} adiak_value_t;

/* Takes the address of an MPI_Comm, or NULL. Only the facts of an MPI job need this call. */
SONDE_API void adiak_init(void* communicator);
/* Records the times that were asked for. */
SONDE_API void adiak_fini(void);

/* `type` is such as "%d", "%s" or "{(%lld,%s)}". A scalar follows by value; a container by its
 * address, and then the size of each list, set and tuple from the outside in. */
SONDE_API int adiak_namevalue(const char* name, int category, const char* subcategory,
                              const char* type, ...);

SONDE_API int adiak_adiakversion(void);
SONDE_API int adiak_user(void);
SONDE_API int adiak_uid(void);
SONDE_API int adiak_launchdate(void);
SONDE_API int adiak_launchday(void);
SONDE_API int adiak_executable(void);
SONDE_API int adiak_executablepath(void);
SONDE_API int adiak_workdir(void);
SONDE_API int adiak_libraries(void);
SONDE_API int adiak_cmdline(void);
SONDE_API int adiak_hostname(void);
SONDE_API int adiak_clustername(void);
SONDE_API int adiak_job_size(void);
SONDE_API int adiak_mpi_version(void);
SONDE_API int adiak_mpi_library(void);
SONDE_API int adiak_mpi_library_version(void);

/* Every rank of the communicator must call these three. The last records all of the above too. */
SONDE_API int adiak_num_hosts(void);
SONDE_API int adiak_hostlist(void);
SONDE_API int adiak_collect_all(void);

/* Measured at adiak_fini. */
SONDE_API int adiak_walltime(void);
SONDE_API int adiak_cputime(void);
SONDE_API int adiak_systime(void);

/* Has nothing to do: values are written with each report. */
SONDE_API int adiak_flush(const char* location);
/* Frees the values that adiak_tool.h reads. Reports still have them. */
SONDE_API int adiak_clean(void);

/* For adiak.hpp: a value is a scalar as text, or a container that is followed by its items. */
typedef struct adiak_detail_item {
  adiak_type_t type;
  const char* text;
  int count;
} adiak_detail_item;
SONDE_API int adiak_detail_set(const char* name, int category, const char* subcategory,
                               const adiak_detail_item* items, size_t count);

/* For adiak.hpp: the shortest text that reads back as `value`, in any locale. */
typedef struct adiak_detail_text {
  char characters[32];
} adiak_detail_text;
SONDE_API adiak_detail_text adiak_detail_real(double value, int is_float);

#ifdef __cplusplus
}
#endif

#endif
