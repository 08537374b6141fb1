#include "session/delivery.hpp"

#include <fmt/core.h>

#include "core/guest.hpp"
#include "job/merge.hpp"
#include "job/relay.hpp"
#include "job/tree.hpp"
#include "output/chrome_trace.hpp"
#include "output/html.hpp"
#include "output/notes.hpp"
#include "output/otf2_trace.hpp"
#include "session/libraries.hpp"

namespace sonde::session {
namespace {

using model::Ranks;
using model::Sheet;

class Alone final : public Ranks {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 1; }
  void send(int /*to*/, std::string_view /*bytes*/) override {
    throw std::logic_error("no other rank");
  }
  std::string receive(int /*from*/) override { throw std::logic_error("no other rank"); }
};

void deliver_text(Ranks& ranks, int root, const Delivery* own) {
  if (own == nullptr) return void(job::merge_sheets(ranks, root, std::nullopt));
  const auto& writer = *std::get<const output::TextWriter*>(own->report.recipe->writer);
  const output::Layout& layout = own->report.settings.layout;
  const auto sheet = job::merge_sheets(ranks, root, writer.tabulate(own->profile, layout));
  if (ranks.rank() == root) own->destination.write(writer.print(*sheet, layout), sheet->metadata);
}

void deliver_file(Ranks& ranks, int root, Delivery* own) {
  const auto all = job::gather_profiles(
      ranks, root, own != nullptr ? std::optional(std::move(own->profile)) : std::nullopt);
  if (own == nullptr || ranks.rank() != root) return;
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
  return [=](model::TraceSink& sink) {
    return own->trace.play(sink, [&](core::Ticks ticks) { return to_ns(ticks) - zero; });
  };
}

void write_trace(Ranks& ranks, const Delivery& own, const Sheet& sheet, const job::Player& play) {
  bool has_received = false;
  const auto fill = [&](const std::unique_ptr<model::TraceSink>& sink) {
    has_received = true;
    std::vector<std::string> notes = output::notes(sheet);
    if (const std::uint64_t lost = job::receive_traces(ranks, play, sink.get()); lost > 0) {
      notes.push_back(fmt::format("Events lost, for want of room: {}.", lost));
    }
    sink->finish(sheet.metadata, notes);
    for (const std::string& note : notes) core::warn("event-trace: " + note);
  };
  try {
    if (own.report.settings.format == "otf2") {
      const auto open = load<output::OpenOtf2Trace>("otf2", "sonde_open_otf2_trace");
      own.destination.write_archive(
          [&](const std::string& directory, const std::string& name) {
            fill(std::unique_ptr<model::TraceSink>(open(directory, name, sheet.job_size)));
          },
          sheet.metadata);
    } else {
      own.destination.stream(
          [&](const auto& write) {
            fill(output::chrome_trace(write, own.destination.is_compressed()));
          },
          sheet.metadata);
    }
  } catch (const std::exception& error) {
    core::warn(fmt::format("there is no trace: {}", error.what()));
    if (!has_received) job::receive_traces(ranks, play, nullptr);
  }
}

void deliver_trace(Ranks& ranks, int root, const Delivery* own, const job::Offset& early) {
  const job::Player play = player_on_one_clock(ranks, own, early);
  const auto sheet = job::merge_sheets(
      ranks, root, own != nullptr ? std::optional(Sheet(own->profile)) : std::nullopt);
  if (own == nullptr || ranks.rank() != root) return job::send_trace(ranks, root, play);
  write_trace(ranks, *own, *sheet, play);
}

/// Ranks that keep no events send a trace without any.
void deliver_page(Ranks& ranks, int root, Delivery* own, const job::Offset& early) {
  const job::Player play = player_on_one_clock(ranks, own, early);
  auto all = job::gather_profiles(
      ranks, root, own != nullptr ? std::optional(std::move(own->profile)) : std::nullopt);
  if (own == nullptr || ranks.rank() != root) return job::send_trace(ranks, root, play);
  analysis::TimelineSink sink;
  job::receive_traces(ranks, play, &sink);
  const output::Run run{"", all};
  own->destination.write(output::html_page({&run, 1}, sink.take(), own->report.settings.layout),
                         all.front().metadata);
}

}  // namespace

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

void deliver_alone(Delivery delivery) {
  Alone alone;
  deliver(alone, 0, delivery.shape(), &delivery, {});
}

}  // namespace sonde::session
