// The numbers of the fields and constants in Perfetto's protos that Sonde writes, by message. See
// https://perfetto.dev/docs/reference/trace-packet-proto.
#pragma once

#include <cstdint>

namespace sonde::output::perfetto {

using Number = std::uint32_t;

namespace packet {
constexpr Number clock_snapshot = 6, timestamp = 8, sequence_id = 10, track_event = 11,
                 interned_data = 12, sequence_flags = 13, compressed_packets = 50,
                 timestamp_clock_id = 58, defaults = 59, track_descriptor = 60;
constexpr Number state_cleared = 1, needs_state = 2;
}  // namespace packet

namespace defaults {
constexpr Number track_event = 11, timestamp_clock_id = 58;
}

namespace clock {
constexpr Number clocks = 1;  ///< of a ClockSnapshot
constexpr Number id = 1, timestamp = 2, is_incremental = 3;
constexpr Number boot_time = 6, of_sequence = 64;
}  // namespace clock

namespace descriptor {
constexpr Number uuid = 1, name = 2, process = 3, thread = 4, parent_uuid = 5, counter = 8;
constexpr Number pid = 1, tid = 2, thread_name = 5, process_name = 6;  // of a process or a thread
constexpr Number unit = 3, is_incremental = 5, unit_bytes = 3;         // of a counter
}  // namespace descriptor

namespace track_event {
constexpr Number category_iids = 3, annotations = 4, type = 9, name_iid = 10, track_uuid = 11,
                 name = 23, counter_value = 30, double_counter_value = 44, flow_ids = 47,
                 terminating_flow_ids = 48;
constexpr Number slice_begin = 1, slice_end = 2, instant = 3, counter = 4;
}  // namespace track_event

namespace annotation {
constexpr Number name_iid = 1, uint_value = 3, int_value = 4, string_value = 6, name = 10,
                 string_value_iid = 17;
}

namespace interned {
constexpr Number categories = 1, event_names = 2, annotation_names = 3, annotation_strings = 29;
constexpr Number iid = 1, text = 2;  // of each of those
}  // namespace interned

}  // namespace sonde::output::perfetto
