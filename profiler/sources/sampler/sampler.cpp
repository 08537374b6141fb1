// The sampler: a thread that adds up the samples of the program's threads, for each collector.
#include <sys/resource.h>
#include <sys/time.h>

#include <condition_variable>
#include <ctime>
#include <functional>
#include <random>
#include <set>

#include "core/collector.hpp"
#include "core/recorder.hpp"
#include "sources/sampler/counts.hpp"
#include "sources/sampler/hooks.hpp"
#include "sources/sampler/signal.hpp"
#include "sources/sampler/timeline.hpp"
#include "sources/sampler/wall_clock.hpp"
#include "sources/stacks/call_sites.hpp"
#include "sources/stacks/python_functions.hpp"
#include "support/file_thread.hpp"

namespace sonde::sampler {
namespace {

using namespace std::chrono_literals;
using stacks::ModuleList;

/// What one collector keeps. Its request is that of its counts.
struct Listener {
  SampleCounts counts;
  Timeline timeline;
};

/// How the sampler's thread looks for blocked threads.
enum class Looks : std::uint8_t {
  never,
  sparingly,  ///< for a trace, whose report has not asked for the wall clock
  often,
};

/// One for the process, and never destroyed. The sampler's thread shares it with the threads that
/// listen or call dlclose. The mutex guards the members after it, and all Listeners.
struct Sampler {
  explicit Sampler(int kept_stderr) {
    // First, since glibc installs the handler that samples share when it starts its first thread.
    if (!support::start_background_work(support::BackgroundWork::sampling, kept_stderr,
                                        [this](auto& files) { files.run([&] { run(); }); }))
      core::recorder().warn(support::shared_descriptors_warning);
    try {
      signal = install_handler();
      threads::start_timers(signal);
    } catch (const std::exception& error) {
      problem = error.what();
      return;
    }
    instance = this;
    ModuleList::watch_for_forks();
    hooks::install([] {
      if (instance->period_ns > 0) instance->gather();
    });
    threads::search();
  }

  void run() {
    for (support::HostWatch host; !host.has_left(); pause()) {
      std::unique_lock lock(mutex);
      if (!woken.wait_for(lock, support::HostWatch::period, [&] { return period_ns > 0; }))
        continue;
      lock.unlock();
      threads::search();
      gather(true);
    }
  }

  /// Until the next gathering. Meanwhile it looks at the threads, if a report has the wall clock.
  void pause() {
    constexpr std::chrono::nanoseconds between_gatherings = 10ms;
    if (looks == Looks::never) return std::this_thread::sleep_for(between_gatherings);
    if (looks == Looks::sparingly) {
      // Over a second, this takes at most a hundredth of a core.
      if (const auto now = std::chrono::steady_clock::now(); now >= next_sparing_look)
        next_sparing_look = std::max(next_sparing_look, now - 1s) + 100 * look_at_threads();
      return std::this_thread::sleep_for(uneven(between_gatherings));
    }
    const auto end = std::chrono::steady_clock::now() + between_gatherings;
    while (std::chrono::steady_clock::now() < end) {
      // However many threads there are, this takes at most a fifth of a core.
      const std::chrono::nanoseconds least = 4 * look_at_threads();
      const auto step = std::min(std::chrono::nanoseconds(period_ns.load()), between_gatherings);
      std::this_thread::sleep_for(std::max(least, uneven(step)));
    }
  }

  /// Uneven steps do not fall in with a loop of the program's.
  std::chrono::nanoseconds uneven(std::chrono::nanoseconds step) {
    return step * (512 + jitter() % 1024) / 1024;
  }

  /// Returns the CPU time that it took.
  std::chrono::nanoseconds look_at_threads() noexcept try {
    const std::int64_t before_ns = ns_on(CLOCK_THREAD_CPUTIME_ID);
    const std::scoped_lock lock(mutex);
    if (looks != Looks::never)
      wall_clock.look(period_ns, looks == Looks::sparingly,
                      std::bind_front(&Sampler::deliver, this));
    return std::chrono::nanoseconds(ns_on(CLOCK_THREAD_CPUTIME_ID) - before_ns);
  } catch (const std::exception&) {
    return {};  // out of memory: the time stays owed
  }

  void deliver(const Sample& sample) const {
    for (Listener* listener : listening) {
      listener->counts.add(sample);
      listener->timeline.add(sample, listener->counts.request);
    }
  }

  /// Takes the mutex itself.
  void gather(bool is_own_thread = false) noexcept try {
    const ModuleList modules = is_own_thread ? ModuleList::between_forks(code.generation())
                                             : ModuleList(code.generation());
    const std::scoped_lock lock(mutex);
    code.update(modules);
    const Uncaptured rest = drain(std::bind_front(&Sampler::deliver, this));
    if (!is_own_thread) wall_clock.flush(std::bind_front(&Sampler::deliver, this));
    for (Listener* listener : listening) {
      listener->counts.dropped += rest.dropped.count;
      listener->counts.covered_ns += rest.dropped.ns + rest.own_ns;
    }
  } catch (const std::exception&) {
    return;  // out of memory: the samples wait
  }

  void follow_listeners() {
    unsigned frequency = 0;
    Looks wanted = Looks::never;
    for (const Listener* listener : listening) {
      const core::Request& request = listener->counts.request;
      frequency = std::max(frequency, request.sample_frequency);
      if (request.by_wall_clock) wanted = Looks::often;
      if (request.traces_samples && WallClock::shows_stacks())
        wanted = std::max(wanted, Looks::sparingly);
    }
    looks = wanted;
    if (wanted == Looks::never) wall_clock.stop();
    period_ns = frequency == 0 ? 0 : 1'000'000'000 / frequency;
    threads::set_period(period_ns);
    woken.notify_one();
  }

