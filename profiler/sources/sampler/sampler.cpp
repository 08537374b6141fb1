// The sampler: a thread that gives the program's threads their timers, and adds up their samples.
#include <unistd.h>

#include <condition_variable>
#include <set>

#include "core/listeners.hpp"
#include "sources/sampler/capture.hpp"
#include "sources/sampler/code_map.hpp"
#include "sources/sampler/timers.hpp"
#include "support/quiet_thread.hpp"

namespace sonde::sampler {
namespace {

using namespace std::chrono_literals;

struct Tally {
  core::Sampling sampling;
  std::map<std::tuple<core::PathId, std::uint32_t, std::vector<Place>>, model::Samples> samples;
  std::uint64_t dropped = 0;
};

/// One for the process, and never destroyed. All but the constructor needs the mutex.
struct Sampler {
  Sampler() {
    timers.update(0);
    install_handler();
    instance = this;
    // A child must not inherit the loader's lock from a look at the modules.
    const auto unlock = [] { instance->mutex.unlock(); };
    ::pthread_atfork([] { instance->mutex.lock(); }, unlock, unlock);
    support::quiet_thread([this] { run(); }).detach();
  }

  void run() {
    std::unique_lock lock(mutex);
    const pid_t own_thread = ::gettid();
    for (support::HostWatch host; !host.has_left(); woken.wait_for(lock, 10ms)) {
      if (!woken.wait_for(lock, support::HostWatch::period, [&] { return timers.period_ns() > 0; }))
        continue;
      try {
        timers.update(own_thread);
      } catch (const std::exception&) {
        // No descriptor or no memory for now; the threads that are known go on.
      }
      gather();
    }
  }

  void gather() noexcept try {
    code.update();
    std::vector<Place> places;
    const std::uint64_t dropped = drain([&](const Sample& sample) {
      places.clear();
      for (const std::uintptr_t address : sample.addresses)
        places.push_back(code.place_of(address));
      for (Tally* tally : listening) {
        const auto last = tally->sampling.with_callers ? places.end() : places.begin() + 1;
        tally->samples[{sample.path, sample.thread, {places.begin(), last}}] +=
            {sample.periods, sample.periods * timers.period_ns()};
      }
    });
    for (Tally* tally : listening) tally->dropped += dropped;
  } catch (const std::exception&) {
    return;  // out of memory: the samples wait
  }

  void follow_listeners() {
    core::Sampling most;
    for (const Tally* tally : listening) {
      most = {std::max(most.frequency, tally->sampling.frequency),
              most.with_callers || tally->sampling.with_callers};
    }
    capture_callers(most.with_callers);
    timers.set_frequency(most.frequency);
    woken.notify_one();
  }

  static inline Sampler* instance = nullptr;
  std::mutex mutex;
  std::condition_variable woken;
  Timers timers;
  CodeMap code;
  std::set<Tally*> listening;
};

class Listener final : public core::SampleListener {
 public:
  explicit Listener(Sampler& sampler) : sampler_(sampler) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override { Listener::listen({}); }

  void listen(core::Sampling sampling) override {
    const std::scoped_lock lock(sampler_.mutex);
    sampler_.gather();
    tally_.sampling = sampling;
    if (sampling.frequency > 0) {
      sampler_.listening.insert(&tally_);
    } else {
      sampler_.listening.erase(&tally_);
    }
    sampler_.follow_listeners();
  }

  core::SampleFindings collect() override {
    const std::scoped_lock lock(sampler_.mutex);
    sampler_.gather();
    core::SampleFindings found{{}, {}, tally_.dropped};
    std::map<model::Frame, std::uint32_t> frame_numbers;
    std::map<Place, std::uint32_t> place_numbers;
    const auto number_of = [&](Place place) {
      if (const auto known = place_numbers.find(place); known != place_numbers.end())
        return known->second;
      const auto [frame, is_new] =
          frame_numbers.try_emplace(sampler_.code.frame_of(place), found.frames.size());
      if (is_new) found.frames.push_back(frame->first);
      return place_numbers[place] = frame->second;
    };
    for (const auto& [where, samples] : tally_.samples) {
      const auto& [path, thread, places] = where;
      model::Stack stack{thread, {}};
      std::ranges::transform(places, std::back_inserter(stack.frames), number_of);
      found.samples[path][stack] += samples;
    }
    return found;
  }

 private:
  Sampler& sampler_;
  Tally tally_;
};

}  // namespace

/// Throws std::runtime_error if this process cannot be sampled.
extern "C" [[gnu::visibility("default")]] core::SampleListener* sonde_open_sample_listener() {
  static Sampler& sampler = *new Sampler;
  return new Listener(sampler);
}

}  // namespace sonde::sampler
