#include "output/perfetto_view.hpp"

#include <bit>

#include <utility>

#include "analysis/slices.hpp"
#include "analysis/stored_perfetto.hpp"
#include "output/perfetto_fields.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using namespace perfetto;
using model::Event;
using model::EventKind;
using support::escape_invalid_utf8;

/// Each sequence has these interned names. Those of the frames follow.
enum Iid : std::uint8_t { sent = 1, received, to, from, tag_name, bytes_name, kernel, first_frame };

/// A thread's counters have the numbers after its own. A process has its pid.
constexpr std::uint64_t uuid_of(std::size_t tid) { return 4 * tid; }

}  // namespace

void PerfettoView::put_packet(auto fill) {
  out_.message(analysis::stored::perfetto::packet, [&] {
    out_.number(packet::sequence_id, sequence_);
    fill();
  });
}

/// The time comes last, so that all before it compresses as one repeat.
void PerfettoView::put_event(std::int64_t ns, std::uint32_t type, auto fill) {
  put_packet([&] {
    out_.number(packet::sequence_flags, packet::needs_state);
    out_.message(packet::track_event, [&] {
      out_.number(track_event::type, type);
      fill();
    });
    const std::int64_t pause = std::max<std::int64_t>(ns - clock_ns_, 0);
    out_.number(packet::timestamp, pause);
    clock_ns_ += pause;
  });
}

void PerfettoView::put_interned(std::uint32_t table, std::uint64_t iid, std::string_view text) {
  out_.message(table, [&] {
    out_.number(interned::iid, iid);
    out_.text(interned::text, text);
  });
}

void PerfettoView::put_begin(auto fill) {
  const Event begin = std::exchange(held_, std::nullopt).value();
  Name& name = names_.at(begin.frame);
  const std::uint64_t iid = first_frame + std::uint64_t{begin.frame};
  if (std::exchange(name.interned_in, tid_) != tid_) {
    put_packet([&] {
      out_.number(packet::sequence_flags, packet::needs_state);
      out_.message(packet::interned_data, [&] {
        put_interned(interned::event_names, iid, name.title);
        put_interned(interned::categories, iid, name.category);
        if (!name.full_kernel.empty())
          put_interned(interned::annotation_strings, iid, name.full_kernel);
      });
    });
  }
  put_event(begin.ns + delay_ns_, track_event::slice_begin, [&] {
    out_.number(track_event::name_iid, iid);
    out_.number(track_event::category_iids, iid);
    if (!name.full_kernel.empty()) {
      out_.message(track_event::annotations, [&] {
        out_.number(annotation::name_iid, kernel);
        out_.number(annotation::string_value_iid, iid);
      });
    }
    fill();
  });
}

void PerfettoView::put_held_begin() {
  if (held_) put_begin([] {});
}

/// Perfetto takes pid 0 for the idle task, and a thread for the main one of a process of its
/// number.
void PerfettoView::begin_rank(const model::TraceHeader& header) {
  rank_ = header.rank;
  order_.forget_launches();
  names_.clear();
  const analysis::KernelNames kernels(header.frames);
  for (model::FrameId id = 0; id < header.frames.size(); ++id) {
    const model::Frame frame = header.frames[id];
    const std::string title = analysis::slice_title(frame, kernels);
    const bool is_short = frame.kind == model::FrameKind::kernel && title != frame.name;
    const std::string_view source = frame.source.empty() ? "region" : frame.source;
    names_.push_back({escape_invalid_utf8(title),
                      is_gpu_work(frame.kind) ? "gpu" : escape_invalid_utf8(source),
                      is_short ? escape_invalid_utf8(frame.name) : ""});
  }
  const auto describe = [&](std::uint64_t uuid, std::uint32_t what, auto fill) {
    put_packet([&] {
      out_.message(packet::track_descriptor, [&] {
        out_.number(descriptor::uuid, uuid);
        out_.message(what, [&] {
          out_.number(descriptor::pid, rank_ + 1);
          fill();
        });
      });
    });
  };
  describe(rank_ + 1, descriptor::process, [&] {
    out_.text(descriptor::process_name,
              escape_invalid_utf8(fmt::format("rank {} on {}", rank_, header.host)));
  });
  tracks_ = header.tracks;
  first_tid_ = next_tid_;
  for (const model::Track& track : tracks_) {
    describe(uuid_of(next_tid_), descriptor::thread, [&] {
      out_.number(descriptor::tid, next_tid_);
      out_.text(descriptor::thread_name, escape_invalid_utf8(track.name));
    });
    ++next_tid_;
  }
  for (const model::CounterTrack& counter : header.counters) put_counter(counter);
}

