// The sampler: a thread that adds up the samples of the program's threads, for each listener.
#include <condition_variable>
#include <set>

#include "core/listeners.hpp"
#include "core/recorder.hpp"
#include "sources/sampler/capture.hpp"
#include "sources/sampler/code_map.hpp"
#include "sources/sampler/coverage.hpp"
#include "sources/sampler/hooks.hpp"
#include "sources/sampler/mapped_memory.hpp"
#include "sources/sampler/signal.hpp"
#include "sources/sampler/threads.hpp"
#include "support/file_thread.hpp"

namespace sonde::sampler {
namespace {

using namespace std::chrono_literals;

struct Where {
  core::PathId path;
  std::uint32_t thread;
  std::pmr::vector<Place> places;  ///< the innermost first

  auto operator<=>(const Where&) const = default;
};

struct SampleCounts {
  core::Sampling sampling;
  std::pmr::map<Where, model::Samples> samples;
  std::uint64_t dropped = 0;
  std::uint64_t covered_ns = 0;  ///< by samples, dropped or not, and by Sonde's own threads
};

/// One for the process, and never destroyed. The sampler's thread shares it with the threads that
/// listen or call dlclose. The mutex guards the members after it, and all SampleCounts.
struct Sampler {
  explicit Sampler(int kept_stderr) {
    // First, since glibc installs the handler that samples share when it starts its first thread.
    if (!support::start_background_work(support::BackgroundWork::sampling, kept_stderr,
                                        [this](auto& files) { files.run([&] { run(); }); }))
      core::recorder().warn(support::shared_descriptors_warning);
    try {
      unwinder.ask_the_loader();
      signal = install_handler(capture);
      threads::start_timers(signal);
    } catch (const std::exception& error) {
      problem = error.what();
      return;
    }
    instance = this;
    watch_for_forks();
    hooks::install([] {
      if (instance->period_ns > 0) instance->gather();
    });
    threads::search();
  }

  void run() {
    for (support::HostWatch host; !host.has_left(); std::this_thread::sleep_for(10ms)) {
      std::unique_lock lock(mutex);
      if (!woken.wait_for(lock, support::HostWatch::period, [&] { return period_ns > 0; }))
        continue;
      lock.unlock();
      threads::search();
      gather(true);
    }
  }

  /// Takes the mutex itself.
  void gather(bool is_own_thread = false) noexcept try {
    const ModuleList modules = is_own_thread ? ModuleList::between_forks(code.generation())
                                             : ModuleList(code.generation());
    const std::scoped_lock lock(mutex);
    code.update(modules);
    const auto add = [&](const Sample& sample) {
      for (SampleCounts* counts : listening) {
        Where where{sample.path, sample.thread, std::pmr::vector<Place>(&memory)};
        const std::size_t depth = counts->sampling.with_callers ? sample.addresses.size() : 1;
        for (const std::uintptr_t address : sample.addresses.first(depth))
          where.places.push_back(code.place_of(address));
        counts->samples[std::move(where)] += sample.weight;
        counts->covered_ns += sample.weight.ns;
      }
    };
    const Uncaptured rest = drain(std::ref(add));
    for (SampleCounts* counts : listening) {
      counts->dropped += rest.dropped.count;
      counts->covered_ns += rest.dropped.ns + rest.own_ns;
    }
  } catch (const std::exception&) {
    return;  // out of memory: the samples wait
  }

  void follow_listeners() {
    core::Sampling most;
    for (const SampleCounts* counts : listening) {
      most = {std::max(most.frequency, counts->sampling.frequency),
              most.with_callers || counts->sampling.with_callers};
    }
    wants_callers = most.with_callers;
    period_ns = most.frequency == 0 ? 0 : 1'000'000'000 / most.frequency;
    threads::set_period(period_ns);
    woken.notify_one();
  }

