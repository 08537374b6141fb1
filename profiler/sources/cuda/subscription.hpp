// CUPTI's callback API takes one subscriber. Sonde is that one, and passes on to a program that
// subscribes too the callbacks that the program has enabled.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "sources/cuda/cupti.hpp"
#include "sources/cuda/driver.hpp"

namespace sonde::cuda::subscription {

/// Above every callback id. CUDA 13 has about 830 driver calls.
constexpr CUpti_CallbackId id_limit = 2048;

using Callback = void (*)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

constexpr unsigned domain_limit = 16;
using Flags = std::array<std::array<std::atomic<bool>, id_limit>, domain_limit>;

struct Subscriber {
  CUpti_CallbackFunc callback = nullptr;
  void* data = nullptr;
};

// begin() writes the handle and the callback once, before any thread reads them.
inline CUpti_SubscriberHandle handle = nullptr;  ///< the program gets the same handle
inline Callback own_callback = nullptr;
inline Flags followed;  ///< by Sonde; read by every thread that calls CUDA
inline Flags enabled;   ///< by the program; any thread writes and reads them

inline std::mutex mutex;  ///< guards `program` among all threads
inline Subscriber program;

inline bool is_valid(CUpti_CallbackDomain domain, CUpti_CallbackId id = 0) {
  return static_cast<unsigned>(domain) < domain_limit && id < id_limit;
}

inline bool is_api(CUpti_CallbackDomain domain) {
  return domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API;
}

inline Subscriber the_programs() {
  const std::scoped_lock lock(mutex);
  return program;
}

inline void pass_on(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (!enabled[domain][id].load(std::memory_order_relaxed) || is_own_thread) return;
  if (const Subscriber other = the_programs(); other.callback != nullptr)
    other.callback(other.data, domain, id, data);
}

/// The program's callbacks run outside the row of the call.
inline void CUPTIAPI dispatch(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void* data) {
  if (!is_valid(domain, id)) return;
  const auto* call = static_cast<const CUpti_CallbackData*>(data);
  const bool is_entry = is_api(domain) && call->callbackSite == CUPTI_API_ENTER;
  if (is_entry) pass_on(domain, id, data);
  if (followed[domain][id].load(std::memory_order_acquire)) own_callback(domain, id, data);
  if (!is_entry) pass_on(domain, id, data);
}

inline bool is_the_programs(CUpti_SubscriberHandle subscriber) {
  return subscriber == handle && the_programs().callback != nullptr;
}

inline CUptiResult subscribe(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback,
                             void* data) {
  if (subscriber == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  const std::scoped_lock lock(mutex);
  if (program.callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  // A client may subscribe only to claim CUPTI.
  constexpr CUpti_CallbackFunc ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId,
                                           const void*) {};
  program = {callback != nullptr ? callback : ignore, data};
  *subscriber = handle;
  return CUPTI_SUCCESS;
}

inline CUptiResult subscribe_by_name(CUpti_SubscriberHandle* subscriber,
                                     CUpti_CallbackFunc callback, void* data, void* /*names*/) {
  return subscribe(subscriber, callback, data);
}

inline CUptiResult enable_callback(std::uint32_t on, CUpti_SubscriberHandle subscriber,
                                   CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (!is_the_programs(subscriber) || !is_valid(domain, id)) return CUPTI_ERROR_INVALID_PARAMETER;
  const CUptiResult result =
      followed[domain][id] ? CUPTI_SUCCESS : cupti().EnableCallback(on, handle, domain, id);
  enabled[domain][id] = on != 0 && result == CUPTI_SUCCESS;
  return result;
}

inline CUptiResult enable_domain(std::uint32_t on, CUpti_SubscriberHandle subscriber,
                                 CUpti_CallbackDomain domain) {
  if (!is_the_programs(subscriber) || !is_valid(domain)) return CUPTI_ERROR_INVALID_PARAMETER;
  const CUptiResult result = on != 0 ? cupti().EnableDomain(1U, handle, domain) : CUPTI_SUCCESS;
  if (result != CUPTI_SUCCESS) return result;
  const auto exists = [domain](CUpti_CallbackId id) {
    const char* name = nullptr;
    return !is_api(domain) || cupti().GetCallbackName(domain, id, &name) == CUPTI_SUCCESS;
  };
  // One by one, so that Sonde's callbacks are never off.
  for (CUpti_CallbackId id = 1; id < id_limit; ++id) {
    if (enabled[domain][id].exchange(on != 0) && on == 0 && !followed[domain][id] && exists(id))
      cupti().EnableCallback(0U, handle, domain, id);
  }
  return CUPTI_SUCCESS;
}

inline CUptiResult enable_all_domains(std::uint32_t on, CUpti_SubscriberHandle subscriber) {
  if (!is_the_programs(subscriber)) return CUPTI_ERROR_INVALID_PARAMETER;
  for (unsigned domain = 1; domain < CUPTI_CB_DOMAIN_SIZE; ++domain)
    enable_domain(on, subscriber, static_cast<CUpti_CallbackDomain>(domain));
  return CUPTI_SUCCESS;
}

inline CUptiResult get_callback_state(std::uint32_t* on, CUpti_SubscriberHandle subscriber,
                                      CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (on == nullptr || !is_the_programs(subscriber) || !is_valid(domain, id))
    return CUPTI_ERROR_INVALID_PARAMETER;
  *on = enabled[domain][id] ? 1 : 0;
  return CUPTI_SUCCESS;
}

inline CUptiResult unsubscribe(CUpti_SubscriberHandle subscriber) {
  if (!is_the_programs(subscriber)) return CUPTI_ERROR_INVALID_PARAMETER;
  enable_all_domains(0, subscriber);
  const std::scoped_lock lock(mutex);
  program = {};
  return CUPTI_SUCCESS;
}

// What the rest of the source calls.

/// The callback runs on whichever thread calls CUDA.
inline CUptiResult begin(Callback callback) {
  own_callback = callback;
  return cupti().Subscribe(&handle, dispatch, nullptr);
}

/// Only if the source cannot start after all.
inline void cancel() { cupti().Unsubscribe(handle); }

/// Sonde's callback gets the events that are followed, and no others.
inline void follow(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  followed.at(domain).at(id) = true;
  cupti().EnableCallback(1U, handle, domain, id);
}

using StandIns = std::map<std::string, void*, std::less<>>;

/// What the program calls in place of CUPTI's functions, by their names.
inline StandIns stand_ins() {
  return {{"cuptiSubscribe", reinterpret_cast<void*>(subscribe)},
          {"cuptiSubscribe_v2", reinterpret_cast<void*>(subscribe_by_name)},
          {"cuptiUnsubscribe", reinterpret_cast<void*>(unsubscribe)},
          {"cuptiEnableCallback", reinterpret_cast<void*>(enable_callback)},
          {"cuptiEnableDomain", reinterpret_cast<void*>(enable_domain)},
          {"cuptiEnableAllDomains", reinterpret_cast<void*>(enable_all_domains)},
          {"cuptiGetCallbackState", reinterpret_cast<void*>(get_callback_state)}};
}

/// Ends the program's subscription, as cuptiFinalize does.
inline void end_the_programs() { unsubscribe(handle); }

}  // namespace sonde::cuda::subscription
