#include "miniapps/xsbench/app.hpp"

int main(int argc, char** argv) {
  const auto body = [](int count, char** arguments) {
    return xsbench::run_app(count, arguments, xsbench::make_chosen_backend);
  };
  return miniapp::guarded_main("XSBench", body, argc, argv);
}
