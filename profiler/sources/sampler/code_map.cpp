#include "sources/sampler/code_map.hpp"

#include <pthread.h>

#include <chrono>
#include <climits>
#include <mutex>
#include <utility>

#include "sources/sampler/capture.hpp"
#include "support/function_names.hpp"

namespace sonde::sampler {
namespace {

/// Held during a look at the loader's list, whose lock a forked child must not inherit.
std::timed_mutex looking;
thread_local bool is_held_for_fork __attribute__((tls_model("initial-exec"))) = false;

/// A look takes microseconds, unless it waits for a thread that in turn waits for this fork.
void before_fork() {
  is_held_for_fork =
      looking.try_lock_until(std::chrono::system_clock::now() + std::chrono::seconds(1));
}

void after_fork() {
  if (is_held_for_fork) looking.unlock();
}

/// A library may be built again under the same name.
bool is_unchanged(const symbols::FileImage& image, const struct stat& now) {
  const struct stat& then = image.status();
  return then.st_ino == now.st_ino && then.st_mtim.tv_sec == now.st_mtim.tv_sec &&
         then.st_mtim.tv_nsec == now.st_mtim.tv_nsec;
}

}  // namespace

CodeMap::CodeMap(std::pmr::memory_resource* memory)
    : memory_(memory), loaded_(memory), loaded_before_(memory), files_(memory) {
  [[maybe_unused]] static const int once = ::pthread_atfork(before_fork, after_fork, after_fork);
}

bool CodeMap::list_modules(Modules& modules) {
  const std::scoped_lock lock(looking);
  const std::uint64_t generation = symbols::loader_generation();
  if (generation == generation_) return false;
  const int has_failed = ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        Modules& found = *static_cast<Modules*>(list);
        const symbols::Extent extent = symbols::extent_of(*info);
        try {
          found.emplace(extent.end, Loaded{extent, {info->dlpi_name, found.get_allocator()}});
          return 0;
        } catch (const std::bad_alloc&) {
          return 1;  // the C library would need memory to unwind its frame
        }
      },
      &modules);
  if (has_failed != 0) throw std::bad_alloc();
  generation_ = generation;
  return true;
}

void CodeMap::update(symbols::Unwinder& unwinder) {
  Modules modules(memory_);
  if (!list_modules(modules)) return loaded_before_.clear();
  std::pmr::vector<symbols::Extent> extents(memory_);
  for (auto& [end, module] : modules) {
    extents.push_back(module.extent);
    const auto known = loaded_.find(end);
    if (known != loaded_.end() && known->second.path == module.path)
      module.file = known->second.file;
  }
  loaded_before_.swap(loaded_);
  loaded_.swap(modules);
  unwinder.set_modules(extents);
}

std::uint32_t CodeMap::file_of(const Loaded& module) {
  constexpr const char* executable = "/proc/thread-self/exe";
  const char* path = module.path.empty() ? executable : module.path.c_str();
  struct stat now {};
  ::stat(path, &now);
  std::array<char, PATH_MAX> target{};
  const bool is_a_link =
      module.path.empty() && ::readlink(executable, target.data(), target.size() - 1) > 0;
  const char* shown = is_a_link ? target.data() : path;
  const auto known = std::ranges::find_if(files_, [&](const File& file) {
    return file.path == shown && is_unchanged(file.image, now);
  });
  const auto number = static_cast<std::uint32_t>(known - files_.begin());
  if (known == files_.end()) files_.push_back({{shown, memory_}, symbols::FileImage(path)});
  return number;
}

Place CodeMap::place_of(std::uintptr_t address) {
  if (address == unknown_callers || address == frames_left_out) return {Place::nowhere, address};
  for (Modules* modules : {&loaded_, &loaded_before_}) {
    const auto found = modules->upper_bound(address);
    if (found == modules->end() || address < found->second.extent.begin) continue;
    Loaded& module = found->second;
    if (module.file == Place::nowhere) module.file = file_of(module);
    return {module.file, address - module.extent.bias};
  }
  return {};
}

model::Frame CodeMap::frame_of(Place place) {
  if (place.file == Place::nowhere) {
    if (place.address == unknown_callers) return {"(callers unknown)", ""};
    if (place.address == frames_left_out) return {"(frames left out)", ""};
    return {"", "(no module)"};
  }
  File& file = files_[place.file];
  const std::string path(file.path);
  const std::string name = path.substr(path.rfind('/') + 1);
  symbols::SymbolTable& table =
      tables_.try_emplace(place.file, path, std::move(file.image)).first->second;
  const auto* function = table.function_at(place.address);
  if (function == nullptr) return {"", name};
  const std::string_view unversioned = function->symbol.substr(0, function->symbol.find('@'));
  return {support::demangled(std::string(unversioned)), name};
}

}  // namespace sonde::sampler
