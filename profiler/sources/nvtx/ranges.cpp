// A program's NVTX ranges as regions. NVTX loads this because `sonde run` names it in a variable.
#include <nvtx3/nvToolsExt.h>
#include <sonde/sonde.h>

#include <bit>
#include <mutex>
#include <set>
#include <span>
#include <unordered_map>

#include "core/recorder.hpp"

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
  static std::mutex mutex;  // guards `kept` among all threads
  static auto& kept = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return reinterpret_cast<Handle>(const_cast<char*>(kept.emplace(utf8(text)).first->c_str()));
}

template <class Character>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, const Character* text) {
  return keep<nvtxStringHandle_t>(text);
}

std::string_view message_of(const char* text, std::string& /*storage*/) { return utf8(text); }

std::string_view message_of(const wchar_t* text, std::string& storage) {
  return storage = utf8(text);
}

std::string_view message_of(const nvtxEventAttributes_t* event, std::string& storage) {
  switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return utf8(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return message_of(event->message.unicode, storage);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return utf8(reinterpret_cast<const char*>(event->message.registered));
    default:
      return "(unnamed range)";
  }
}

/// The name of a range's row is its message, after `domain:` if it has one.
template <class Message>
std::string_view name_of(nvtxDomainHandle_t domain, Message message, std::string& storage) {
  const std::string_view text = message_of(message, storage);
  if (domain == nullptr) return text;
  return storage = reinterpret_cast<const char*>(domain) + (":" + std::string(text));
}

constexpr const char* lost_ranges = "NVTX ranges lost, for want of memory";
void omit(const char* what) { core::recorder().omit(0, what, 1); }

/// Each domain has a stack of its own, and a thread has one tree. So when a range ends under
/// ranges of other domains, the inner ranges end too, and go on in rows outside it.
struct Stack {
  struct Range {
    nvtxDomainHandle_t domain;
    core::Node* row;
  };
  std::array<Range, 256> ranges;
  std::size_t depth;  ///< ranges beyond the array are left out

  [[nodiscard]] int level_in(nvtxDomainHandle_t domain) const {
    const std::size_t known = std::min(depth, ranges.size());
    const auto own = std::ranges::count(std::span(ranges).first(known), domain, &Range::domain);
    return static_cast<int>(depth - known + own);
  }
};
thread_local Stack stack;

template <class Message>
int push_in(nvtxDomainHandle_t domain, Message message) {
  const int level = stack.level_in(domain);
  if (stack.depth++ >= stack.ranges.size()) {
    omit("NVTX ranges under 256 others, whose time falls to those");
    return level;
  }
  Stack::Range& range = stack.ranges[stack.depth - 1] = {domain, nullptr};
  try {
    std::string storage;
    range.row = core::recorder().enter(model::FrameKind::region, name_of(domain, message, storage));
  } catch (const std::bad_alloc&) {
    omit(lost_ranges);
  }
  return level;
}

int pop_in(nvtxDomainHandle_t domain) {
  auto& [ranges, depth] = stack;
  if (depth > ranges.size()) {
    --depth;
    return stack.level_in(domain);
  }
  std::size_t place = depth;
  while (place > 0 && ranges[place - 1].domain != domain) --place;
  if (place == 0) return -1;
  for (std::size_t inner = depth; inner >= place; --inner) {
    if (core::Node* row = ranges[inner - 1].row) core::recorder().leave(row);
  }
  for (--depth; place <= depth; ++place) {
    Stack::Range& range = ranges[place - 1] = ranges[place];
    if (range.row == nullptr) continue;
    range.row = core::recorder().resume(range.row);
    omit(
        "NVTX ranges that outlasted another domain's range around them, and go on in a second row");
  }
  return stack.level_in(domain);
}

/// The ranges that have been started and not ended. Any thread may end one, in any order.
struct Started {
  std::mutex mutex;  ///< guards both other members
  std::unordered_map<nvtxRangeId_t, core::Interval> ranges;
  nvtxRangeId_t last_id = 0;
};
Started& started = *new Started;  // ranges may end in any destructor of the program

template <class Message>
nvtxRangeId_t start_in(nvtxDomainHandle_t domain, Message message) try {
  if (sonde_detail_on() == 0) return 0;  // as in a forked child, where the lock may be held
  std::string storage;
  const std::string_view name = name_of(domain, message, storage);
  if (core::recorder().wants(model::feature::events))
    core::recorder().omit(model::feature::events,
                          "NVTX start/end ranges, which a timeline leaves out", 1);
  const std::scoped_lock lock(started.mutex);
  core::Interval& range = started.ranges[++started.last_id];
  range =
      core::recorder().begin_interval(model::FrameKind::region, "(NVTX start/end ranges)", name);
  return started.last_id;
} catch (const std::bad_alloc&) {
  omit(lost_ranges);
  return 0;
}

void end_in(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) {
  if (id == 0 || sonde_detail_on() == 0) return;
  const std::scoped_lock lock(started.mutex);
  if (const auto range = started.ranges.extract(id))
    return core::recorder().end_interval(range.mapped());
  omit("Ends of NVTX ranges that were not open");
}

/// The form of a function for the default domain.
template <auto in_domain, class... Arguments>
auto no_domain(Arguments... arguments) {
  return in_domain(nullptr, arguments...);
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
    if (callbacks->GetModuleFunctionTable(module, &table, &size) != 0 && id < size)
      *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  constexpr NvtxCallbackModule plain = NVTX_CB_MODULE_CORE;
  using Event = const nvtxEventAttributes_t*;
  set(plain, NVTX_CBID_CORE_RangePushA, no_domain<push_in<const char*>, const char*>);
  set(plain, NVTX_CBID_CORE_RangePushW, no_domain<push_in<const wchar_t*>, const wchar_t*>);
  set(plain, NVTX_CBID_CORE_RangePushEx, no_domain<push_in<Event>, Event>);
  set(plain, NVTX_CBID_CORE_RangePop, no_domain<pop_in>);
  set(plain, NVTX_CBID_CORE_RangeStartA, no_domain<start_in<const char*>, const char*>);
  set(plain, NVTX_CBID_CORE_RangeStartW, no_domain<start_in<const wchar_t*>, const wchar_t*>);
  set(plain, NVTX_CBID_CORE_RangeStartEx, no_domain<start_in<Event>, Event>);
  set(plain, NVTX_CBID_CORE_RangeEnd, no_domain<end_in, nvtxRangeId_t>);
  constexpr NvtxCallbackModule domains = NVTX_CB_MODULE_CORE2;
  set(domains, NVTX_CBID_CORE2_DomainRangeStartEx, start_in<Event>);
  set(domains, NVTX_CBID_CORE2_DomainRangeEnd, end_in);
  set(domains, NVTX_CBID_CORE2_DomainRangePushEx, push_in<Event>);
  set(domains, NVTX_CBID_CORE2_DomainRangePop, pop_in);
  set(domains, NVTX_CBID_CORE2_DomainCreateA, keep<nvtxDomainHandle_t, char>);
  set(domains, NVTX_CBID_CORE2_DomainCreateW, keep<nvtxDomainHandle_t, wchar_t>);
  set(domains, NVTX_CBID_CORE2_DomainRegisterStringA, register_string<char>);
  set(domains, NVTX_CBID_CORE2_DomainRegisterStringW, register_string<wchar_t>);
  return 1;
}
