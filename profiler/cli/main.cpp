// The `sonde` command, and its exit statuses.
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "core/guest.hpp"
#include "input/limits.hpp"

int main(int argc, char** argv) {
  using namespace sonde::cli;
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const Help& help) {
    std::fputs(help.what(), stdout);
    return 0;
  } catch (const BadInput& error) {
    sonde::core::warn(error.what());
    return 2;
  } catch (const sonde::input::BadFile& error) {
    sonde::core::warn(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    sonde::core::warn("there is not enough memory");
    return 3;
  } catch (const std::exception& error) {
    sonde::core::warn(error.what());
    return 3;
  }
}
