#include "session/delivery.hpp"

#include <fmt/core.h>

#include "core/guest.hpp"
#include "job/merge.hpp"
#include "job/relay.hpp"
#include "job/tree.hpp"
#include "output/html.hpp"
#include "output/notes.hpp"
#include "output/traces.hpp"
#include "session/libraries.hpp"
#include "support/errors.hpp"

namespace sonde::session {
namespace {

using model::Ranks;
using model::Summary;

class Alone final : public Ranks {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 1; }
  void send(int /*to*/, std::string_view /*bytes*/) override {
    throw std::logic_error("no other rank");
  }
  std::string receive(int /*from*/) override { throw std::logic_error("no other rank"); }
};

/// A rank that cannot make its summary still takes part, and the report counts it as missing.
template <class Make>
std::optional<Summary> merged_summary(Ranks& ranks, int root, const Delivery* own, Make make) {
  std::optional<Summary> summary;
  try {
    if (own != nullptr && !own->is_lost) summary = make(*own);
  } catch (const std::exception& error) {
    if (ranks.size() == 1) throw;
    core::warn_of("rank {} has no share in a report: {}", ranks.world_rank(),
                  support::reason_of(error));
  }
  return job::merge_summaries(ranks, root, std::move(summary));
}

const output::TextWriter& writer_of(const Delivery& delivery) {
  return *std::get<const output::TextWriter*>(delivery.report.recipe->writer);
}

void deliver_text(Ranks& ranks, int root, const Delivery* own) {
  const auto summary = merged_summary(ranks, root, own, [](const Delivery& share) {
    return writer_of(share).tabulate(share.profile, share.report.settings.options);
  });
  if (own == nullptr || ranks.rank() != root || !summary) return;
  own->destination.write(writer_of(*own).print(*summary, own->report.settings.options),
                         summary->metadata);
}

std::vector<model::Profile> gathered_profiles(Ranks& ranks, int root, Delivery* own) {
  return job::gather_profiles(
      ranks, root,
      own != nullptr && !own->is_lost ? std::optional(std::move(own->profile)) : std::nullopt);
}

void deliver_file(Ranks& ranks, int root, Delivery* own) {
  const auto all = gathered_profiles(ranks, root, own);
  if (own == nullptr || ranks.rank() != root || all.empty()) return;
  own->destination.write(own->report.text_of(all), all.front().metadata);
}

/// Empty if this rank has no trace.
job::Player player_on_one_clock(Ranks& ranks, const Delivery* own, const job::Offset& early) {
  const job::Offset late = job::measure_offset(ranks, core::Clock::system_ns);
  const auto to_ns = [=, scale = core::Clock::scale()](core::Ticks ticks) {
    return job::on_first_clock(scale(ticks), early, late);
  };
  const bool has_begun = own != nullptr && !own->trace.spans.empty();
  const std::int64_t zero = job::agree(
      ranks,
      has_begun ? to_ns(own->trace.spans.front().begin) : std::numeric_limits<std::int64_t>::max(),
      [](std::int64_t& first, std::int64_t other) { first = std::min(first, other); });
  if (own == nullptr) return {};
  if (own->is_lost) return [](model::TraceSink& /*sink*/) { return std::uint64_t{0}; };
  return [=](model::TraceSink& sink) {
    return own->trace.play(sink, [&](core::Ticks ticks) { return to_ns(ticks) - zero; });
  };
}

output::OpenOtf2Trace* open_otf2_trace = nullptr;

void write_trace(Ranks& ranks, const Delivery& own, const Summary& summary,
                 const job::Player& play) {
  bool has_received = false;
  const auto fill = [&](const std::unique_ptr<model::TraceSink>& sink) {
    has_received = true;
    std::vector<std::string> notes = output::notes(summary);
    if (const std::uint64_t lost = job::receive_traces(ranks, play, sink.get()); lost > 0) {
      notes.push_back(fmt::format("Events lost, for want of room: {}.", lost));
    }
    sink->finish(summary.metadata, notes);
    for (const std::string& note : notes) core::warn("event-trace: " + note);
  };
  try {
    if (own.report.settings.format == "otf2") {
      if (open_otf2_trace == nullptr) throw std::runtime_error("libsonde-otf2 was not loaded");
      own.destination.write_archive(
          [&](const std::string& directory, const std::string& name) {
            fill(std::unique_ptr<model::TraceSink>(
                open_otf2_trace(directory, name, summary.job_size, Destination::headroom())));
          },
          summary.metadata);
    } else {
      own.destination.stream(
          [&](const auto& write) {
            fill(output::chrome_trace(write, own.destination.is_compressed()));
          },
          summary.metadata);
    }
  } catch (const std::exception& error) {
    core::warn_of("there is no trace: {}", support::reason_of(error));
    if (!has_received) job::receive_traces(ranks, play, nullptr);
  }
}

/// The other ranks wait to be asked for their traces, so the root asks even if `step` fails.
template <class Step>
auto before_traces(Ranks& ranks, Step step) {
  try {
    return step();
  } catch (const std::exception&) {
    job::receive_traces(ranks, {}, nullptr);
    throw;
  }
}

void deliver_trace(Ranks& ranks, int root, const Delivery* own, const job::Offset& early) {
  const job::Player play = player_on_one_clock(ranks, own, early);
  const auto summary = before_traces(ranks, [&] {
    return merged_summary(ranks, root, own,
                          [](const Delivery& share) { return Summary(share.profile); });
  });
  if (own == nullptr || ranks.rank() != root) return job::send_trace(ranks, root, play);
  if (!summary) return void(job::receive_traces(ranks, play, nullptr));
  write_trace(ranks, *own, *summary, play);
}

/// Ranks that keep no events send a trace without any.
void deliver_page(Ranks& ranks, int root, Delivery* own, const job::Offset& early) {
  const job::Player play = player_on_one_clock(ranks, own, early);
  const auto all = before_traces(ranks, [&] { return gathered_profiles(ranks, root, own); });
  if (own == nullptr || ranks.rank() != root) return job::send_trace(ranks, root, play);
  analysis::TimelineSink sink;
  job::receive_traces(ranks, play, &sink);
  if (all.empty()) return;
  const output::Run run{"", all};
  own->destination.write(output::html_page({&run, 1}, sink.take(), own->report.settings.options),
                         all.front().metadata);
}

}  // namespace

