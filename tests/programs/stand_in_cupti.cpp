// Stands in for the CUPTI of CUDA 12.4, which has no range profiler and a shorter record for
// copies, so that the CUDA source runs without a GPU. Like the real one it has one subscriber, and
// hands its buffer to whoever registered last. It is for one thread.
#include "tests/programs/stand_in_cupti.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <set>

namespace {

constexpr std::array<std::string_view, 5> names{"", "cuLaunchKernel", "cuMemcpyHtoD_v2",
                                                "cuMemAllocManaged", "cuMemPrefetchAsync_v2"};

CUpti_CallbackFunc subscriber = nullptr;
void* subscriber_data = nullptr;
auto& callbacks = *new std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>>;

CUpti_BuffersCallbackRequestFunc request = nullptr;
CUpti_BuffersCallbackCompleteFunc complete = nullptr;
auto& kinds = *new std::set<CUpti_ActivityKind>;
std::uint8_t* buffer = nullptr;
std::size_t size = 0;
std::size_t filled = 0;

std::uint32_t last_id = [] {
  const char* given = std::getenv("STAND_IN_LAST_ID");
  return static_cast<std::uint32_t>(given != nullptr ? std::strtoul(given, nullptr, 10) : 0);
}();
auto* const context = reinterpret_cast<CUcontext>(&last_id);

void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (subscriber != nullptr && callbacks.contains({domain, id}))
    subscriber(subscriber_data, domain, id, data);
}

void notify_resource(CUpti_CallbackId id, void* descriptor = nullptr) {
  CUpti_ResourceData resource{};
  resource.context = context;
  resource.resourceDescriptor = descriptor;
  notify(CUPTI_CB_DOMAIN_RESOURCE, id, &resource);
}

template <class Record>
void add(Record record, CUpti_ActivityKind kind) {
  if (!kinds.contains(kind) || request == nullptr) return;
  record.kind = kind;
  record.correlationId = last_id;
  record.start =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  record.end = record.start + 1000;
  if (size - filled < sizeof record) {
    cuptiActivityFlushAll(0);
    std::size_t most = 0;
    request(&buffer, &size, &most);
  }
  std::memcpy(buffer + filled, &record, sizeof record);
  filled += sizeof record;
}

}  // namespace

void stand_in::call(std::string_view name, const void* arguments, Outcome outcome,
                    const char* kernel) {
  const auto id = static_cast<CUpti_CallbackId>(std::ranges::find(names, name) - names.begin());
  CUresult result = outcome == Outcome::failed ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
  CUpti_CallbackData info{};
  info.functionName = names.at(id).data();
  info.functionParams = arguments;
  info.functionReturnValue = &result;
  info.context = context;
  if (++last_id == 0) last_id = 1;
  info.correlationId = last_id;
  info.callbackSite = CUPTI_API_ENTER;
  notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &info);
  if (outcome == Outcome::captured) notify_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
  if (outcome == Outcome::copy) {
    CUpti_ActivityMemcpy5 copy{};
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    copy.bytes = static_cast<const cuMemcpyHtoD_v2_params*>(arguments)->ByteCount;
    add(copy, CUPTI_ACTIVITY_KIND_MEMCPY);
  } else if (outcome == Outcome::kernel) {
    CUpti_ActivityKernel9 run{};
    run.name = kernel;
    add(run, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  }
  info.callbackSite = CUPTI_API_EXIT;
  notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &info);
}

void stand_in::load_module(std::string_view cubin) {
  CUpti_ModuleResourceData module{1, cubin.size(), cubin.data()};
  notify_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, &module);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = 22;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* data) {
  if (subscriber != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  subscriber = callback;
  subscriber_data = data;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&subscriber);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
  subscriber = nullptr;
  callbacks.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t on, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  callbacks.erase({domain, id});
  if (on != 0) callbacks.emplace(domain, id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(std::uint32_t on, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain) {
  for (CUpti_CallbackId id = 1; id < names.size(); ++id)
    cuptiEnableCallback(on, handle, domain, id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= names.size())
    return CUPTI_ERROR_INVALID_PARAMETER;
  *name = names.at(id).data();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed) {
  request = requested;
  complete = completed;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  kinds.erase(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flags*/) {
  if (buffer != nullptr) complete(nullptr, 0, buffer, size, filled);
  buffer = nullptr;
  size = filled = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* start, std::size_t bytes,
                                       CUpti_Activity** record) {
  std::uint8_t* next = start;
  if (*record != nullptr) {
    next = reinterpret_cast<std::uint8_t*>(*record) + ((*record)->kind == CUPTI_ACTIVITY_KIND_MEMCPY
                                                           ? sizeof(CUpti_ActivityMemcpy5)
                                                           : sizeof(CUpti_ActivityKernel9));
  }
  if (next >= start + bytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  kinds.clear();
  return cuptiUnsubscribe(nullptr);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
