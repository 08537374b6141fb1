// The edges of messages: from a send to its receive, and from the receive back to a send that could
// not end without it.
#include "waits/linker.hpp"

namespace sonde::waits {
namespace {

struct Sent {
  std::uint64_t key;
  std::uint64_t bytes;
  Source send;
  std::uint32_t completion;  ///< a step of the same part, or none
  std::int64_t completion_entry;
  std::int64_t completion_exit;
  bool is_synchronous;
};

struct Awaited {
  Source receive;
  std::uint32_t step;
};

/// MPI does not tell which sends wait for their receive. Common libraries buffer what is below the
/// first of these sizes, and nothing above the second. In between, the times decide.
constexpr std::uint64_t eager_bytes = 4096;
constexpr std::uint64_t rendezvous_bytes = 65'536;

/// The receiver's step that a send waited for, or could have; or none.
std::uint32_t awaited_by(const Sent& sent, const MessageEnd& received, const Linker& linker) {
  constexpr std::int64_t blocked_ns = 2'000;
  constexpr std::int64_t full_buffers_ns = 200'000;
  const bool is_eager = sent.bytes < eager_bytes && !sent.is_synchronous;
  if (sent.completion == none || (is_eager && sent.completion != sent.send.address.step))
    return none;
  const std::uint32_t post = linker.other_step(received.request, received.step);
  // A posted receive may make no progress until its rank waits for it.
  for (const std::uint32_t step : {received.step, post}) {
    if (step == none) continue;
    const std::int64_t ns = linker.graph.steps[step].entry;
    if (ns - sent.completion_entry > (is_eager ? full_buffers_ns : blocked_ns) &&
        ns < sent.completion_exit)
      return step;
  }
  return sent.is_synchronous || sent.bytes > rendezvous_bytes ? post : none;
}

}  // namespace

void link_messages(Linker& linker) {
  constexpr std::int64_t most_skew_ns = 1'000'000;  // more is taken for a wrong pairing
  Graph& graph = linker.graph;
  for (const MessageEnd& send : graph.sends) {
    const std::uint32_t part = linker.part_of(send.peer);
    if (part == none) continue;
    const std::uint32_t done = linker.other_step(send.request, send.step);
    const Step& completion = graph.steps[done != none ? done : send.step];
    linker.mail.post(part, Sent{send.key, send.bytes, linker.source(send.step), done,
                                completion.entry, completion.exit, send.join == Join::synchronous});
  }
  const ByKey receives(graph.receives);
  linker.mail.exchange<Sent>([&](const Sent& sent) {
    const MessageEnd* received = receives.find(sent.key);
    if (received == nullptr) return;
    if (received->probe != none) linker.connect(sent.send, received->probe, WaitState::late_sender);
    if (!linker.connect(sent.send, received->step, WaitState::late_sender)) {
      ++graph.out_of_order;
      if (const std::int64_t skew = sent.send.ns + 1 - graph.steps[received->step].exit;
          skew < most_skew_ns) {
        std::int64_t& behind = linker.behind_ns[linker.rank_of(received->step)];
        behind = std::max(behind, skew);
      }
    }
    if (const std::uint32_t step = awaited_by(sent, *received, linker); step != none)
      linker.mail.post(sent.send.address.part, Awaited{linker.source(step), sent.completion});
  });
  linker.mail.exchange<Awaited>([&](const Awaited& awaited) {
    linker.connect(awaited.receive, awaited.step, WaitState::late_receiver);
  });
}

}  // namespace sonde::waits
