// A program's NVTX ranges as regions. NVTX loads this because `sonde run` names it in a variable.
#include <nvtx3/nvToolsExt.h>

#include <bit>
#include <mutex>
#include <set>

#include "core/source.hpp"

namespace {

using namespace sonde;

std::string utf8(const wchar_t* text) {
  std::string bytes;
  for (; text != nullptr && *text != 0; ++text) {
    const auto code = std::bit_cast<std::uint32_t>(*text);
    const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    bytes += static_cast<char>((more == 0 ? 0 : 0xFF80U >> more) | code >> 6 * more);
    for (unsigned left = more; left-- > 0;)
      bytes += static_cast<char>(0x80U | (code >> 6 * left & 0x3FU));
  }
  return bytes;
}

std::string_view utf8(const char* text) { return text != nullptr ? text : ""; }

/// The handle of a domain or of a registered string is its text, kept for good.
template <class Handle, class Character>
Handle keep(const Character* text) {
  static std::mutex mutex;
  static auto& kept = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return reinterpret_cast<Handle>(const_cast<char*>(kept.emplace(utf8(text)).first->c_str()));
}

template <class Character>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, const Character* text) {
  return keep<nvtxStringHandle_t>(text);
}

/// Each domain has a stack of its own, and a thread has one tree: a range that ends under one of
/// another domain stays open until that has ended. Ranges deeper than these are left out.
struct Stack {
  struct Range {
    nvtxDomainHandle_t domain;
    core::Node* row;
    bool has_ended;
  };
  std::array<Range, 256> ranges;
  std::size_t depth;
};
thread_local Stack stack;

int push(nvtxDomainHandle_t domain, std::string_view name) {
  if (stack.depth < stack.ranges.size()) {
    stack.ranges[stack.depth] = {domain, core::host().begin(model::RowKind::region, name), false};
  }
  return static_cast<int>(stack.depth++);
}

int pop_in(nvtxDomainHandle_t domain) {
  auto& [ranges, depth] = stack;
  if (depth > ranges.size()) return static_cast<int>(--depth);
  std::size_t place = depth;
  while (place > 0 && (ranges[place - 1].domain != domain || ranges[place - 1].has_ended)) --place;
  if (place == 0) return -1;
  ranges[place - 1].has_ended = true;
  while (depth > 0 && ranges[depth - 1].has_ended) {
    if (core::Node* row = ranges[--depth].row) core::host().end(row);
  }
  return static_cast<int>(place - 1);
}

int push_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return push(domain, utf8(event->message.ascii));
    case NVTX_MESSAGE_TYPE_UNICODE:
      return push(domain, utf8(event->message.unicode));
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return push(domain, utf8(reinterpret_cast<const char*>(event->message.registered)));
    default:
      return push(domain, "(unnamed range)");
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t get_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  const auto set = [&](NvtxCallbackModule module, unsigned id, auto* function) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    if (callbacks->GetModuleFunctionTable(module, &table, &size) != 0 && id < size) {
      *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }
  };
  constexpr NvtxCallbackModule plain = NVTX_CB_MODULE_CORE;
  set(
      plain, NVTX_CBID_CORE_RangePushA,
      +[](const char* name) { return push(nullptr, utf8(name)); });
  set(
      plain, NVTX_CBID_CORE_RangePushW,
      +[](const wchar_t* name) { return push(nullptr, utf8(name)); });
  set(
      plain, NVTX_CBID_CORE_RangePushEx,
      +[](const nvtxEventAttributes_t* event) { return push_in(nullptr, event); });
  set(
      plain, NVTX_CBID_CORE_RangePop, +[] { return pop_in(nullptr); });
  constexpr NvtxCallbackModule domains = NVTX_CB_MODULE_CORE2;
  set(domains, NVTX_CBID_CORE2_DomainRangePushEx, push_in);
  set(domains, NVTX_CBID_CORE2_DomainRangePop, pop_in);
  set(domains, NVTX_CBID_CORE2_DomainCreateA, keep<nvtxDomainHandle_t, char>);
  set(domains, NVTX_CBID_CORE2_DomainCreateW, keep<nvtxDomainHandle_t, wchar_t>);
  set(domains, NVTX_CBID_CORE2_DomainRegisterStringA, register_string<char>);
  set(domains, NVTX_CBID_CORE2_DomainRegisterStringW, register_string<wchar_t>);
  return 1;
}
