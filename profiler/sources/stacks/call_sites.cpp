// The source of call sites: it numbers the distinct stacks on which the program makes calls.
#include "sources/stacks/call_sites.hpp"

#include <functional>

#include "core/call_sites.hpp"
#include "core/recorder.hpp"
#include "sources/stacks/functions.hpp"
#include "sources/stacks/known_stacks.hpp"
#include "sources/stacks/python_functions.hpp"
#include "sources/stacks/python_sites.hpp"
#include "sources/stacks/undisturbed.hpp"
#include "sources/stacks/walk.hpp"

namespace sonde::stacks {
namespace {

using core::SiteId;

/// Only its thread uses it.
struct ThreadStacks {
  ThreadStacks() {
    pthread_attr_t attributes;
    if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return;
    void* lowest = nullptr;
    ::pthread_attr_getstack(&attributes, &lowest, &bytes);
    ::pthread_attr_destroy(&attributes);
    begin = reinterpret_cast<std::uintptr_t>(lowest);
  }

  /// A coroutine's stack lies elsewhere, and may be freed.
  [[nodiscard]] bool is_on_own_stack(std::uintptr_t address) const {
    return address - begin < bytes && address % sizeof address == 0;
  }

  std::uintptr_t begin = 0;
  std::size_t bytes = 0;
  std::uint64_t generation = 0;  ///< of the loader, when `known` was emptied
  KnownStacks known;
  python::KnownSites python;
};

class Sites final : public core::CallSites {
 public:
  Sites() {
    const auto forget = [](void* thread) { delete static_cast<ThreadStacks*>(thread); };
    if (::pthread_key_create(&key_, forget) != 0)
      throw std::runtime_error("the program has taken all thread-specific keys");
  }

  /// It has a frame pointer, which points to that of its caller.
  [[gnu::noinline]] SiteId here() noexcept override {
    auto* const saved = static_cast<std::uintptr_t*>(__builtin_frame_address(0));
    const auto stack_pointer = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
    const auto address = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) - 1;
    // Another library may be loaded where one was, and call from the very same addresses.
    const std::uint64_t generation = symbols::loader_generation();
    auto* const thread = static_cast<ThreadStacks*>(::pthread_getspecific(key_));
    if (thread != nullptr && thread->generation == generation) [[likely]] {
      SiteId site = thread->known.find({stack_pointer, address});
      if (python::KnownSites::is_a_native_part(site)) site = thread->python.find(site);
      if (site != core::no_site) [[likely]]
        return site;
    }
    const volatile SiteId site = learn(
        {address, stack_pointer, *saved, 0, reinterpret_cast<std::uintptr_t>(saved)}, generation);
    return site;  // a tail call would give up this frame, which has a word to compare
  }

  std::vector<model::Frame> callers(SiteId site) override {
    const std::scoped_lock lock(code_.mutex);
    return callers_of_call(code_.functions.of(*stacks_[site - 1]));
  }

  /// The calls for which there was no memory or no number. Any thread adds to it.
  std::atomic<std::uint64_t> unplaced{0};

 private:
  // A recursion can make any number of stacks, so later ones keep only their inner end.
  static constexpr std::size_t deepest = 256;
  static constexpr std::size_t most_steps = deepest + 1;
  static constexpr std::size_t most_whole_stacks = 20'000;
  static constexpr std::size_t inner_end = 12;
  static constexpr std::size_t most_stacks = 60'000;

  [[gnu::noinline]] SiteId learn(symbols::Registers frame, std::uint64_t generation) noexcept try {
    const Undisturbed undisturbed;
    ThreadStacks& thread = own_thread();
    if (std::exchange(thread.generation, generation) != generation) thread.known.clear();
    const SiteId known = thread.known.find({frame.stack_pointer, frame.address});
    const ModuleList modules(code_.map.generation());
    const std::scoped_lock lock(code_.mutex);
    if (modules.generation > code_.map.generation()) code_.map.update(modules);

    symbols::SafeMemory memory;
    std::vector<StackWord> words;
    std::vector<Place> places;
    const auto note = [&](std::uintptr_t address, std::uintptr_t value) {
      words.push_back({address, value});
    };
    symbols::ScatteredMemory objects;
    auto python = own_python_frames(objects);
    const auto step = [&](symbols::Registers& at) { return unwinder.step(at, memory, note); };
    walk(frame, most_steps, step, python, [&](std::uintptr_t address) {
      if (address != unknown_callers) places.push_back(code_.map.place_of(address));
    });
    const SiteId site = number_of(std::move(places));
    if (site == core::no_site) ++unplaced;
    const auto stays = [&](const StackWord& word) { return thread.is_on_own_stack(word.address); };
    if (site == core::no_site || !std::ranges::all_of(words, stays)) return site;
    SiteId native = known;
    if (known == core::no_site) {
      native = python.was_asked() ? thread.python.new_native_part() : site;
      thread.known.add(std::move(words), native);
    }
    if (python::KnownSites::is_a_native_part(native)) thread.python.add(native, site);
    return site;
  } catch (const std::exception&) {
    ++unplaced;
    return core::no_site;
  }

  ThreadStacks& own_thread() const {
    if (void* known = ::pthread_getspecific(key_)) return *static_cast<ThreadStacks*>(known);
    auto thread = std::make_unique<ThreadStacks>();
    if (::pthread_setspecific(key_, thread.get()) != 0) throw std::bad_alloc();
    return *thread.release();
  }

  SiteId number_of(std::vector<Place> places) {
    if (const auto known = numbers_.find(places); known != numbers_.end()) return known->second;
    const std::size_t kept = stacks_.size() < most_whole_stacks ? deepest - 1 : inner_end;
    if (places.size() > kept) {
      // A package's native frames may fill the inner end, and the site is then among Python's.
      const auto rest = places.begin() + static_cast<std::ptrdiff_t>(kept);
      const auto end = std::remove_if(rest, places.end(), std::not_fn(&Place::is_python));
      places.erase(rest + std::min<std::ptrdiff_t>(end - rest, inner_end), places.end());
      places.push_back({.address = frames_left_out});
    }
    if (stacks_.size() >= most_stacks && !numbers_.contains(places)) return core::no_site;
    stacks_.reserve(most_stacks);
    const auto [entry, is_new] = numbers_.try_emplace(std::move(places), stacks_.size() + 1);
    if (is_new) stacks_.push_back(&entry->first);
    return entry->second;
  }

  pthread_key_t key_{};
  Code& code_ = Code::get();
  // The mutex of Code guards both. A stack has its innermost place first.
  std::map<std::vector<Place>, SiteId> numbers_;
  std::vector<const std::vector<Place>*> stacks_;  ///< by number, less 1
};

class SiteCollector final : public core::Collector {
 public:
  explicit SiteCollector(const Sites& sites) : sites_(sites), unplaced_before_(sites.unplaced) {}

  void collect(core::ProfileBuilder& builder, core::Moment /*moment*/) override {
    python::note_unknown_version(builder.profile.caveats);
    if (const std::uint64_t count = sites_.unplaced - unplaced_before_; count > 0)
      builder.profile.caveats["call_sites"]
          .omissions["Calls whose site is unknown, for want of room"] = static_cast<double>(count);
  }

 private:
  const Sites& sites_;
  std::uint64_t unplaced_before_;
};

}  // namespace

core::Collector* open_call_sites() {
  static Sites& sites = *new Sites;
  core::recorder().split_rows_by(sites);
  return new SiteCollector(sites);
}

}  // namespace sonde::stacks
