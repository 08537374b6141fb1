// The sampler: a thread that adds up the samples of the program's threads, for each collector.
#include <sys/resource.h>
#include <sys/time.h>

#include <condition_variable>
#include <ctime>
#include <set>

#include "core/collector.hpp"
#include "core/recorder.hpp"
#include "sources/sampler/hooks.hpp"
#include "sources/sampler/signal.hpp"
#include "sources/stacks/call_sites.hpp"
#include "sources/stacks/functions.hpp"
#include "support/file_thread.hpp"

namespace sonde::sampler {
namespace {

using namespace std::chrono_literals;
using stacks::ModuleList;
using stacks::Place;

struct Where {
  core::PathId path;
  std::uint32_t thread;
  std::pmr::vector<Place> places;  ///< the innermost first

  auto operator<=>(const Where&) const = default;
};

/// A long run can have any number of stacks. Beyond these, they are kept whole only with
/// `callpath`.
constexpr std::size_t most_whole_stacks = 20'000;

struct SampleCounts {
  core::Request sampling;  ///< with no frequency while the collector is stopped
  std::pmr::map<Where, Weight> samples;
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
    const Uncaptured rest = drain([&](const Sample& sample) {
      for (SampleCounts* counts : listening) {
        Where where{sample.path, sample.thread, std::pmr::vector<Place>(&memory)};
        for (const std::uintptr_t address : std::span(sample.addresses).first(sample.depth))
          where.places.push_back(code.place_of(address));
        if (!counts->sampling.with_callers && counts->samples.size() >= most_whole_stacks)
          keep_inner_end(where.places);
        counts->samples[std::move(where)] += sample.weight;
        counts->covered_ns += sample.weight.ns;
      }
    });
    for (SampleCounts* counts : listening) {
      counts->dropped += rest.dropped.count;
      counts->covered_ns += rest.dropped.ns + rest.own_ns;
    }
  } catch (const std::exception&) {
    return;  // out of memory: the samples wait
  }

  /// Keeps what names the sample: its innermost place, or the call of MPI or CUDA that it is in.
  void keep_inner_end(std::pmr::vector<Place>& places) {
    const auto outermost = std::ranges::find_if(places.rbegin(), places.rend(), [&](Place place) {
      return place.file != Place::nowhere &&
             code.file(place.file).origin == stacks::Origin::runtime;
    });
    const std::size_t kept = std::max<std::size_t>(places.rend() - outermost, 1) + 1;
    if (places.size() <= kept) return;
    places.resize(kept);
    places.push_back({.address = frames_left_out});
  }

  void follow_listeners() {
    unsigned frequency = 0;
    for (const SampleCounts* counts : listening)
      frequency = std::max(frequency, counts->sampling.sample_frequency);
    period_ns = frequency == 0 ? 0 : 1'000'000'000 / frequency;
    threads::set_period(period_ns);
    woken.notify_one();
  }

  static inline Sampler* instance = nullptr;  ///< set before any hook can read it
  std::string problem;                        ///< why this process cannot be sampled
  int signal = 0;
  std::mutex& mutex = stacks::Code::get().mutex;
  std::condition_variable woken;
  std::pmr::memory_resource& memory = stacks::Code::get().memory;
  stacks::CodeMap& code = stacks::Code::get().map;
  std::set<SampleCounts*> listening;
  std::atomic<std::uint64_t> period_ns{0};  ///< also read without the mutex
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
  SampleCollector(Sampler& sampler, bool is_of_the_whole_process)
      : sampler_(sampler), counts_{{}, decltype(counts_.samples)(&sampler.memory)} {
    if (is_of_the_whole_process) spent_.own_ns = CpuTime::so_far().own_ns;
  }
  SampleCollector(const SampleCollector&) = delete;
  ~SampleCollector() override {
    SampleCollector::stop();
    const std::scoped_lock lock(sampler_.mutex);
    counts_.samples.clear();
  }

  void stop() override { SampleCollector::start({}); }
  void start(const core::Request& sampling) override {
    sampler_.gather();
    const std::scoped_lock lock(sampler_.mutex);
    count_cpu_time();
    counts_.sampling = sampling;
    if (sampling.sample_frequency > 0) {
      has_callers_ = sampling.with_callers;
      period_ns_ = 1'000'000'000 / sampling.sample_frequency;
      sampler_.listening.insert(&counts_);
    } else {
      sampler_.listening.erase(&counts_);
    }
    sampler_.follow_listeners();
  }

  void collect(core::ProfileBuilder& builder, core::Moment /*moment*/) override {
    sampler_.gather();
    const std::scoped_lock lock(sampler_.mutex);
    count_cpu_time();
    model::Profile& profile = builder.profile;
    model::SourceStatus& status = profile.caveats["samples"];
    status.losses.dropped = counts_.dropped;
    model::add_to(status.omissions, unsampled(spent_, counts_.covered_ns, period_ns_));
    const std::map<std::uint32_t, std::uint32_t> threads = thread_numbers();
    for (const auto& [where, samples] : counts_.samples) {
      const core::PathId row = builder.place_of(where.path);
      const model::Frame call = profile.tree[row];
      const bool is_call =
          call.kind == model::FrameKind::call || call.kind == model::FrameKind::gpu_call;
      const std::string call_name(is_call ? call.name : "");
      const std::vector<model::Frame> frames =
          frames_of_sample(stacks::Code::get().functions.of(where.places), call_name);
      if (frames.empty()) continue;
      const std::string thread = std::to_string(threads.at(where.thread));
      core::PathId path = profile.tree.add(row, {model::FrameKind::thread, thread});
      for (const model::Frame& frame : frames) path = profile.tree.add(path, frame);
      profile.add(path, "samples", samples.count);
      profile.add(path, "sample_time", samples.ns);
      const auto count = static_cast<double>(samples.count);
      const auto note = [&](const char* what) { status.omissions[what] += count; };
      if (has_callers_ && std::ranges::any_of(where.places, &Place::is_a_mark))
        note("Samples whose call path is cut, at (callers unknown) or (frames left out)");
      if (sampler_.signal == SIGURG)
        note("Samples that were taken with SIGURG, which the program can see on this system");
    }
  }

 private:
  void count_cpu_time() {
    const CpuTime now = CpuTime::so_far();
    const CpuTime before = std::exchange(last_look_, now);
    if (counts_.sampling.sample_frequency == 0) return;
    spent_.own_ns += now.own_ns - before.own_ns;
    spent_.children_ns += now.children_ns - before.children_ns;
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
  bool has_callers_ = false;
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
