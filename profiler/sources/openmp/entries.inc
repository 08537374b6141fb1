// The entry points of libgomp that Sonde stands in front of, each with its handler in gomp.cpp.
// Define ENTRY(name, action) before including this.

ENTRY(GOMP_parallel, parallel)
ENTRY(GOMP_parallel_reductions, parallel)
ENTRY(GOMP_parallel_sections, parallel)
ENTRY(GOMP_parallel_loop_static, parallel)
ENTRY(GOMP_parallel_loop_dynamic, parallel)
ENTRY(GOMP_parallel_loop_guided, parallel)
ENTRY(GOMP_parallel_loop_runtime, parallel)
ENTRY(GOMP_parallel_loop_nonmonotonic_dynamic, parallel)
ENTRY(GOMP_parallel_loop_nonmonotonic_guided, parallel)
ENTRY(GOMP_parallel_loop_nonmonotonic_runtime, parallel)
ENTRY(GOMP_parallel_loop_maybe_nonmonotonic_runtime, parallel)
ENTRY(GOMP_barrier, wait<barrier>)
ENTRY(GOMP_barrier_cancel, wait<barrier>)
ENTRY(GOMP_loop_end, wait<barrier>)
ENTRY(GOMP_loop_end_cancel, wait<barrier>)
ENTRY(GOMP_sections_end, wait<barrier>)
ENTRY(GOMP_sections_end_cancel, wait<barrier>)
ENTRY(GOMP_single_copy_start, wait<barrier>)
ENTRY(GOMP_taskwait, wait<task_wait>)
ENTRY(GOMP_taskgroup_end, wait<task_wait>)
ENTRY(GOMP_task, spawn)
ENTRY(GOMP_taskloop, spawn_and_wait)
ENTRY(GOMP_taskloop_ull, spawn_and_wait)

#undef ENTRY
