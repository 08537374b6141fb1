#include "miniapps/transfer/app.hpp"

int main(int argc, char** argv) {
  const auto body = [](int count, char** arguments) {
    return transfer::run_app(count, arguments, transfer::make_chosen_backend);
  };
  return miniapp::guarded_main("transfer", body, argc, argv);
}
