// Reading the memory of another thread, which may wake up and unmap it at any moment.
#pragma once

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdint>

namespace sonde::symbols {

/// It has the kernel copy what it reads, and keeps the last few pieces. So it is for one walk.
class CopiedMemory {
 public:
  /// False, and `value` is left as it is, if the address cannot be read.
  template <class T>
  bool read(std::uintptr_t address, T& value) {
    std::array<char, sizeof(T)> bytes{};
    for (char& byte : bytes) {
      const Piece* const piece = piece_at(address);
      if (piece == nullptr) return false;
      byte = piece->bytes[address++ % piece_bytes];
    }
    value = std::bit_cast<T>(bytes);
    return true;
  }

 private:
  static constexpr std::uintptr_t piece_bytes = 512;  ///< no piece lies on two pages

  struct Piece {
    std::uintptr_t number = UINTPTR_MAX;
    std::array<char, piece_bytes> bytes;
  };

  const Piece* piece_at(std::uintptr_t address) {
    const std::uintptr_t number = address / piece_bytes;
    Piece& piece = pieces_[number % pieces_.size()];
    if (piece.number == number) return &piece;
    const iovec to{piece.bytes.data(), piece_bytes};
    const iovec from{reinterpret_cast<void*>(number * piece_bytes),  // NOLINT(*-no-int-to-ptr)
                     piece_bytes};
    if (::syscall(SYS_process_vm_readv, thread_, &to, 1, &from, 1, 0) != piece_bytes)
      return nullptr;
    piece.number = number;
    return &piece;
  }

  pid_t thread_ = ::gettid();  ///< the main thread, which has the id of the process, may have ended
  std::array<Piece, 32> pieces_;
};

}  // namespace sonde::symbols