/// It takes the number of a thread, and a sequence of its own, with the trace's clock.
void PerfettoView::put_counter(const model::CounterTrack& counter) {
  const std::uint64_t uuid = uuid_of(next_tid_++);
  ++sequence_;
  put_packet([&] {
    out_.message(packet::track_descriptor, [&] {
      out_.number(descriptor::uuid, uuid);
      out_.number(descriptor::parent_uuid, rank_ + 1);
      out_.text(descriptor::name, escape_invalid_utf8(counter.name));
      out_.message(descriptor::counter, [] {});
    });
  });
  for (const auto& point : counter.points) {
    put_packet([&] {
      out_.number(packet::timestamp, point.first);
      out_.message(packet::track_event, [&] {
        out_.number(track_event::type, track_event::counter);
        out_.number(track_event::track_uuid, uuid);
        out_.fixed64(track_event::double_counter_value, std::bit_cast<std::uint64_t>(point.second));
      });
    });
  }
}

void PerfettoView::begin_track(std::size_t track) {
  tid_ = first_tid_ + track;
  ++sequence_;
  clock_ns_ = 0;
  has_counter_ = {};
  put_packet([&] {
    out_.number(packet::sequence_flags, packet::state_cleared);
    out_.message(packet::defaults, [&] {
      out_.number(defaults::timestamp_clock_id, clock::of_sequence);
      out_.message(defaults::track_event,
                   [&] { out_.number(track_event::track_uuid, uuid_of(tid_)); });
    });
    out_.message(packet::clock_snapshot, [&] {
      for (const Number id : {clock::boot_time, clock::of_sequence}) {
        out_.message(clock::clocks, [&] {
          out_.number(clock::id, id);
          out_.number(clock::timestamp, 0);
          out_.number(clock::is_incremental, id == clock::of_sequence);
        });
      }
    });
    out_.message(packet::interned_data, [&] {
      put_interned(interned::event_names, sent, "sent");
      put_interned(interned::event_names, received, "received");
      for (std::uint64_t iid = to; const char* name : {"to", "from", "tag", "bytes", "kernel"})
        put_interned(interned::annotation_names, iid++, name);
    });
  });
}

void PerfettoView::add(const Event& event) {
  switch (event.kind) {
    case EventKind::begin:
      put_held_begin();
      held_ = event;
      return;
    case EventKind::end:
      put_held_begin();
      return put_event(event.ns + std::exchange(delay_ns_, 0), track_event::slice_end, [] {});
    case EventKind::send:
      put_tail(event);
      return count(bytes_sent, event);
    case EventKind::receive:
      put_receive(event);
      return count(bytes_received, event);
    case EventKind::collective:
      return count(bytes_in_collectives, event);
    case EventKind::launch:
      return put_tail(event);
    case EventKind::arrival:
      return put_arrival(event);
    default:
      return;
  }
}

/// A flow starts with a slice. That is the call, or else an instant in it.
void PerfettoView::put_tail(const Event& event) {
  const bool is_send = event.kind == EventKind::send;
  const std::uint64_t id = analysis::arrow_id(event, rank_);
  const auto fill = [&] {
    if (is_send) put_message_fields(true, event.peer, event.tag, event.bytes);
    if (event.link != 0) out_.fixed64(track_event::flow_ids, id);
  };
  if (held_) {
    put_begin(fill);
  } else {
    put_event(event.ns, track_event::instant, [&] {
      is_send ? out_.number(track_event::name_iid, sent) : out_.text(track_event::name, "launched");
      fill();
    });
  }
  if (event.link == 0) return;
  const ArrowEnd tail{id, clock_ns_};
  if (!is_send) return order_.launched(tail);
  if (const auto head = order_.sent(tail)) put_receipt(*head);
}

