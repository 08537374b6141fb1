// The entry points of libgomp that Sonde stands in front of: the result and the parameters that
// GCC's ABI gives each, and its handler in gomp.cpp. Define ENTRY(Result, name, PARAMETERS, action)
// before including this.
//
// A list must be exact. A function owns the stack slots of its parameters, so one that declares
// too many may write over its caller's variables.

// clang-format off
#define NONE(form) form((), ())
#define POINTER(form) form((void* data), (data))
#define REGION(form) form((Body* body, void* data, unsigned threads, unsigned flags), (body, data, threads, flags))
#define SECTIONS(form) form((Body* body, void* data, unsigned threads, unsigned count, unsigned flags), \
                            (body, data, threads, count, flags))
#define LOOP(form) form((Body* body, void* data, unsigned threads, long start, long end, long step, unsigned flags), \
                        (body, data, threads, start, end, step, flags))
#define CHUNKED_LOOP(form) form( \
    (Body* body, void* data, unsigned threads, long start, long end, long step, long chunk, unsigned flags), \
    (body, data, threads, start, end, step, chunk, flags))
#define TASK(form) form( \
    (Body* body, void* data, Copy* copy, long size, long alignment, bool is_deferred, unsigned flags, \
     void** dependences, int priority, void* event), \
    (body, data, copy, size, alignment, is_deferred, flags, dependences, priority, event))
#define TASK_LOOP_OF(Index, form) form( \
    (Body* body, void* data, Copy* copy, long size, long alignment, unsigned flags, unsigned long tasks, \
     int priority, Index start, Index end, Index step), \
    (body, data, copy, size, alignment, flags, tasks, priority, start, end, step))
#define TASK_LOOP(form) TASK_LOOP_OF(long, form)
#define UNSIGNED_TASK_LOOP(form) TASK_LOOP_OF(unsigned long long, form)
// clang-format on

ENTRY(void, GOMP_parallel, REGION, parallel)
ENTRY(unsigned, GOMP_parallel_reductions, REGION, parallel)
ENTRY(void, GOMP_parallel_sections, SECTIONS, parallel)
ENTRY(void, GOMP_parallel_loop_static, CHUNKED_LOOP, parallel)
ENTRY(void, GOMP_parallel_loop_dynamic, CHUNKED_LOOP, parallel)
ENTRY(void, GOMP_parallel_loop_guided, CHUNKED_LOOP, parallel)
ENTRY(void, GOMP_parallel_loop_runtime, LOOP, parallel)
ENTRY(void, GOMP_parallel_loop_nonmonotonic_dynamic, CHUNKED_LOOP, parallel)
ENTRY(void, GOMP_parallel_loop_nonmonotonic_guided, CHUNKED_LOOP, parallel)
ENTRY(void, GOMP_parallel_loop_nonmonotonic_runtime, LOOP, parallel)
ENTRY(void, GOMP_parallel_loop_maybe_nonmonotonic_runtime, LOOP, parallel)
ENTRY(void, GOMP_barrier, NONE, at_barrier)
ENTRY(bool, GOMP_barrier_cancel, NONE, at_barrier)
ENTRY(void, GOMP_loop_end, NONE, at_barrier)
ENTRY(bool, GOMP_loop_end_cancel, NONE, at_barrier)
ENTRY(void, GOMP_sections_end, NONE, at_barrier)
ENTRY(bool, GOMP_sections_end_cancel, NONE, at_barrier)
ENTRY(void*, GOMP_single_copy_start, NONE, at_copy)
ENTRY(void, GOMP_single_copy_end, POINTER, at_copy)
ENTRY(void, GOMP_taskwait, NONE, await_tasks)
ENTRY(void, GOMP_taskwait_depend, POINTER, await_tasks)
ENTRY(void, GOMP_taskgroup_end, NONE, await_tasks)
ENTRY(void, GOMP_task, TASK, spawn_one)
ENTRY(void, GOMP_taskloop, TASK_LOOP, spawn_and_wait)
ENTRY(void, GOMP_taskloop_ull, UNSIGNED_TASK_LOOP, spawn_and_wait)

#undef ENTRY
