// cuptiActivityRegisterCallbacks replaces another client's callbacks without a word, and CUPTI has
// no function that tells of them. So Sonde finds the two words of CUPTI's static data in which its
// own callbacks appear, and looks at what the words held before and hold later. If it finds no such
// words, it knows of no other client.
#pragma once

#include "sources/cuda/cupti.hpp"
#include "sources/cuda/relay.hpp"

namespace sonde::cuda::registration {

using Words = std::span<void* const>;

// Written once before the threads that launch and flush read them. Any thread may write the words.
inline Relay::Callbacks own;
inline const Relay::Request* request_word = nullptr;
inline const Relay::Complete* complete_word = nullptr;

/// CUPTI's last writable segment.
inline Words static_data() {
  Words data;
  symbols::for_each_module([&](const dl_phdr_info& info) {
    if (cupti().module.end == 0 || info.dlpi_addr != cupti().module.bias) return;
    for (const auto& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
      const std::uintptr_t start = (info.dlpi_addr + segment.p_vaddr) & ~(sizeof(void*) - 1);
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      data = {reinterpret_cast<void* const*>(start), segment.p_memsz / sizeof(void*)};
    }
  });
  return data;
}

/// Returns CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, and leaves CUPTI as it was, if CUPTI has
/// another client's callbacks.
inline CUptiResult register_callbacks(Relay::Callbacks callbacks) {
  own = callbacks;
  const Words data = static_data();
  const std::vector<void*> before(data.begin(), data.end());
  const CUptiResult result = cupti().ActivityRegisterCallbacks(own.request, own.complete);
  const auto place_of = [&](auto* callback) -> std::size_t {
    return std::ranges::find(data, reinterpret_cast<void*>(callback)) - data.begin();
  };
  const std::size_t request = place_of(own.request);
  const std::size_t complete = place_of(own.complete);
  if (result != CUPTI_SUCCESS || request == data.size() || complete == data.size()) return result;
  if (before[request] != nullptr && before[complete] != nullptr) {
    cupti().ActivityRegisterCallbacks(reinterpret_cast<Relay::Request>(before[request]),
                                      reinterpret_cast<Relay::Complete>(before[complete]));
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  request_word = reinterpret_cast<const Relay::Request*>(&data[request]);
  complete_word = reinterpret_cast<const Relay::Complete*>(&data[complete]);
  return CUPTI_SUCCESS;
}

/// If other callbacks have replaced Sonde's, puts Sonde's back and returns the others. It is cheap.
inline Relay::Callbacks restore_callbacks() {
  if (request_word == nullptr) return {};
  const Relay::Callbacks other{__atomic_load_n(request_word, __ATOMIC_RELAXED),
                               __atomic_load_n(complete_word, __ATOMIC_RELAXED)};
  if (other.request == nullptr || other.complete == nullptr || other.request == own.request ||
      other.complete == own.complete)
    return {};
  cupti().ActivityRegisterCallbacks(own.request, own.complete);
  return other;
}

}  // namespace sonde::cuda::registration
