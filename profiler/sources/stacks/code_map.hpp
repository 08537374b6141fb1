// From addresses to places in files, also in libraries that have since been unloaded or deleted.
#pragma once

#include <cstdio>
#include <map>

#include "sources/stacks/module_list.hpp"
#include "sources/stacks/origin.hpp"
#include "sources/stacks/python_lines.hpp"
#include "symbols/symbol_table.hpp"
#include "symbols/unwinder.hpp"

namespace sonde::stacks {

// Marks that stand among a stack's addresses for frames that it lacks.
constexpr std::uintptr_t unknown_callers = 1;  ///< the stack could not be followed further
constexpr std::uintptr_t frames_left_out = 2;  ///< the middle of a deep stack

/// CodeMap::update() tells it of modules, and any thread or signal handler walks stacks with it.
inline constinit symbols::Unwinder unwinder;

/// An address that keeps its meaning whatever is loaded later.
struct Place {
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint32_t in_python = nowhere - 1;
  std::uint32_t file = nowhere;
  std::uint64_t address = 0;  ///< as in the file; in Python, a python::Line; nowhere, 0 or a mark

  [[nodiscard]] bool has_file() const { return file < in_python; }
  [[nodiscard]] bool is_python() const { return file == in_python; }
  [[nodiscard]] bool is_a_mark() const { return file == nowhere && address != 0; }
  auto operator<=>(const Place&) const = default;
};

/// Several threads use it, under the mutex of Code. It does not call the host's allocator.
class CodeMap {
 public:
  struct File {
    std::pmr::string path;
    symbols::FileImage image;  ///< until Functions takes it
    Origin origin;
    bool has_interpreter;  ///< Python's, alone or beside other code
  };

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
    publish(list.python.found, modules);
    loaded_before_.swap(loaded_);
    loaded_.swap(modules);
    generation_ = list.generation;
    unwinder.set_modules(list.extents);
  }

  /// The generation of the last list. Any thread may ask, without the mutex.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  Place place_of(std::uintptr_t address) {
    if (address == unknown_callers || address == frames_left_out) return {.address = address};
    if (python::Line::is_in(address) && python::lines != nullptr)
      return {Place::in_python, address};
    for (Modules* modules : {&loaded_, &loaded_before_}) {
      const auto found = modules->upper_bound(address);
      if (found == modules->end() || address < found->second.extent.begin) continue;
      Loaded& module = found->second;
      if (module.file == Place::nowhere) module.file = file_of(module);
      return {module.file, address - module.extent.bias};
    }
    return {};
  }

  File& file(std::uint32_t number) { return files_[number]; }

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
    std::uint32_t file = Place::nowhere;  ///< until an address in it is asked for
  };
  using Modules = std::pmr::map<std::uintptr_t, Loaded>;  ///< by where they end

  [[nodiscard]] std::pmr::string path_of(const Loaded& module) const {
    const std::pmr::string& path = module.path;
    if (path.empty() || (path[0] != '/' && path.find('/') != path.npos)) {
      if (auto whole = mapped_path(module.extent.begin); !whole.empty()) return whole;
    }
    return {path, memory_};
  }

  /// An interpreter that has gone is not freed, since a signal handler may be reading it.
  void publish(std::optional<python::Interpreter> found, const Modules& modules) {
    const python::Interpreter* const known = python::interpreter;
    if (found && known != nullptr && known->begin == found->begin && known->end == found->end)
      return;
    python::interpreter = nullptr;
    python::has_run = false;
    if (!found) return;
    found->fills_module = origin_of_module(path_of(modules.at(found->end))) == Origin::interpreter;
    if (found->is_readable() && python::lines == nullptr)
      python::lines = static_cast<python::Lines*>(MappedMemory().allocate(sizeof(python::Lines)));
    python::interpreter =
        std::pmr::polymorphic_allocator<>(memory_).new_object<python::Interpreter>(*found);
  }

  std::uint32_t file_of(const Loaded& module) {
    const bool is_executable = module.path.empty();
    const std::pmr::string path = path_of(module);
    const char* source = is_executable ? "/proc/thread-self/exe" : path.c_str();
    struct stat now {};
    ::stat(source, &now);
    // A library may be built again under the same name.
    const auto known = std::ranges::find_if(
        files_, [&](const File& file) { return file.path == path && file.image.is_as(now); });
    const auto number = static_cast<std::uint32_t>(known - files_.begin());
    if (known != files_.end()) return number;
    const python::Interpreter* const python = python::interpreter;
    files_.push_back({{path, memory_},
                      symbols::FileImage(source),
                      origin_of_module(path),
                      python != nullptr && python->holds(module.extent.begin)});
    return number;
  }

  std::pmr::memory_resource* memory_;
  std::atomic<std::uint64_t> generation_{0};
  Modules loaded_{memory_};
  Modules loaded_before_{memory_};
  std::pmr::vector<File> files_{memory_};
};

}  // namespace sonde::stacks
