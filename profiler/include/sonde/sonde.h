/* Sonde's C API (C99 and C++11). See docs/api.md.
 *
 * Every function may be called from any thread, copies the strings it is given, and never throws.
 * With SONDE_DISABLE defined, the SONDE_* macros expand to nothing and evaluate no argument. */
#ifndef SONDE_SONDE_H
#define SONDE_SONDE_H

#include <stddef.h>
#include <stdint.h>

#define SONDE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Regions ---- */

/* The sonde_detail_ names serve the inline functions below. Do not use them directly. */
SONDE_API extern int sonde_detail_measuring;
SONDE_API extern __thread int64_t sonde_detail_unmeasured
    __attribute__((tls_model("initial-exec")));
SONDE_API void sonde_detail_begin(const char* name, size_t length);
SONDE_API void sonde_detail_begin_loop(const char* name, size_t length);
SONDE_API void sonde_detail_end(const char* name, size_t length);
SONDE_API void sonde_detail_iteration(void);
SONDE_API void* sonde_detail_begin_scope(const char* name, size_t length, int is_loop);
SONDE_API void sonde_detail_end_scope(void* scope);
/* An iteration of the loop, on any thread, whose scope is or has that tag. */
SONDE_API void sonde_detail_iteration_of(uint64_t tag);
SONDE_API void sonde_detail_tag_loop(void* scope, uint64_t tag);

static inline int sonde_detail_on(void) {
  return __atomic_load_n(&sonde_detail_measuring, __ATOMIC_RELAXED);
}

static inline size_t sonde_detail_length(const char* name) {
  return name ? __builtin_strlen(name) : 0;
}

/* Opens a region on this thread, inside the one that is open. */
static inline void sonde_begin(const char* name) {
  if (sonde_detail_on()) {
    sonde_detail_begin(name, sonde_detail_length(name));
  } else {
    ++sonde_detail_unmeasured;
  }
}

/* Opens a region that also counts iterations. */
static inline void sonde_begin_loop(const char* name) {
  if (sonde_detail_on()) {
    sonde_detail_begin_loop(name, sonde_detail_length(name));
  } else {
    ++sonde_detail_unmeasured;
  }
}

/* Closes a region or loop. `name` must be that of the innermost one open on this thread. */
static inline void sonde_end(const char* name) {
  if (sonde_detail_on()) {
    sonde_detail_end(name, sonde_detail_length(name));
  } else {
    --sonde_detail_unmeasured;
  }
}

/* Counts one iteration of the innermost loop open on this thread. If there is none, it is of the
 * loop that this thread works for, such as the one around a parallel region. */
static inline void sonde_iteration(void) {
  if (sonde_detail_on()) sonde_detail_iteration();
}

/* The same four for other languages: these are exported, and a name need not end in a NUL. */
SONDE_API void sonde_begin_n(const char* name, size_t length);
SONDE_API void sonde_begin_loop_n(const char* name, size_t length);
SONDE_API void sonde_end_n(const char* name, size_t length);
SONDE_API void sonde_count_iteration(void);

/* ---- Work, for the roofline ---- */

typedef enum sonde_precision { SONDE_FP32 = 32, SONDE_FP64 = 64 } sonde_precision;

/* Adds to the innermost region open on this thread the bytes that it must move to and from memory,
 * and its floating-point operations; a multiply-add is two. If the region launches kernels, the
 * work is theirs. An amount that is negative or not finite is taken as 0. */
SONDE_API void sonde_add_work(double bytes, double flops, sonde_precision precision);

/* ---- The program's own metrics ---- */

/* Both give a number to the innermost region open on this thread, or else to the region that the
 * thread works under. The name becomes a column of the reports: of the sum of the amounts, with
 * those of the regions inside, or of the largest value. A number that is not finite is left out. */
SONDE_API void sonde_add_count(const char* name, double amount);
SONDE_API void sonde_record_value(const char* name, double value);

/* For Caliper's attributes: the value is recorded at each begin and end on this thread, until it
 * is replaced. NaN stands for no value. With `reads_first`, the change is such a moment too. */
SONDE_API void sonde_detail_hold_value(const char* name, double value, int reads_first);

/* ---- Threads ---- */

/* A place in the tree of regions, valid for the life of the process. */
typedef uint32_t sonde_path;
#define SONDE_PATH_AUTOMATIC UINT32_MAX

/* Where this thread is now. */
SONDE_API sonde_path sonde_current_path(void);

/* Hangs this thread's outermost regions under `parent`, or with SONDE_PATH_AUTOMATIC under the
 * region that the main thread is in, which is the default. */
SONDE_API void sonde_set_thread_parent(sonde_path parent);

/* ---- Metadata: describes the run in every report of this process. A later value wins. ---- */

SONDE_API void sonde_set_metadata(const char* key, const char* value);
SONDE_API void sonde_set_metadata_int(const char* key, int64_t value);
SONDE_API void sonde_set_metadata_double(const char* key, double value);

