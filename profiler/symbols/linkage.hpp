// What the loader binds in a module: the functions that it defines, and the slots in which it keeps
// the addresses of functions. Nothing here calls the loader or allocates, so it may be used while a
// library is being loaded.
#pragma once

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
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

  /// Implicit, for for_each_module().
  Linkage(const dl_phdr_info& module)
      : path_(module.dlpi_name),
        bias_(module.dlpi_addr),
        segments_(module.dlpi_phdr, module.dlpi_phnum) {
    std::array<std::uintptr_t, DT_JMPREL + 1> values{};
    std::uintptr_t gnu_hash = 0;
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_DYNAMIC) continue;
      for (auto* entry = at<Elf64_Dyn>(bias_ + segment.p_vaddr); entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_GNU_HASH) gnu_hash = entry->d_un.d_val;
        if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL) values[entry->d_tag] = entry->d_un.d_val;
      }
    }
    // The loader adds the bias to these addresses only where it can write.
    const auto table = [&](std::uintptr_t address) {
      return address != 0 && address < bias_ ? bias_ + address : address;
    };
    symbols_ = at<Elf64_Sym>(table(values[DT_SYMTAB]));
    names_ = at<char>(table(values[DT_STRTAB]));
    gnu_hash_ = at<std::uint32_t>(table(gnu_hash));
    sysv_hash_ = at<std::uint32_t>(table(values[DT_HASH]));
    relocations_ = {
        {{at<Elf64_Rela>(table(values[DT_RELA])), values[DT_RELASZ] / sizeof(Elf64_Rela)},
         {at<Elf64_Rela>(table(values[DT_JMPREL])), values[DT_PLTRELSZ] / sizeof(Elf64_Rela)}}};
  }

  /// Empty for the executable.
  [[nodiscard]] std::string_view path() const { return path_; }

  [[nodiscard]] bool holds(const void* address) const {
    return segment_of(reinterpret_cast<std::uintptr_t>(address), PT_LOAD) != nullptr;
  }

  /// Where the loader's lookups lead for a function that this module exports; otherwise null.
  [[nodiscard]] void* definition(const char* name) const {
    const Elf64_Sym* symbol = find(name);
    return symbol != nullptr ? at<void>(bias_ + symbol->st_value) : nullptr;
  }

  /// A variable that this module exports, or null.
  [[nodiscard]] const void* variable(const char* name) const {
    const Elf64_Sym* symbol = find(name, STT_OBJECT);
    return symbol != nullptr ? at<void>(bias_ + symbol->st_value) : nullptr;
  }

  /// Makes the lookups, and dlsym(), lead elsewhere from now on. False if it could not. Other
  /// threads may be calling the function, since redefine() and fill() each store one word
  /// atomically.
  bool redefine(const char* name, void* function) const {
    Elf64_Sym* symbol = find(name);
    return symbol != nullptr &&
           overwrite(symbol->st_value, reinterpret_cast<std::uintptr_t>(function) - bias_);
  }

  /// As redefine(), for each version of a name that leads to `old`.
  bool redefine_versions(const char* name, const void* old, void* function) const {
    while (Elf64_Sym* symbol = old != nullptr ? find(name, STT_FUNC, old) : nullptr) {
      if (!overwrite(symbol->st_value, reinterpret_cast<std::uintptr_t>(function) - bias_))
        return false;
    }
    return true;
  }

  void for_each_slot(auto visit) const {
    for (const auto& table : relocations_) {
      for (const Elf64_Rela& relocation : table) {
        if (const Slot slot = slot_of(relocation); slot.place != nullptr) visit(slot);
      }
    }
  }

  void fill(const Slot& slot, void* function) const {
    overwrite(*reinterpret_cast<std::uintptr_t*>(slot.place),
              reinterpret_cast<std::uintptr_t>(function));
  }

  bool operator==(const Linkage& other) const { return symbols_ == other.symbols_; }

 private:
  template <class T>
  static T* at(std::uintptr_t address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  /// The relocations that store a symbol's address: for calls, for pointers, and in variables.
  using Kinds = std::array<Elf64_Xword, 3>;
#if defined(__x86_64__)
  static constexpr Kinds kinds{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64};
#elif defined(__aarch64__)
  static constexpr Kinds kinds{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_ABS64};
#else
  static constexpr Kinds kinds{~0UL, ~0UL, ~0UL};
#endif

  /// The first symbol in the name's bucket that `is_wanted`, or null.
  Elf64_Sym* search_gnu_hash(std::string_view name, auto is_wanted) const {
    std::uint32_t hash = 5381;
    for (const unsigned char letter : name) hash = hash * 33 + letter;
    const std::uint32_t bucket_count = gnu_hash_[0];
    const std::uint32_t first_symbol = gnu_hash_[1];
    const auto* buckets = gnu_hash_ + 4 + std::size_t{2} * gnu_hash_[2];  // behind the Bloom filter
    const auto* hashes = buckets + bucket_count;
    for (auto index = bucket_count > 0 ? buckets[hash % bucket_count] : 0; index != 0; ++index) {
      const std::uint32_t other = hashes[index - first_symbol];  // whose lowest bit ends the bucket
      if ((other | 1U) == (hash | 1U) && is_wanted(symbols_[index])) return symbols_ + index;
      if ((other & 1U) != 0) break;
    }
    return nullptr;
  }

  Elf64_Sym* search_sysv_hash(std::string_view name, auto is_wanted) const {
    std::uint32_t hash = 0;
    for (const unsigned char letter : name) {
      hash = (hash << 4U) + letter;
      hash = (hash ^ ((hash & 0xF0000000U) >> 24U)) & 0x0FFFFFFFU;
    }
    const std::uint32_t bucket_count = sysv_hash_[0];
    const std::uint32_t* chains = sysv_hash_ + 2 + bucket_count;
    std::uint32_t index = bucket_count > 0 ? sysv_hash_[2 + hash % bucket_count] : 0;
    while (index != 0 && !is_wanted(symbols_[index])) index = chains[index];
    return index != 0 ? symbols_ + index : nullptr;
  }

  [[nodiscard]] const Elf64_Phdr* segment_of(std::uintptr_t address, Elf64_Word type) const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == type && address - bias_ - segment.p_vaddr < segment.p_memsz)
        return &segment;
    }
    return nullptr;
  }

  [[nodiscard]] Elf64_Sym* find(const char* name, unsigned type = STT_FUNC,
                                const void* address = nullptr) const {
    const auto is_wanted = [&](const Elf64_Sym& symbol) {
      return symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == type &&
             (address == nullptr || address == at<void>(bias_ + symbol.st_value)) &&
             std::strcmp(names_ + symbol.st_name, name) == 0;
    };
    if (gnu_hash_ != nullptr) return search_gnu_hash(name, is_wanted);
    return sysv_hash_ != nullptr ? search_sysv_hash(name, is_wanted) : nullptr;
  }

  [[nodiscard]] Slot slot_of(const Elf64_Rela& relocation) const {
    const Elf64_Xword kind = ELF64_R_TYPE(relocation.r_info);
    const bool is_plain = relocation.r_addend == 0 && relocation.r_offset % alignof(void*) == 0;
    if (std::ranges::count(kinds, kind) == 0 || !is_plain) return {};
    const Elf64_Sym& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
    return {names_ + symbol.st_name, symbol.st_shndx == SHN_UNDEF, kind == kinds[2],
            at<void*>(bias_ + relocation.r_offset)};
  }

  bool overwrite(std::uintptr_t& word, std::uintptr_t value) const {
    const auto address = reinterpret_cast<std::uintptr_t>(&word);
    const auto page_size = static_cast<std::uintptr_t>(::getpagesize());
    const std::uintptr_t page = address / page_size * page_size;
    const Elf64_Phdr* segment = segment_of(address, PT_LOAD);
    if (segment == nullptr) return false;
    // After relocating a module, the loader seals its RELRO segment up to the last whole page.
    const bool is_relro = segment_of(address, PT_GNU_RELRO) != nullptr &&
                          segment_of(page + page_size - 1, PT_GNU_RELRO) != nullptr;
    const bool is_sealed = (segment->p_flags & PF_W) == 0 || is_relro;
    const int rights = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    if (is_sealed && ::mprotect(at<void>(page), page_size, rights | PROT_WRITE) != 0) return false;
    std::atomic_ref(word).store(value);
    if (is_sealed) ::mprotect(at<void>(page), page_size, rights);
    return true;
  }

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

inline std::optional<Linkage> linkage_at(const void* address) {
  std::optional<Linkage> found;
  for_each_module([&](const Linkage& module) {
    if (module.holds(address)) found = module;
  });
  return found;
}

}  // namespace sonde::symbols
