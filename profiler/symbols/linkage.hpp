// What the loader binds in a module: the functions that it defines, and the slots in which it keeps
// the addresses of functions. Nothing here calls the loader or allocates, so it may be used while a
// library is being loaded.
#pragma once

#include <link.h>

#include <array>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string_view>

namespace sonde::symbols {

class Linkage {
 public:
  struct Slot {
    const char* name;
    bool is_import;    ///< the module has no definition of its own
    bool is_variable;  ///< of the program, which may have changed it; otherwise the loader's own
    void** place;
  };

  Linkage(const dl_phdr_info& module);  // implicit, for for_each_module()

  /// Empty for the executable.
  [[nodiscard]] std::string_view path() const { return path_; }
  [[nodiscard]] bool holds(const void* address) const;

  /// Where the loader's lookups lead for a function that this module exports; otherwise null.
  [[nodiscard]] void* definition(const char* name) const;
  /// Makes the lookups, and dlsym(), lead elsewhere from now on. False if it could not. Other
  /// threads may be calling the function, since redefine() and fill() each store one word
  /// atomically.
  bool redefine(const char* name, void* function) const;

  template <class Visit>
  void for_each_slot(Visit visit) const {
    for (const auto& table : relocations_) {
      for (const Elf64_Rela& relocation : table) {
        if (const Slot slot = slot_of(relocation); slot.place != nullptr) visit(slot);
      }
    }
  }
  void fill(const Slot& slot, void* function) const;

  bool operator==(const Linkage& other) const { return symbols_ == other.symbols_; }

 private:
  [[nodiscard]] const Elf64_Phdr* segment_of(std::uintptr_t address, Elf64_Word type) const;
  [[nodiscard]] Elf64_Sym* find(const char* name) const;
  [[nodiscard]] Slot slot_of(const Elf64_Rela& relocation) const;
  bool overwrite(std::uintptr_t& word, std::uintptr_t value) const;

  const char* path_;
  std::uintptr_t bias_;
  std::span<const Elf64_Phdr> segments_;
  Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* sysv_hash_ = nullptr;
  std::array<std::span<const Elf64_Rela>, 2> relocations_;
};

/// Visits the loaded modules in the order of loading, the executable first, under the loader's
/// lock. `visit` may take a Linkage, and may throw only std::bad_alloc.
template <class Visit>
void for_each_module(Visit visit) {
  const auto step = [](dl_phdr_info* module, std::size_t /*size*/, void* visitor) {
    try {
      (*static_cast<Visit*>(visitor))(*module);
      return 0;
    } catch (const std::bad_alloc&) {
      return 1;  // the C library would need memory to unwind its frame
    }
  };
  if (::dl_iterate_phdr(step, &visit) != 0) throw std::bad_alloc();
}

std::optional<Linkage> linkage_at(const void* address);

}  // namespace sonde::symbols
