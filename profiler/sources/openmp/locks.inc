// The lock functions of OpenMP runtimes, each with its exact type and its handler in locks.cpp.
// Define LOCK(name, Type, handler) before including this. A runtime need not have them all.

// clang-format off
LOCK(omp_set_lock, void(void*), set<entry("omp_test_lock")>)
LOCK(omp_set_lock_, void(void*), set<entry("omp_test_lock_")>)
LOCK(omp_set_nest_lock, void(void*), set<entry("omp_test_nest_lock")>)
LOCK(omp_set_nest_lock_, void(void*), set<entry("omp_test_nest_lock_")>)
LOCK(omp_unset_lock, void(void*), unset)
LOCK(omp_unset_lock_, void(void*), unset)
LOCK(omp_unset_nest_lock, void(void*), unset)
LOCK(omp_unset_nest_lock_, void(void*), unset)

LOCK(GOMP_critical_start, void(), enter_unnamed<entry("GOMP_critical_start")>)
LOCK(GOMP_critical_end, void(), leave_unnamed<entry("GOMP_critical_start")>)
LOCK(GOMP_atomic_start, void(), enter_unnamed<entry("GOMP_atomic_start")>)
LOCK(GOMP_atomic_end, void(), leave_unnamed<entry("GOMP_atomic_start")>)
LOCK(GOMP_critical_name_start, void(void*), enter_named<0>)
LOCK(GOMP_critical_name_end, void(void*), leave_named<0>)
LOCK(__kmpc_critical, void(void*, int, void*), enter_named<2>)
LOCK(__kmpc_critical_with_hint, void(void*, int, void*, unsigned), enter_named<2>)
LOCK(__kmpc_end_critical, void(void*, int, void*), leave_named<2>)

LOCK(GOMP_ordered_start, void(), await_turn)
LOCK(GOMP_ordered_end, void(), end_ordered)
LOCK(__kmpc_ordered, void(void*, int), await_turn)
LOCK(__kmpc_end_ordered, void(void*, int), end_ordered)
LOCK(GOMP_loop_ordered_static_next, bool(void*, void*), end_chunk)
LOCK(GOMP_loop_ordered_dynamic_next, bool(void*, void*), end_chunk)
LOCK(GOMP_loop_ordered_guided_next, bool(void*, void*), end_chunk)
LOCK(GOMP_loop_ordered_runtime_next, bool(void*, void*), end_chunk)
LOCK(GOMP_loop_ull_ordered_static_next, bool(void*, void*), end_chunk)
LOCK(GOMP_loop_ull_ordered_dynamic_next, bool(void*, void*), end_chunk)
LOCK(GOMP_loop_ull_ordered_guided_next, bool(void*, void*), end_chunk)
LOCK(GOMP_loop_ull_ordered_runtime_next, bool(void*, void*), end_chunk)
// clang-format on

#undef LOCK
