#include "symbols/linkage.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace sonde::symbols {
namespace {

template <class T>
T* at(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The kinds of relocation that store a symbol's address: for calls, for pointers, and in
/// variables.
#if defined(__x86_64__)
constexpr std::array<Elf64_Xword, 3> kinds{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64};
#elif defined(__aarch64__)
constexpr std::array<Elf64_Xword, 3> kinds{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT,
                                           R_AARCH64_ABS64};
#else
constexpr std::array<Elf64_Xword, 3> kinds{~0UL, ~0UL, ~0UL};
#endif

/// The index of the first symbol in the name's bucket that `is_wanted`, or 0.
std::uint32_t search_gnu_hash(const std::uint32_t* table, std::string_view name, auto is_wanted) {
  std::uint32_t hash = 5381;
  for (const unsigned char letter : name) hash = hash * 33 + letter;
  const std::uint32_t bucket_count = table[0];
  const std::uint32_t first_symbol = table[1];
  const std::uint32_t* buckets = table + 4 + std::size_t{2} * table[2];  // behind the Bloom filter
  const std::uint32_t* hashes = buckets + bucket_count;
  for (std::uint32_t index = bucket_count > 0 ? buckets[hash % bucket_count] : 0; index != 0;
       ++index) {
    const std::uint32_t other = hashes[index - first_symbol];  // whose lowest bit ends the bucket
    if ((other | 1U) == (hash | 1U) && is_wanted(index)) return index;
    if ((other & 1U) != 0) break;
  }
  return 0;
}

std::uint32_t search_sysv_hash(const std::uint32_t* table, std::string_view name, auto is_wanted) {
  std::uint32_t hash = 0;
  for (const unsigned char letter : name) {
    hash = (hash << 4U) + letter;
    hash = (hash ^ ((hash & 0xF0000000U) >> 24U)) & 0x0FFFFFFFU;
  }
  const std::uint32_t bucket_count = table[0];
  const std::uint32_t* chains = table + 2 + bucket_count;
  std::uint32_t index = bucket_count > 0 ? table[2 + hash % bucket_count] : 0;
  while (index != 0 && !is_wanted(index)) index = chains[index];
  return index;
}

}  // namespace

Linkage::Linkage(const dl_phdr_info& module)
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

const Elf64_Phdr* Linkage::segment_of(std::uintptr_t address, Elf64_Word type) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == type && address - bias_ - segment.p_vaddr < segment.p_memsz)
      return &segment;
  }
  return nullptr;
}

bool Linkage::holds(const void* address) const {
  return segment_of(reinterpret_cast<std::uintptr_t>(address), PT_LOAD) != nullptr;
}

Elf64_Sym* Linkage::find(const char* name) const {
  const auto is_wanted = [&](std::uint32_t index) {
    const Elf64_Sym& symbol = symbols_[index];
    return symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
           std::strcmp(names_ + symbol.st_name, name) == 0;
  };
  const std::uint32_t index = gnu_hash_ != nullptr ? search_gnu_hash(gnu_hash_, name, is_wanted)
                              : sysv_hash_ != nullptr
                                  ? search_sysv_hash(sysv_hash_, name, is_wanted)
                                  : 0;
  return index != 0 ? symbols_ + index : nullptr;
}

void* Linkage::definition(const char* name) const {
  const Elf64_Sym* symbol = find(name);
  return symbol != nullptr ? at<void>(bias_ + symbol->st_value) : nullptr;
}

bool Linkage::redefine(const char* name, void* function) const {
  Elf64_Sym* symbol = find(name);
  return symbol != nullptr &&
         overwrite(symbol->st_value, reinterpret_cast<std::uintptr_t>(function) - bias_);
}

Linkage::Slot Linkage::slot_of(const Elf64_Rela& relocation) const {
  const Elf64_Xword kind = ELF64_R_TYPE(relocation.r_info);
  if (std::ranges::count(kinds, kind) == 0 || relocation.r_addend != 0 ||
      relocation.r_offset % alignof(void*) != 0) {
    return {};
  }
  const Elf64_Sym& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
  return {names_ + symbol.st_name, symbol.st_shndx == SHN_UNDEF, kind == kinds[2],
          at<void*>(bias_ + relocation.r_offset)};
}

void Linkage::fill(const Slot& slot, void* function) const {
  overwrite(*reinterpret_cast<std::uintptr_t*>(slot.place),
            reinterpret_cast<std::uintptr_t>(function));
}

bool Linkage::overwrite(std::uintptr_t& word, std::uintptr_t value) const {
  const auto address = reinterpret_cast<std::uintptr_t>(&word);
  const auto page_size = static_cast<std::uintptr_t>(::getpagesize());
  const std::uintptr_t page = address / page_size * page_size;
  const Elf64_Phdr* segment = segment_of(address, PT_LOAD);
  if (segment == nullptr) return false;
  // After relocating a module, the loader seals its RELRO segment up to the last whole page.
  const bool is_sealed =
      (segment->p_flags & PF_W) == 0 || (segment_of(address, PT_GNU_RELRO) != nullptr &&
                                         segment_of(page + page_size - 1, PT_GNU_RELRO) != nullptr);
  const int rights = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  if (is_sealed && ::mprotect(at<void>(page), page_size, rights | PROT_WRITE) != 0) return false;
  std::atomic_ref(word).store(value);
  if (is_sealed) ::mprotect(at<void>(page), page_size, rights);
  return true;
}

std::optional<Linkage> linkage_at(const void* address) {
  std::optional<Linkage> found;
  for_each_module([&](const Linkage& module) {
    if (module.holds(address)) found = module;
  });
  return found;
}

}  // namespace sonde::symbols
