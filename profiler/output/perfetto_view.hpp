// What Perfetto shows of a trace: the packets of its tracks, slices, flows and counters.
#pragma once

#include <optional>

#include "model/trace.hpp"
#include "output/arrow_order.hpp"
#include "output/protobuf.hpp"

namespace sonde::output {

/// Each track is a sequence of packets, with its own interned names and incremental clock.
class PerfettoView {
 public:
  /// It appends packets, as fields of a Trace. The owner may take them away between calls.
  explicit PerfettoView(Protobuf& out) : out_(out) {}

  void begin_rank(const model::TraceHeader& header);
  void begin_track(std::size_t track);
  void add(const model::Event& event);
  /// It has the heads whose tails have not come, for put_receipt().
  [[nodiscard]] const ArrowOrder& order() const { return order_; }
  void put_receipt(const ArrowEnd& head);
  void finish(const model::Metadata& metadata, const std::vector<std::string>& notes);

 private:
  struct Name {
    std::string title;
    std::string category;
    std::string full_kernel;      ///< empty unless the title is a short name
    std::size_t interned_in = 0;  ///< the tid of the last track that had it
  };

  enum Counter : std::uint8_t { bytes_sent, bytes_received, bytes_in_collectives };

  void put_packet(auto fill);
  void put_event(std::int64_t ns, std::uint32_t type, auto fill);
  void put_interned(std::uint32_t table, std::uint64_t iid, std::string_view text);
  void put_begin(auto fill);
  void put_held_begin();
  void put_tail(const model::Event& event);
  void put_receive(const model::Event& event);
  void put_receipt_fields(const ArrowEnd& head);
  void put_arrival(const model::Event& event);
  void put_message_fields(bool is_send, std::int32_t peer, std::int32_t tag, std::uint64_t bytes);
  void put_counter(const model::CounterTrack& counter);
  void count(Counter counter, const model::Event& event);

  Protobuf& out_;
  ArrowOrder order_;
  // Of the current rank:
  int rank_ = 0;
  std::vector<Name> names_;
  std::vector<model::Track> tracks_;
  std::size_t first_tid_ = 0;
  std::size_t next_tid_ = 10'000'001;
  // Of the current track:
  std::size_t tid_ = 0;
  std::uint32_t sequence_ = 1;
  std::int64_t clock_ns_ = 0;
  std::int64_t delay_ns_ = 0;  ///< by which the open GPU slice is drawn later than it was timed
  std::optional<model::Event> held_;  ///< a begin, which may yet get an arrow
  std::array<bool, 3> has_counter_{};
};

}  // namespace sonde::output
