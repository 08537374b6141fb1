// Large host arrays.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <span>

namespace miniapp {

/// Unlike a vector it is not filled, so its pages go to the threads that first write them; and it
/// asks for huge pages, which random access and first writes both gain from.
template <class T>
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(std::size_t size) : size_(size) {
    constexpr std::size_t huge_page = std::size_t{1} << 21U;
    const std::size_t bytes = size * sizeof(T);
    void* memory = nullptr;
    if (::posix_memalign(&memory, bytes >= huge_page ? huge_page : 64, bytes) != 0) {
      throw std::bad_alloc();
    }
    if (bytes >= huge_page) ::madvise(memory, bytes, MADV_HUGEPAGE);
    data_.reset(static_cast<T*>(memory));
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }
  T& operator[](std::size_t index) const { return data_.get()[index]; }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace miniapp
