// The functions of a 64-bit ELF file.
#pragma once

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "symbols/line_tables.hpp"

namespace sonde::symbols {

/// A file mapped into memory, where it outlives its name. It holds no descriptor and allocates
/// nothing. A file that cannot be read is empty.
class FileImage {
 public:
  explicit FileImage(const char* path) noexcept {
    const int fd = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return;
    ::fstat(fd, &status_);
    void* mapped = ::mmap(nullptr, status_.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapped != MAP_FAILED) start_ = static_cast<char*>(mapped);
    ::close(fd);
  }
  FileImage(FileImage&& other) noexcept
      : start_(std::exchange(other.start_, nullptr)), status_(other.status_) {}
  ~FileImage() {
    if (start_ != nullptr) ::munmap(start_, status_.st_size);
  }

  [[nodiscard]] std::span<const char> bytes() const {
    return {start_, start_ != nullptr ? static_cast<std::size_t>(status_.st_size) : 0};
  }
  /// Whether `file` is the one that was mapped, changed or not.
  [[nodiscard]] bool is_of(const struct stat& file) const { return file.st_ino == status_.st_ino; }
  /// Whether `file` is the one that was mapped, and unchanged.
  [[nodiscard]] bool is_as(const struct stat& file) const {
    return is_of(file) && file.st_size == status_.st_size &&
           file.st_mtim.tv_sec == status_.st_mtim.tv_sec &&
           file.st_mtim.tv_nsec == status_.st_mtim.tv_nsec;
  }

 private:
  char* start_ = nullptr;
  struct stat status_ {};
};

/// It maps the file at once, so that the file may be deleted, and reads it only when asked. A file
/// that is missing or damaged has no functions. One thread at a time may use a table.
class SymbolTable {
 public:
  explicit SymbolTable(const std::string& path) : SymbolTable(path, FileImage(path.c_str())) {}
  SymbolTable(std::string path, FileImage image)
      : path_(std::move(path)), image_(std::move(image)) {}

  struct Function {
    std::uint64_t address = 0;  ///< as in the file
    std::uint64_t size = 0;
    std::string_view symbol;
  };

  /// Null if no symbol covers the address.
  const Function* function_at(std::uint64_t address) {
    if (!is_read_) read();
    is_read_ = true;
    const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::address);
    if (after == functions_.begin()) return nullptr;
    const Function& function = *(after - 1);
    return address - function.address < function.size ? &function : nullptr;
  }

  /// Where the function at an address starts, by the table of .eh_frame_hdr, which strip leaves; 0
  /// if that is unknown.
  [[nodiscard]] std::uint64_t start_of_function_at(std::uint64_t address) const {
    struct Entry {
      std::int32_t start, description;
    };
    constexpr std::string_view usual_encodings = "\x01\x1B\x03\x3B";
    constexpr std::size_t header_bytes = 12;
    const Elf64_Shdr* index = was_rewritten_ ? nullptr : find_section(".eh_frame_hdr");
    if (index == nullptr || !text_of(*index).starts_with(usual_encodings)) return 0;
    const auto table = part<Entry>(index->sh_offset + header_bytes, index->sh_size - header_bytes);
    const auto after = std::ranges::upper_bound(
        table, static_cast<std::int64_t>(address - index->sh_addr), {}, &Entry::start);
    return after == table.begin() ? 0 : index->sh_addr + (after - 1)->start;
  }

  /// After function_at(): whether the file is still on the disk as it was loaded, and has debug
  /// information or names a file that may.
  [[nodiscard]] bool may_have_lines() const {
    struct stat now {};
    return ::stat(path_.c_str(), &now) == 0 && image_.is_as(now) && !has_harmful_lines_ &&
           (find_section(".debug_line") != nullptr || find_section(".gnu_debuglink") != nullptr ||
            debug_->header() != nullptr);
  }

  /// The instructions from an address to the end of its section, and the section's name.
  [[nodiscard]] std::pair<std::string_view, std::string_view> code_at(std::uint64_t address) const {
    for (const char* name : {".text", ".plt", ".plt.sec", ".plt.got"}) {
      const Elf64_Shdr* found = was_rewritten_ ? nullptr : find_section(name);
      if (found != nullptr && address - found->sh_addr < text_of(*found).size())
        return {text_of(*found).substr(address - found->sh_addr), name};
    }
    return {};
  }

  /// After function_at(): the file was written over in place, and its functions are lost.
  [[nodiscard]] bool was_rewritten() const { return was_rewritten_; }

  /// Empty if there is no such section, or if it is compressed.
  [[nodiscard]] std::string_view section(std::string_view name) const {
    const Elf64_Shdr* found = find_section(name);
    return found != nullptr && (found->sh_flags & SHF_COMPRESSED) == 0 ? text_of(*found) : "";
  }

