/* Adiak's interface for applications (C99 and C++11). Each value becomes metadata of Sonde's
 * reports. Functions return 0, or -1 after a warning. See docs/caliper.md. */
#ifndef SONDE_ADIAK_H
#define SONDE_ADIAK_H

#include <sonde/sonde.h>
#include <sys/time.h>

#define ADIAK_VERSION 0
#define ADIAK_MINOR_VERSION 5
#define ADIAK_POINT_VERSION 0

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

/* These have nothing to do: values are written with each report, and Sonde owns their memory. */
SONDE_API int adiak_flush(const char* location);
SONDE_API int adiak_clean(void);

/* For adiak.hpp: the shortest text that reads back as `value`, in any locale. */
typedef struct adiak_detail_text {
  char characters[32];
} adiak_detail_text;
SONDE_API adiak_detail_text adiak_detail_real(double value, int is_float);

#ifdef __cplusplus
}
#endif

#endif