void load_writer_of(const config::Report& report) try {
  if (report.settings.format == "otf2" && open_otf2_trace == nullptr)
    open_otf2_trace = load<output::OpenOtf2Trace>("otf2", "sonde_open_otf2_trace");
} catch (const std::runtime_error& error) {
  core::warn(error.what());
}

Shape Delivery::shape() const {
  if (report.recipe->has(config::timeline)) return Shape::trace;
  if (report.recipe->has(config::web_page)) return Shape::page;
  return std::holds_alternative<const output::TextWriter*>(report.recipe->writer) ? Shape::text
                                                                                  : Shape::file;
}

void deliver(Ranks& ranks, int root, Shape shape, Delivery* own, const job::Offset& early) {
  if (shape == Shape::text) deliver_text(ranks, root, own);
  if (shape == Shape::file) deliver_file(ranks, root, own);
  if (shape == Shape::page) deliver_page(ranks, root, own, early);
  if (shape == Shape::trace) deliver_trace(ranks, root, own, early);
}

void deliver_alone(Delivery delivery) noexcept {
  try {
    Alone alone;
    deliver(alone, 0, delivery.shape(), &delivery, {});
  } catch (const std::exception& error) {
    warn_of_lost_report(delivery.report, error);
  }
}

void warn_of_lost_report(const config::Report& report, const std::exception& error) noexcept {
  core::warn_of("{}: the report is lost: {}", report.recipe->name, support::reason_of(error));
}

}  // namespace sonde::session