void PerfettoView::put_receive(const Event& event) {
  put_held_begin();
  const ArrowEnd head{event.link != 0 ? analysis::arrow_id(event, rank_) : 0,
                      event.ns,
                      tid_,
                      rank_ + 1,
                      event.peer,
                      event.tag,
                      event.bytes};
  if (const auto ready = event.link != 0 ? order_.received(head) : head) {
    if (ready->ns != event.ns) return put_receipt(*ready);
    put_event(event.ns, track_event::instant, [&] { put_receipt_fields(head); });
  }
}

/// It may be of another track and time than the sequence's.
void PerfettoView::put_receipt(const ArrowEnd& head) {
  put_packet([&] {
    out_.number(packet::sequence_flags, packet::needs_state);
    out_.number(packet::timestamp_clock_id, clock::boot_time);
    out_.message(packet::track_event, [&] {
      out_.number(track_event::type, track_event::instant);
      out_.number(track_event::track_uuid, uuid_of(head.tid));
      put_receipt_fields(head);
    });
    out_.number(packet::timestamp, head.ns);
  });
}

void PerfettoView::put_receipt_fields(const ArrowEnd& head) {
  out_.number(track_event::name_iid, received);
  put_message_fields(false, head.peer, head.tag, head.bytes);
  if (head.id != 0) out_.fixed64(track_event::terminating_flow_ids, head.id);
}

/// Work that seems to start before its launch is drawn after it. The flow is left open, since it
/// goes on through the other nodes of a graph.
void PerfettoView::put_arrival(const Event& event) {
  if (!held_) return;
  const std::uint64_t id = analysis::arrow_id(event, rank_);
  delay_ns_ = std::max({held_->ns, clock_ns_, order_.earliest_start(id)}) - held_->ns;
  put_begin([&] { out_.fixed64(track_event::flow_ids, id); });
}

void PerfettoView::put_message_fields(bool is_send, std::int32_t peer, std::int32_t tag,
                                      std::uint64_t bytes) {
  const auto annotate = [&](Iid name, Number type, auto value) {
    out_.message(track_event::annotations, [&] {
      out_.number(annotation::name_iid, name);
      out_.number(type, value);
    });
  };
  annotate(is_send ? to : from, annotation::int_value, peer);
  annotate(tag_name, annotation::int_value, tag);
  annotate(bytes_name, annotation::uint_value, bytes);
}

/// A thread has counters of its own, since the events of a rank's threads come one track at a time.
void PerfettoView::count(Counter counter, const Event& event) {
  if (event.bytes == 0) return;
  put_held_begin();
  const std::uint64_t uuid = uuid_of(tid_) + 1 + counter;
  if (!std::exchange(has_counter_.at(counter), true)) {
    constexpr std::array titles{"bytes sent", "bytes received", "bytes in collectives"};
    const std::size_t track = tid_ - first_tid_;
    const std::string owner = track == 0 ? "" : ", " + escape_invalid_utf8(tracks_.at(track).name);
    put_packet([&] {
      out_.message(packet::track_descriptor, [&] {
        out_.number(descriptor::uuid, uuid);
        out_.number(descriptor::parent_uuid, rank_ + 1);
        out_.text(descriptor::name, titles.at(counter) + owner);
        out_.message(descriptor::counter, [&] {
          out_.number(descriptor::unit, descriptor::unit_bytes);
          out_.number(descriptor::is_incremental, true);
        });
      });
    });
  }
  put_event(event.ns, track_event::counter, [&] {
    out_.number(track_event::track_uuid, uuid);
    out_.number(track_event::counter_value, event.bytes);
  });
}

void PerfettoView::finish(const model::Metadata& metadata, const std::vector<std::string>& notes) {
  const auto annotate = [&](std::string_view name, std::string_view value) {
    out_.message(track_event::annotations, [&] {
      out_.text(annotation::name, escape_invalid_utf8(name));
      out_.text(annotation::string_value, escape_invalid_utf8(value));
    });
  };
  ++sequence_;
  put_packet([&] {
    out_.number(packet::timestamp, 0);
    out_.message(packet::track_event, [&] {
      out_.number(track_event::type, track_event::instant);
      out_.text(track_event::name, "metadata");
      for (const auto& [key, value] : metadata) annotate(key, value);
      for (std::size_t index = 0; index < notes.size(); ++index)
        annotate(fmt::format("note {}", index + 1), notes[index]);
    });
  });
}

}  // namespace sonde::output
