#include "miniapps/heat/app.hpp"

int main(int argc, char** argv) {
  const auto body = [](int count, char** arguments) {
    return heat::run_app(count, arguments, heat::make_chosen_backend);
  };
  return miniapp::guarded_main("heat", body, argc, argv);
}