  /// Whether it is a program that the dynamic loader takes no part in.
  [[nodiscard]] bool is_static_program() const {
    if (header() == nullptr) return false;
    const auto segments =
        part<Elf64_Phdr>(header()->e_phoff, header()->e_phnum * sizeof(Elf64_Phdr));
    return std::ranges::count(segments, PT_INTERP, &Elf64_Phdr::p_type) == 0;
  }

 private:
  /// Empty unless the part lies within the file.
  template <class T>
  [[nodiscard]] std::span<const T> part(std::uint64_t offset, std::uint64_t bytes) const {
    const std::span<const char> all = image_.bytes();
    if (offset > all.size() || bytes > all.size() - offset || offset % alignof(T) != 0) return {};
    return {reinterpret_cast<const T*>(all.data() + offset), bytes / sizeof(T)};
  }

  [[nodiscard]] const Elf64_Ehdr* header() const {
    const auto found = part<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
    const bool is_elf = !found.empty() && std::memcmp(found[0].e_ident, ELFMAG, SELFMAG) == 0 &&
                        found[0].e_ident[EI_CLASS] == ELFCLASS64;
    return is_elf ? found.data() : nullptr;
  }

  [[nodiscard]] std::span<const Elf64_Shdr> sections() const {
    if (header() == nullptr) return {};
    return part<Elf64_Shdr>(header()->e_shoff, header()->e_shnum * sizeof(Elf64_Shdr));
  }

  [[nodiscard]] std::string_view text_of(const Elf64_Shdr& section) const {
    const auto bytes = part<char>(section.sh_offset, section.sh_size);
    return {bytes.data(), bytes.size()};
  }

  [[nodiscard]] const Elf64_Shdr* find_section(std::string_view name) const {
    const auto all = sections();
    if (all.empty() || header()->e_shstrndx >= all.size()) return nullptr;
    const std::string_view names = text_of(all[header()->e_shstrndx]);
    const auto found = std::ranges::find_if(all, [&](const Elf64_Shdr& one) {
      return one.sh_name < names.size() &&
             names.substr(one.sh_name, names.find('\0', one.sh_name) - one.sh_name) == name;
    });
    return found != all.end() ? &*found : nullptr;
  }

  /// Where a distribution's debug package puts the symbols that were stripped from this file.
  [[nodiscard]] std::string debug_file() const {
    constexpr std::size_t id_start = sizeof(Elf64_Nhdr) + sizeof "GNU";
    for (const Elf64_Shdr& section : sections()) {
      if (section.sh_type != SHT_NOTE) continue;
      const auto note = part<Elf64_Nhdr>(section.sh_offset, sizeof(Elf64_Nhdr));
      if (note.empty() || note[0].n_type != NT_GNU_BUILD_ID) continue;
      const auto id = part<std::uint8_t>(section.sh_offset + id_start, note[0].n_descsz);
      if (id.empty()) continue;
      return fmt::format("/usr/lib/debug/.build-id/{:02x}/{:02x}.debug", id[0],
                         fmt::join(id.subspan(1), ""));
    }
    return "";
  }

  void list_functions(std::vector<Function>& functions) const {
    const auto all = sections();
    for (const Elf64_Shdr& section : all) {
      const bool has_symbols = section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM;
      if (!has_symbols || section.sh_link >= all.size()) continue;
      const auto names = part<char>(all[section.sh_link].sh_offset, all[section.sh_link].sh_size);
      for (const Elf64_Sym& symbol : part<Elf64_Sym>(section.sh_offset, section.sh_size)) {
        const bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0;
        if (!is_function || symbol.st_name >= names.size()) continue;
        const char* name = &names[symbol.st_name];
        const std::size_t length = ::strnlen(name, names.size() - symbol.st_name);
        functions.push_back({symbol.st_value, symbol.st_size, {name, length}});
      }
    }
  }

  void read() {
    // The mapping now shows other code, and reading a part that has been cut would end the process.
    struct stat now {};
    was_rewritten_ = ::stat(path_.c_str(), &now) == 0 && image_.is_of(now) && !image_.is_as(now);
    if (was_rewritten_) return;
    debug_ = std::make_unique<SymbolTable>(debug_file());
    has_harmful_lines_ = has_zero_divisor(section(".debug_line")) ||
                         has_zero_divisor(debug_->section(".debug_line"));
    list_functions(functions_);
    debug_->list_functions(functions_);
    // Of several names for one function, the shortest comes last and is the one found.
    std::ranges::sort(functions_, {}, [](const Function& f) {
      return std::tuple(f.address, ~f.symbol.size(), f.symbol);
    });
  }

  std::string path_;
  FileImage image_;
  std::unique_ptr<SymbolTable> debug_;
  std::vector<Function> functions_;  ///< by address
  bool is_read_ = false;
  bool was_rewritten_ = false;
  bool has_harmful_lines_ = false;
};

}  // namespace sonde::symbols
