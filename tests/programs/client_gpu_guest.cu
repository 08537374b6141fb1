// A CUDA program that uses CUPTI itself.
#include "tests/programs/cupti_client.hpp"
#include "tests/programs/managed.hpp"
#include "tests/programs/spin.cuh"

namespace {

void work(const char* region, int kernels, unsigned milliseconds = 5) {
  SONDE_SCOPE(region);
  for (int kernel = 0; kernel < kernels; ++kernel) spin<<<1, 1>>>(milliseconds);
  cudaDeviceSynchronize();
}

void in_between() {
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_KERNEL}) {
    work("before", 3);
    client::subscribe();
    client::start(kind);
    work("during", 5);
    work("many", 6000, 0);
    client::stop(kind);
    client::check(cuptiActivityFlushAll(0));
    client::check(cuptiFinalize());
    work("after", 7);
  }
  client::print();
}

/// Before CUDA starts; and before Sonde too, if the argument is a configuration.
void first() {
  client::start();
  sonde::ConfigManager manager;
  if (!arguments.empty()) manager.add(arguments[0]);
  manager.start();
  work("during", 5);
  client::stop();
  client::print();
  manager.flush();
}

/// Three ticks in a nanosecond.
std::uint64_t odd_clock() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return 3 * (now.tv_sec * std::uint64_t{1'000'000'000} + now.tv_nsec);
}

void own_clock() {
  {
    SONDE_SCOPE("before");
    spin<<<1, 1>>>(50);  // which is still running
  }
  client::check(cuptiActivityRegisterTimestampCallback(odd_clock));
  client::start();
  work("during", 1, 20);
  client::stop();
  std::printf("%.0f\n", (client::counts.last_end - client::counts.first_start) / 1e6);
  work("after", 1, 30);
}

/// With this kind enabled, CUPTI has one record for a graph and none for its nodes.
void whole_graphs() {
  work("before", 1);
  client::start(CUPTI_ACTIVITY_KIND_GRAPH_TRACE);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  spin<<<1, 1, 0, cudaStreamPerThread>>>(1);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int round = 0; round < 4; ++round) cudaGraphLaunch(executable, cudaStreamPerThread);
  cudaDeviceSynchronize();
  client::stop(CUPTI_ACTIVITY_KIND_GRAPH_TRACE);
  client::print();
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"in_between", in_between},
               {"first", first},
               {"own_clock", own_clock},
               {"whole_graphs", whole_graphs}},
              argc, argv);
}