  static inline Sampler* instance = nullptr;  ///< set before any hook can read it
  std::string problem;                        ///< why this process cannot be sampled
  int signal = 0;
  // These two are only for the sampler's thread.
  std::minstd_rand jitter;
  std::chrono::steady_clock::time_point next_sparing_look;
  std::mutex& mutex = stacks::Code::get().mutex;
  std::condition_variable woken;
  stacks::CodeMap& code = stacks::Code::get().map;
  std::set<Listener*> listening;
  WallClock wall_clock{&stacks::Code::get().memory};
  std::atomic<std::uint64_t> period_ns{0};  ///< also read without the mutex
  std::atomic<Looks> looks{Looks::never};   ///< also read without the mutex
};

struct CpuTime {
  std::uint64_t own_ns = 0;
  std::uint64_t children_ns = 0;  ///< of the children that have ended and been waited for

  static CpuTime so_far() {
    timespec own{};
    ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    rusage children{};
    ::getrusage(RUSAGE_CHILDREN, &children);
    timeval sum{};
    timeradd(&children.ru_utime, &children.ru_stime, &sum);
    constexpr std::uint64_t second = 1'000'000'000;
    return {own.tv_sec * second + own.tv_nsec, sum.tv_sec * second + sum.tv_usec * 1000};
  }
};

/// What is missing, where it is more than chance explains.
model::Omissions unsampled(const CpuTime& spent, std::uint64_t sampled_ns,
                           std::uint64_t period_ns) {
  constexpr std::uint64_t longest_tick_ns = 10'000'000;
  const std::uint64_t tolerance_ns = spent.own_ns / 20 + 4 * std::max(period_ns, longest_tick_ns);
  model::Omissions missing;
  const auto note = [&](const char* what, std::uint64_t ns) {
    if (ns > tolerance_ns) missing[what] = static_cast<double>(ns) / 1e9;
  };
  note("Seconds of CPU time that no sample covers",
       spent.own_ns - std::min(sampled_ns, spent.own_ns));
  note("Seconds of CPU time in child processes, which these samples do not cover",
       spent.children_ns);
  return missing;
}

class SampleCollector final : public core::Collector {
 public:
  /// `is_of_the_whole_process` also holds it to the CPU time from before it was made.
  SampleCollector(Sampler& sampler, bool is_of_the_whole_process) : sampler_(sampler) {
    if (is_of_the_whole_process) spent_.own_ns = CpuTime::so_far().own_ns;
    const std::scoped_lock lock(sampler_.mutex);
    listener_ = std::make_unique<Listener>();
  }
  SampleCollector(const SampleCollector&) = delete;
  ~SampleCollector() override {
    SampleCollector::stop();
    const std::scoped_lock lock(sampler_.mutex);
    listener_.reset();
  }

  void stop() override { SampleCollector::start({}); }
  void start(const core::Request& sampling) override {
    sampler_.gather();
    const std::scoped_lock lock(sampler_.mutex);
    count_cpu_time();
    listener_->counts.request = sampling;
    if (sampling.sample_frequency > 0) {
      has_callers_ = sampling.with_callers;
      has_wall_clock_ = sampling.by_wall_clock;
      period_ns_ = 1'000'000'000 / sampling.sample_frequency;
      sampler_.listening.insert(listener_.get());
    } else {
      sampler_.listening.erase(listener_.get());
    }
    sampler_.follow_listeners();
  }

  void collect(core::ProfileBuilder& builder, core::Moment /*moment*/) override {
    sampler_.gather();
    const std::scoped_lock lock(sampler_.mutex);
    count_cpu_time();
    model::Profile& profile = builder.profile;
    model::SourceStatus& status = profile.caveats["samples"];
    status.losses.dropped = listener_->counts.dropped;
    model::add_to(status.omissions, unsampled(spent_, listener_->counts.covered_ns, period_ns_));
    namespace clock = model::sample_clock;
    profile.metadata[clock::key] = has_wall_clock_ ? clock::both : clock::cpu;
    stacks::python::note_unknown_version(profile.caveats);
    listener_->counts.write(builder, has_callers_, sampler_.signal == SIGURG);
  }

  core::TimedSamples timed_samples() override {
    const std::scoped_lock lock(sampler_.mutex);
    return listener_->timeline.resolved();
  }

 private:
  void count_cpu_time() {
    const CpuTime now = CpuTime::so_far();
    const CpuTime before = std::exchange(last_look_, now);
    if (listener_->counts.request.sample_frequency == 0) return;
    spent_.own_ns += now.own_ns - before.own_ns;
    spent_.children_ns += now.children_ns - before.children_ns;
  }

  Sampler& sampler_;
  std::unique_ptr<Listener> listener_;  ///< made and destroyed under the mutex, like all its memory
  std::uint64_t period_ns_ = 0;
  bool has_callers_ = false;
  bool has_wall_clock_ = false;
  CpuTime spent_;  ///< while it listened
  CpuTime last_look_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] core::Collector* sonde_open_collector(
    std::string_view source, int kept_stderr) {
  if (source == "call_sites") return stacks::open_call_sites();
  const bool is_the_first = Sampler::instance == nullptr;
  static Sampler& sampler = *new Sampler(kept_stderr);
  if (!sampler.problem.empty()) throw std::runtime_error(sampler.problem);
  return new SampleCollector(sampler, is_the_first && hooks::is_preloaded());
}

}  // namespace sonde::sampler
