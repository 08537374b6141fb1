/* The C API, as C99. */
#include <sonde/sonde.h>
#include <stdio.h>

static void solve(void) {
  SONDE_FUNCTION_BEGIN();
  SONDE_LOOP_BEGIN("steps");
  for (int step = 0; step < 3; ++step) SONDE_ITERATION();
  SONDE_LOOP_END("steps");
  SONDE_FUNCTION_END();
}

int main(void) {
  sonde_manager* manager = sonde_manager_create();
  printf("%d ", sonde_manager_add(manager, "runtime-report,bogus"));
  printf("%s\n", sonde_manager_message(manager));
  sonde_manager_set_default(manager, "sonde-profile", "output", "from_c");
  sonde_manager_add(manager, "sonde-profile");
  sonde_manager_start(manager);
  sonde_set_metadata_int("cells", -5);
  sonde_set_metadata_double("dt", 0.1);
  solve();
  sonde_begin(NULL);
  sonde_end(NULL);
  sonde_manager_flush(manager);
  sonde_manager_destroy(manager);
  sonde_manager_destroy(NULL);
  return 0;
}
