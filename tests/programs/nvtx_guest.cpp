// NVTX ranges that do not nest. It prints how long some of them took, in nanoseconds.
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <thread>

#include "tests/programs/scenarios.hpp"

namespace {

using namespace std::chrono_literals;

/// Prints the least and the most that the time between two calls can be.
class Bounds {
 public:
  template <class Call>
  Bounds(const char* name, Call begin) : name_(name), before_(now()) {
    begin();
    after_ = now();
    std::this_thread::sleep_for(10ms);
  }

  template <class Call>
  void end(Call call) const {
    const long long least = now() - after_;
    call();
    std::printf("%s %lld %lld\n", name_, least, now() - before_);
    std::this_thread::sleep_for(10ms);
  }

 private:
  static long long now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  const char* name_;
  long long before_;
  long long after_ = 0;
};

nvtxEventAttributes_t named(const char* name) {
  nvtxEventAttributes_t event{};
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  return event;
}

void start_and_end() {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("io");
  const nvtxEventAttributes_t event = named("a");
  nvtxRangeId_t a = 0;
  nvtxRangeId_t b = 0;
  const Bounds region("region", [] { nvtxRangePushA("region"); });
  const Bounds of_a("a", [&] { a = nvtxRangeStartA("a"); });
  const Bounds of_b("io:a", [&] { b = nvtxDomainRangeStartEx(domain, &event); });
  of_a.end([&] { nvtxRangeEnd(a); });
  region.end([] { nvtxRangePop(); });
  std::thread([&] { of_b.end([&] { nvtxDomainRangeEnd(domain, b); }); }).join();
  for (int visit = 0; visit < 3; ++visit) nvtxRangeEnd(nvtxRangeStartW(L"short"));
}

void one_name() {
  nvtxRangeId_t first = 0;
  nvtxRangeId_t second = 0;
  const Bounds both("request", [&] { first = nvtxRangeStartA("request"); });
  const Bounds overlap("overlap", [&] { second = nvtxRangeStartA("request"); });
  overlap.end([&] { nvtxRangeEnd(first); });
  both.end([&] { nvtxRangeEnd(second); });
  nvtxRangeEnd(second);
  nvtxRangeStartA("endless");
}

void domains() {
  nvtxDomainHandle_t one = nvtxDomainCreateA("one");
  nvtxDomainHandle_t two = nvtxDomainCreateW(L"two");
  const nvtxEventAttributes_t event = named("step");
  nvtxRangePushA("outer");
  const Bounds first("one:step", [&] { nvtxDomainRangePushEx(one, &event); });
  const Bounds second("two:step", [&] { nvtxDomainRangePushEx(two, &event); });
  first.end([&] { nvtxDomainRangePop(one); });
  const int level = nvtxRangePushA("inner");
  nvtxRangePop();
  second.end([&] { nvtxDomainRangePop(two); });
  nvtxRangePop();
  std::printf("level %d %d\n", level, nvtxDomainRangePop(two));
}

void deep() {
  for (int level = 0; level < 300; ++level) nvtxRangePushA("level");
  for (int level = 0; level < 300; ++level) nvtxRangePop();
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"start_and_end", start_and_end},
               {"one_name", one_name},
               {"domains", domains},
               {"deep", deep}},
              argc, argv);
}
