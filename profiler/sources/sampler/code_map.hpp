// From addresses to functions, also in libraries that have since been unloaded or deleted.
#pragma once

#include <cstdio>
#include <map>

#include "model/call_tree.hpp"
#include "sources/sampler/capture.hpp"
#include "sources/sampler/module_list.hpp"
#include "support/function_names.hpp"
#include "symbols/symbol_table.hpp"

namespace sonde::sampler {

/// An address that keeps its meaning whatever is loaded later.
struct Place {
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t file = nowhere;
  std::uint64_t address = 0;  ///< as in the file; with no file, 0 or a mark of capture.hpp

  auto operator<=>(const Place&) const = default;
};

/// Several threads use it, under the sampler's mutex. Only frame_of() calls the host's allocator.
class CodeMap {
 public:
  explicit CodeMap(std::pmr::memory_resource* memory) : memory_(memory) {}

  /// Catches up with the loader, and tells the unwinder. What has gone is still known until the
  /// next time.
  void update(const ModuleList& list) {
    if (list.generation <= generation_) return loaded_before_.clear();
    Modules modules(memory_);
    for (std::size_t index = 0; index < list.extents.size(); ++index) {
      Loaded module{list.extents[index], {list.paths[index], memory_}};
      const auto known = loaded_.find(module.extent.end);
      if (known != loaded_.end() && known->second.path == module.path)
        module.file = known->second.file;
      modules.emplace(list.extents[index].end, std::move(module));
    }
    loaded_before_.swap(loaded_);
    loaded_.swap(modules);
    generation_ = list.generation;
    unwinder.set_modules(list.extents);
  }

  /// The generation of the last list. Any thread may ask, without the mutex.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  Place place_of(std::uintptr_t address) {
    if (address == unknown_callers || address == frames_left_out) return {.address = address};
    for (Modules* modules : {&loaded_, &loaded_before_}) {
      const auto found = modules->upper_bound(address);
      if (found == modules->end() || address < found->second.extent.begin) continue;
      Loaded& module = found->second;
      if (module.file == Place::nowhere) module.file = file_of(module);
      return {module.file, address - module.extent.bias};
    }
    return {};
  }

  model::FrameId frame_of(Place place, model::CallTree& tree) {
    const auto frame = [&](std::string_view name, std::string_view module) {
      return tree.intern({.kind = model::FrameKind::function, .name = name, .location = {module}});
    };
    if (place.file == Place::nowhere) {
      if (place.address == unknown_callers) return frame("(callers unknown)", "");
      if (place.address == frames_left_out) return frame("(frames left out)", "");
      return frame("", "(no module)");
    }
    File& file = files_[place.file];
    const std::string path(file.path);
    const std::string name = path.substr(path.rfind('/') + 1);
    auto& table = tables_.try_emplace(place.file, path, std::move(file.image)).first->second;
    const auto* function = table.function_at(place.address);
    if (function == nullptr) return frame(table.was_rewritten() ? "(file rewritten)" : "", name);
    const std::string_view unversioned = function->symbol.substr(0, function->symbol.find('@'));
    return frame(support::demangled(std::string(unversioned)), name);
  }

 private:
  /// The loader keeps a relative path as it was given, and the program may have changed directory
  /// since. The kernel knows the whole path. Empty if it does not tell.
  [[nodiscard]] std::pmr::string mapped_path(std::uintptr_t address) const {
    std::pmr::string maps("\n", memory_);
    const int fd = ::open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    std::array<char, 2048> piece{};
    for (ssize_t bytes = 0; (bytes = ::read(fd, piece.data(), piece.size())) > 0;)
      maps.append(piece.data(), bytes);
    ::close(fd);
    std::snprintf(piece.data(), piece.size(), "\n%08zx-", address);
    const std::size_t line = maps.find(piece.data());
    if (line == maps.npos) return std::pmr::string(memory_);
    const std::size_t end = maps.find('\n', line + 1);
    const std::size_t path = std::min(maps.find('/', line), end);
    return {maps, path, end - path, memory_};
  }

  struct Loaded {
    symbols::Extent extent;
    std::pmr::string path;                ///< empty for the executable
    std::uint32_t file = Place::nowhere;  ///< until a sample falls into it
  };
  struct File {
    std::pmr::string path;
    symbols::FileImage image;  ///< until its table is made
  };
  using Modules = std::pmr::map<std::uintptr_t, Loaded>;  ///< by where they end

  std::uint32_t file_of(const Loaded& module) {
    const bool is_executable = module.path.empty();
    std::pmr::string path(module.path, memory_);
    if (is_executable || (path[0] != '/' && path.find('/') != path.npos)) {
      if (auto whole = mapped_path(module.extent.begin); !whole.empty()) path = whole;
    }
    const char* source = is_executable ? "/proc/thread-self/exe" : path.c_str();
    struct stat now {};
    ::stat(source, &now);
    // A library may be built again under the same name.
    const auto known = std::ranges::find_if(
        files_, [&](const File& file) { return file.path == path && file.image.is_as(now); });
    const auto number = static_cast<std::uint32_t>(known - files_.begin());
    if (known == files_.end()) files_.push_back({{path, memory_}, symbols::FileImage(source)});
    return number;
  }

  std::pmr::memory_resource* memory_;
  std::atomic<std::uint64_t> generation_{0};
  Modules loaded_{memory_};
  Modules loaded_before_{memory_};
  std::pmr::vector<File> files_{memory_};
  std::map<std::uint32_t, symbols::SymbolTable> tables_;  ///< by file
};

}  // namespace sonde::sampler
