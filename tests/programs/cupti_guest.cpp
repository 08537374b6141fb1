// A program on the stand-in for CUPTI.
#include <dlfcn.h>

#include <fstream>
#include <sstream>

#include "tests/programs/cupti_client.hpp"
#include "tests/programs/managed.hpp"
#include "tests/programs/stand_in_cupti.hpp"

namespace {

using stand_in::Outcome;

void launch(Outcome outcome = Outcome::kernel, const char* kernel = "k") {
  stand_in::call("cuLaunchKernel", nullptr, outcome, kernel);
}

void copy(std::size_t bytes, Outcome outcome = Outcome::copy) {
  const cuMemcpyHtoD_v2_params arguments{0, nullptr, bytes};
  stand_in::call("cuMemcpyHtoD_v2", &arguments, outcome);
}

void work(const char* region, int kernels) {
  SONDE_SCOPE(region);
  copy(100);
  for (int kernel = 0; kernel < kernels; ++kernel) launch();
}

void plain() { work("work", 3); }

void without_records() {
  for (const Outcome outcome : {Outcome::failed, Outcome::captured, Outcome::nothing}) {
    launch(outcome);
    launch(outcome);
    copy(8, outcome);
  }
  copy(0, Outcome::nothing);
  if (!arguments.empty()) launch();
}

void managed() {
  launch();
  CUdeviceptr address = 4096;
  const cuMemAllocManaged_params block{&address, 5000, CU_MEM_ATTACH_GLOBAL};
  stand_in::call("cuMemAllocManaged", &block, Outcome::nothing);
  stand_in::call("cuMemAllocManaged", &block, Outcome::failed);
}

void prefetch() {
  launch();
  stand_in::call("cuMemPrefetchAsync_v2", nullptr, Outcome::nothing);
}

/// The arguments are a cubin and the kernels to launch.
void module() {
  std::ostringstream cubin;
  cubin << std::ifstream(arguments.at(0)).rdbuf();
  stand_in::load_module(cubin.str());
  static const auto& kernels = *new std::vector(arguments.begin() + 1, arguments.end());
  for (const std::string& kernel : kernels) launch(Outcome::kernel, kernel.c_str());
}

void client_in_between() {
  for (int session = 0; session < 2; ++session) {
    work("before", 3);
    CUpti_SubscriberHandle subscriber = client::subscribe();
    client::start();
    work("during", session == 0 ? 5 : 6000);
    client::stop();
    client::check(session == 0 ? cuptiFinalize() : cuptiUnsubscribe(subscriber));
    work("after", 7);
  }
  client::print();
}

auto* look_up_registration() {
  return reinterpret_cast<decltype(&cuptiActivityRegisterCallbacks)>(
      ::dlsym(RTLD_DEFAULT, "cuptiActivityRegisterCallbacks"));
}

void work_for_client() {
  client::check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  work("during", 5);
  client::check(cuptiActivityFlushAll(0));
  client::print();
}

void client_by_dlsym() {
  work("before", 3);
  client::check(look_up_registration()(client::give, client::take));
  work_for_client();
}

void client_before_sonde() {
  client::check(cuptiActivityRegisterCallbacks(client::give, client::take));
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  work_for_client();
  manager.flush();
}

void client_that_goes_around_sonde() {
  auto* const register_callbacks = look_up_registration();
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  work("before", 3);
  client::check(register_callbacks(client::give, client::take));
  work_for_client();
  manager.flush();
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"plain", plain},
               {"without_records", without_records},
               {"managed", managed},
               {"prefetch", prefetch},
               {"module", module},
               {"client_in_between", client_in_between},
               {"client_by_dlsym", client_by_dlsym},
               {"client_before_sonde", client_before_sonde},
               {"client_that_goes_around_sonde", client_that_goes_around_sonde}},
              argc, argv);
}
