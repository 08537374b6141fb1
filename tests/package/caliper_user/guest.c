/* Caliper's and Adiak's C interfaces, as C99. The argument is a configuration. */
#include <adiak.h>
#include <caliper/cali-manager.h>
#include <caliper/cali.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

static void solve(void) {
  char name[] = "steps";
  CALI_MARK_FUNCTION_BEGIN;
  CALI_MARK_LOOP_BEGIN(steps, name);
  memset(name, 'x', sizeof name - 1);
  for (int step = 0; step < 3; ++step) {
    CALI_MARK_ITERATION_BEGIN(steps, step);
    CALI_MARK_COMM_REGION_BEGIN("halo");
    CALI_MARK_COMM_REGION_END("halo");
    CALI_WRAP_STATEMENT("update", name[step] = 'y');
    CALI_MARK_ITERATION_END(steps);
  }
  CALI_MARK_LOOP_END(steps);
  CALI_MARK_FUNCTION_END;
}

static void use_attributes(void) {
  const cali_id_t stage = cali_create_attribute("stage", CALI_TYPE_STRING, CALI_ATTR_NESTED);
  const cali_id_t sweep = cali_make_loop_iteration_attribute("sweeps");
  cali_begin_string(stage, "read");
  cali_set_string_byname("stage", "write");
  cali_begin_string(cali_loop_attr_id, "sweeps");
  for (int number = 0; number < 2; ++number) {
    cali_begin_int(sweep, number);
    cali_begin_region("sweep");
    cali_end_region("sweep");
    cali_end(sweep);
  }
  cali_end(cali_loop_attr_id);
  cali_end_byname("stage");
}

static void describe(void) {
  const int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  const unsigned char bytes[] = {7, 255};
  const float range[] = {0.1F, 2.5F};
  const struct {
    int count;
    const char* name;
    short flag;
  } fuels[] = {{1, "uranium", -1}, {2, "mox", 0}};
  const struct timeval limit = {3, 500000};

  cali_set_global_int_byname("cells", -5);
  cali_set_global_uint_byname("seed", UINT64_MAX);
  cali_set_global_double_byname("dt", 0.1);
  cali_set_global_string_byname("deck", "a b");
  adiak_namevalue("method", adiak_general, NULL, "%s", "event");
  adiak_namevalue("lookups", adiak_general, NULL, "%lld", 5000000000LL);
  adiak_namevalue("rate", adiak_performance, "speed", "%f", 2.5);
  adiak_namevalue("limit", adiak_general, NULL, "%t", &limit);
  adiak_namevalue("grid", adiak_general, NULL, "{{%d}}", grid, 2, 3);
  adiak_namevalue("bytes", adiak_general, NULL, "&[%u8]", bytes, 2);
  adiak_namevalue("range", adiak_general, NULL, "<%f32>", range);
  adiak_namevalue("fuels", adiak_general, NULL, "{(%d, %s, %i16)}", fuels, 2, 3);
  adiak_namevalue("none", adiak_general, NULL, "{%d}", NULL, 0);
}

int main(int argc, char** argv) {
  cali_ConfigManager manager;
  cali_config_set("CALI_CALIPER_ATTRIBUTE_DEFAULT_SCOPE", "process");
  cali_ConfigManager_new(&manager);
  cali_ConfigManager_set_default_parameter(&manager, "output", "from_c");
  cali_ConfigManager_add(&manager, argc > 1 ? argv[1] : "");
  if (cali_ConfigManager_error(&manager)) {
    cali_SHROUD_array message;
    cali_ConfigManager_error_msg_bufferify(&manager, &message);
    puts(message.addr.ccharp);
    cali_SHROUD_memory_destructor(&message.cxx);
  }
  cali_ConfigManager_start(&manager);
  adiak_init(NULL);
  describe();
  CALI_MARK_PHASE_BEGIN("physics");
  solve();
  CALI_MARK_PHASE_END("physics");
  use_attributes();
  adiak_fini();
  cali_ConfigManager_stop(&manager);
  CALI_MARK_BEGIN("stopped");
  CALI_MARK_END("stopped");
  cali_ConfigManager_flush(&manager);
  cali_ConfigManager_delete(&manager);
  return 0;
}