/* ---- Configuration manager ---- */

typedef struct sonde_manager sonde_manager;

typedef enum sonde_status {
  SONDE_OK = 0,
  SONDE_HELP = 1,       /* "help" was asked for: the message is the text; nothing was added */
  SONDE_BAD_CONFIG = 2, /* nothing was added */
  SONDE_BAD_OUTPUT = 3, /* an output cannot be written; nothing was added */
  SONDE_NO_GPU = 4      /* added, but its reports will have host times only */
} sonde_status;

SONDE_API sonde_manager* sonde_manager_create(void);

/* Writes the reports first, if the manager has been started since its last flush. The same
 * happens at exit to a manager that is never destroyed. Reports that are merged over ranks come at
 * the next flush or at MPI_Finalize, so this never waits for a rank. */
SONDE_API void sonde_manager_destroy(sonde_manager* manager);

/* Adds the recipes of a configuration string such as "runtime-report,region.count". */
SONDE_API sonde_status sonde_manager_add(sonde_manager* manager, const char* config);

/* Sets an option for recipes added later: for the one named, or with NULL for all. */
SONDE_API sonde_status sonde_manager_set_default(sonde_manager* manager, const char* recipe,
                                                 const char* option, const char* value);

/* Explains the status that was returned last; empty after SONDE_OK. Valid until the next add or
 * set_default on this manager. */
SONDE_API const char* sonde_manager_message(const sonde_manager* manager);

/* Whether any recipe added so far measures CUDA. */
SONDE_API int sonde_manager_wants_gpu(const sonde_manager* manager);

/* Start and stop may alternate; the reports cover the time in between. Neither waits for a GPU. */
SONDE_API void sonde_manager_start(sonde_manager* manager);
SONDE_API void sonde_manager_stop(sonde_manager* manager);

/* Waits for measured GPU work, then writes the reports of everything since the first start. In an
 * MPI job that links Sonde::mpi it waits for every rank to flush or to reach MPI_Finalize. */
SONDE_API void sonde_manager_flush(sonde_manager* manager);

/* Only reads a configuration. NULL if it is good; otherwise the message that adding it would give,
 * valid until this thread's next check. */
SONDE_API const char* sonde_check_config(const char* config);

/* The recipes from index 0 on, and for each a line of description and a line for each option.
 * NULL if there is no such recipe. */
SONDE_API const char* sonde_recipe_name(size_t index);
SONDE_API const char* sonde_recipe_help(const char* recipe);

/* For Caliper's RegionProfile: times that the program reads by itself. `visit` gets the exclusive
 * and the inclusive seconds of each path of regions, and of the whole time with a null name. */
typedef struct sonde_detail_times sonde_detail_times;
typedef void sonde_detail_time_visitor(void* context, const char* name, double exclusive,
                                       double inclusive);
SONDE_API sonde_detail_times* sonde_detail_times_create(void);
SONDE_API void sonde_detail_times_run(sonde_detail_times* times, int is_running);
SONDE_API void sonde_detail_times_clear(sonde_detail_times* times);
SONDE_API void sonde_detail_times_read(sonde_detail_times* times, sonde_detail_time_visitor* visit,
                                       void* context);
SONDE_API void sonde_detail_times_destroy(sonde_detail_times* times);

/* The library's version, such as "0.1.0". */
SONDE_API const char* sonde_version(void);

#ifdef __cplusplus
}
#endif

/* ---- Macros that compile away ---- */

#ifdef SONDE_DISABLE
#define SONDE_BEGIN(name) ((void)sizeof(name))
#define SONDE_END(name) ((void)sizeof(name))
#define SONDE_LOOP_BEGIN(name) ((void)sizeof(name))
#define SONDE_ITERATION() ((void)0)
#define SONDE_WORK(bytes, flops, precision) \
  ((void)sizeof(bytes), (void)sizeof(flops), (void)sizeof(precision))
#define SONDE_COUNT(name, amount) ((void)sizeof(name), (void)sizeof(amount))
#define SONDE_VALUE(name, value) ((void)sizeof(name), (void)sizeof(value))
#define SONDE_METADATA(key, value) ((void)sizeof(key), (void)sizeof(value))
#else
#define SONDE_BEGIN(name) sonde_begin(name)
#define SONDE_END(name) sonde_end(name)
#define SONDE_LOOP_BEGIN(name) sonde_begin_loop(name)
#define SONDE_ITERATION() sonde_iteration()
#define SONDE_WORK(bytes, flops, precision) sonde_add_work(bytes, flops, precision)
#define SONDE_COUNT(name, amount) sonde_add_count(name, amount)
#define SONDE_VALUE(name, value) sonde_record_value(name, value)
#define SONDE_METADATA(key, value) sonde_set_metadata(key, value)
#endif

#define SONDE_LOOP_END(name) SONDE_END(name)
#define SONDE_FUNCTION_BEGIN() SONDE_BEGIN(__func__)
#define SONDE_FUNCTION_END() SONDE_END(__func__)

#endif