  static inline Sampler* instance = nullptr;  ///< set before any hook can read it
  std::string problem;                        ///< why this process cannot be sampled
  int signal = 0;
  std::mutex mutex;
  std::condition_variable woken;
  MappedMemory pages;
  std::pmr::unsynchronized_pool_resource memory{{0, 64 << 10}, &pages};
  CodeMap code{&memory};
  std::set<SampleCounts*> listening;
  std::atomic<std::uint64_t> period_ns{0};  ///< also read without the mutex
};

bool is_a_mark(Place place) { return place.file == Place::nowhere && place.address != 0; }

class Listener final : public core::SampleListener {
 public:
  /// `is_of_the_whole_process` also holds it to the CPU time from before it was made.
  Listener(Sampler& sampler, bool is_of_the_whole_process)
      : sampler_(sampler), counts_{{}, decltype(counts_.samples)(&sampler.memory)} {
    if (is_of_the_whole_process) spent_.own_ns = CpuTime::so_far().own_ns;
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override {
    Listener::listen({});
    const std::scoped_lock lock(sampler_.mutex);
    counts_.samples.clear();
  }

  void listen(core::Sampling sampling) override {
    sampler_.gather();
    const std::scoped_lock lock(sampler_.mutex);
    count_cpu_time();
    counts_.sampling = sampling;
    if (sampling.frequency > 0) {
      period_ns_ = 1'000'000'000 / sampling.frequency;
      sampler_.listening.insert(&counts_);
    } else {
      sampler_.listening.erase(&counts_);
    }
    sampler_.follow_listeners();
  }

  core::SampleFindings collect() override {
    sampler_.gather();
    const std::scoped_lock lock(sampler_.mutex);
    count_cpu_time();
    core::SampleFindings found{
        {}, {}, counts_.dropped, unsampled(spent_, counts_.covered_ns, period_ns_)};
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
    const std::map<std::uint32_t, std::uint32_t> threads = thread_numbers();
    for (const auto& [where, samples] : counts_.samples) {
      model::Stack stack{threads.at(where.thread), {}};
      std::ranges::transform(where.places, std::back_inserter(stack.frames), number_of);
      found.samples[where.path][stack] += samples;
      const auto note = [&](const char* what) {
        found.omissions[{model::need::samples, what}] += static_cast<double>(samples.count);
      };
      if (std::ranges::any_of(where.places, is_a_mark))
        note("Samples whose call path is cut, at (callers unknown) or (frames left out)");
      if (sampler_.signal == SIGURG)
        note("Samples that were taken with SIGURG, which the program can see on this system");
    }
    return found;
  }

 private:
  void count_cpu_time() {
    const CpuTime now = CpuTime::so_far();
    if (counts_.sampling.frequency > 0) spent_.add_span(last_look_, now);
    last_look_ = now;
  }

  /// Threads without a sample, such as Sonde's own, leave no gap in the numbers.
  [[nodiscard]] std::map<std::uint32_t, std::uint32_t> thread_numbers() const {
    std::map<std::uint32_t, std::uint32_t> numbers{{0, 0}};
    for (const auto& [where, samples] : counts_.samples) numbers[where.thread];
    std::uint32_t next = 0;
    for (auto& [thread, number] : numbers) number = next++;
    return numbers;
  }

  Sampler& sampler_;
  SampleCounts counts_;
  std::uint64_t period_ns_ = 0;
  CpuTime spent_;  ///< while it listened
  CpuTime last_look_;
};

}  // namespace

/// The sampler's thread holds on to the descriptor `kept_stderr`. Throws std::runtime_error if this
/// process cannot be sampled.
extern "C" [[gnu::visibility("default")]] core::SampleListener* sonde_open_sample_listener(
    int kept_stderr) {
  const bool is_the_first = Sampler::instance == nullptr;
  static Sampler& sampler = *new Sampler(kept_stderr);
  if (!sampler.problem.empty()) throw std::runtime_error(sampler.problem);
  return new Listener(sampler, is_the_first && hooks::is_preloaded());
}

}  // namespace sonde::sampler
