// Reading a part's events a window of time at a time, so that memory stays bounded on long runs.
#pragma once

#include "model/events.hpp"
#include "waits/mail.hpp"
#include "waits/track_builder.hpp"

namespace sonde::waits {

/// All parts cut at the same times. An edge whose ends fall in two windows is lost.
class Windows {
 public:
  /// A window has about `most_events` of this part.
  Windows(Mail& mail, model::Events& events, Paths& paths, std::size_t most_events);

  /// Fills `graph` with the next window. False after the last.
  bool next();
  /// Otherwise the windows end where the first event was lost.
  [[nodiscard]] bool is_whole() const {
    return whole_until_ns_ == std::numeric_limits<std::int64_t>::max();
  }

  Graph graph;
  std::int64_t trace_end_ns = 0;

 private:
  struct Reader {
    std::size_t rank;
    std::vector<model::Event> ahead{};
    std::size_t counted = 0;  ///< of those, towards the window
    bool has_ended = false;
  };

  /// Returns the time up to which all events are at hand.
  std::int64_t read_ahead();
  void choose_leads();

  Mail& mail_;
  model::Events& events_;
  std::size_t most_events_;
  std::int64_t whole_until_ns_ = std::numeric_limits<std::int64_t>::max();
  std::deque<RankContext> ranks_;
  std::vector<Reader> readers_;  ///< by track
  std::deque<TrackBuilder> builders_;
  bool is_first_ = true;
  bool is_last_ = false;
};

}  // namespace sonde::waits
