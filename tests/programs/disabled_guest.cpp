// Built as C++11 with SONDE_DISABLE and without the library. Fails if a macro runs its argument.
#include <sonde/sonde.hpp>

int main() {
  int evaluations = 0;
  const auto name = [&] { return ++evaluations > 0 ? "name" : ""; };
  SONDE_FUNCTION();
  SONDE_SCOPE(name());
  SONDE_LOOP_SCOPE(name());
  SONDE_ITERATION();
  SONDE_BEGIN(name());
  SONDE_END(name());
  SONDE_LOOP_BEGIN(name());
  SONDE_LOOP_END(name());
  SONDE_COUNT(name(), *name());
  SONDE_VALUE(name(), *name());
  SONDE_METADATA(name(), name());
  return evaluations;
}
