/* Caliper's macros. They go straight to Sonde's inline functions, and so cost what those do. */
#ifndef SONDE_CALI_MACROS_H
#define SONDE_CALI_MACROS_H

#include <sonde/sonde.h>

#define CALI_MARK_BEGIN(name) sonde_begin(name)
#define CALI_MARK_END(name) sonde_end(name)
#define CALI_MARK_PHASE_BEGIN(name) sonde_begin(name)
#define CALI_MARK_PHASE_END(name) sonde_end(name)
#define CALI_MARK_COMM_REGION_BEGIN(name) sonde_begin(name)
#define CALI_MARK_COMM_REGION_END(name) sonde_end(name)
#define CALI_MARK_FUNCTION_BEGIN sonde_begin(__func__)
#define CALI_MARK_FUNCTION_END sonde_end(__func__)

#define CALI_WRAP_STATEMENT(name, statement) \
  sonde_begin(name);                         \
  statement;                                 \
  sonde_end(name)

/* A loop's end is not told the name, and the string that its begin had may be gone by then. */
static inline void* cali_detail_begin_loop(const char* name) {
  return sonde_detail_on() ? sonde_detail_begin_scope(name, sonde_detail_length(name), 1) : NULL;
}

static inline void cali_detail_end_loop(void* loop) {
  if (loop) sonde_detail_end_scope(loop);
}

/* An iteration finds its loop by a hash of the id, so a parallel region or a lambda need not be
 * given the loop's variable. */
static inline uint64_t cali_detail_tag_of(const char* id) {
  uint64_t tag = 1;
  for (; *id; ++id) tag = tag * 131 + (*id & 127);
  return tag;
}

static inline void* cali_detail_tag_loop(void* loop, const char* id) {
  if (loop) sonde_detail_tag_loop(loop, cali_detail_tag_of(id));
  return loop;
}

static inline void cali_detail_iteration(const char* id) {
  if (sonde_detail_on()) sonde_detail_iteration_of(cali_detail_tag_of(id));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration */
#define CALI_MARK_LOOP_BEGIN(id, name) \
  void* cali_loop_##id = cali_detail_tag_loop(cali_detail_begin_loop(name), #id)
/* NOLINTEND(bugprone-macro-parentheses) */
#define CALI_MARK_LOOP_END(id) cali_detail_end_loop(cali_loop_##id)
#define CALI_MARK_ITERATION_BEGIN(id, number) ((void)(number), cali_detail_iteration(#id))
#define CALI_MARK_ITERATION_END(id) ((void)0)

#ifdef __cplusplus
#define CALI_DETAIL_PASTE(a, b) a##b
#define CALI_DETAIL_GUARD(number) CALI_DETAIL_PASTE(cali_guard_, number)
#define CALI_CXX_MARK_SCOPE(name) const ::cali::ScopeAnnotation CALI_DETAIL_GUARD(__COUNTER__)(name)
#define CALI_CXX_MARK_FUNCTION const ::cali::Function CALI_DETAIL_GUARD(__COUNTER__)(__func__)
#define CALI_CXX_MARK_LOOP_BEGIN(id, name) ::cali::Loop cali_loop_##id(name, #id)
#define CALI_CXX_MARK_LOOP_ITERATION(id, number) ((void)(number), cali_detail_iteration(#id))
#define CALI_CXX_MARK_LOOP_END(id) cali_loop_##id.end()
#endif

#include <caliper/cali.h>

#endif
