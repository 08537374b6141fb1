#include "session/delivery.hpp"

#include "analysis/advice/advice.hpp"

#include "job/merge.hpp"
#include "job/relay.hpp"
#include "job/tree.hpp"
#include "output/cali_trace.hpp"
#include "output/html.hpp"
#include "output/notes.hpp"
#include "output/traces.hpp"
#include "output/waits.hpp"
#include "session/calibration.hpp"
#include "session/graph.hpp"
#include "session/sources.hpp"
#include "support/errors.hpp"

namespace sonde::session {
namespace {

using model::Ranks;
using model::Summary;

output::OpenOtf2Trace* open_otf2_trace = nullptr;

/// One rank's part in making one report. The members are the arguments of deliver().
struct Round {
  Ranks& ranks;
  int root;
  Delivery* own;
  const job::Offset& early;

  [[nodiscard]] bool writes() const { return own != nullptr && ranks.rank() == root; }
  [[nodiscard]] bool has_share() const { return own != nullptr && !own->is_lost; }

  /// A rank that cannot make its summary still takes part, and the report counts it as missing.
  std::optional<Summary> merged_summary(auto make) {
    std::optional<Summary> summary;
    try {
      if (has_share()) summary = make();
    } catch (const std::exception& error) {
      if (ranks.size() == 1) throw;
      core::warn_of("rank {} has no share in a report: {}", ranks.world_rank(),
                    support::reason_of(error));
    }
    return job::merge_summaries(ranks, root, std::move(summary));
  }

  std::vector<model::Profile> gathered_profiles() {
    auto share = has_share() ? std::optional(std::move(own->profile)) : std::nullopt;
    return job::gather_profiles(ranks, root, std::move(share));
  }

  /// The other ranks wait to be asked for their traces, so the root asks even if `step` fails.
  auto before_traces(auto step) try { return step(); } catch (const std::exception&) {
    job::receive_traces(ranks, {}, nullptr);
    throw;
  }

  /// The same on all ranks, from the start of the earliest trace.
  core::ToNanoseconds job_clock() {
    const job::Offset late = job::measure_offset(ranks, core::Clock::system_ns);
    const auto to_ns = [this, late, scale = core::Clock::scale()](core::Ticks ticks) {
      return job::on_first_clock(scale(ticks), early, late);
    };
    std::int64_t begin = std::numeric_limits<std::int64_t>::max();
    if (own != nullptr && !own->trace.spans.empty()) begin = to_ns(own->trace.spans.front().begin);
    const std::int64_t zero =
        job::agree(ranks, begin, [](auto& first, auto other) { first = std::min(first, other); });
    return [=](core::Ticks ticks) { return to_ns(ticks) - zero; };
  }

  /// Empty if this rank has no trace.
  job::Player player(const core::ToNanoseconds& to_ns) {
    if (own == nullptr) return {};
    if (own->is_lost || !own->report.keeps_all_events())
      return [](model::TraceSink& /*sink*/) { return std::uint64_t{0}; };
    return [&, this](model::TraceSink& sink) { return own->trace.play(sink, to_ns); };
  }

  /// Null if they could not be had. The root has the merged findings, if there are any.
  std::shared_ptr<const model::Waits> waits(const core::ToNanoseconds& to_ns,
                                            const std::optional<Summary>& findings) try {
    std::vector<model::Remedy> remedies;
    if (writes() && findings)
      remedies = analysis::remedies_of(*findings, own->report.settings.options.advice.least_share);
    const bool declines = has_share() && declines_graph(*own, ranks.size(), !remedies.empty());
    if (job::agree(ranks, declines, [](bool& any, bool other) { any |= other; })) return nullptr;
    return std::make_shared<model::Waits>(
        analyse_waits(ranks, has_share() ? own : nullptr, to_ns, std::move(remedies)));
  } catch (const std::exception& error) {
    if (writes()) core::warn_of("waits were not analysed: {}", support::reason_of(error));
    return nullptr;
  }

  void deliver_text(bool has_graph) {
    const auto writer = [&] {
      return std::get<const output::TextWriter*>(own->report.recipe->writer);
    };
    auto summary = merged_summary([&] {
      measure_missing_ceilings(*own);
      return writer()->tabulate(own->profile, own->report.settings.options);
    });
    const auto found = has_graph ? waits(job_clock(), summary) : nullptr;
    if (!writes() || !summary) return;
    summary->waits = found;
    own->destination.write(writer()->print(*summary, own->report.settings.options),
                           summary->metadata);
  }

  void deliver_file() {
    const auto all = gathered_profiles();
    if (writes() && !all.empty()) own->destination.write(own->report.text_of(all), all[0].metadata);
  }

  /// Ranks that keep no events send a trace without any.
  void deliver_page() {
    const core::ToNanoseconds to_ns = job_clock();
    const auto found = waits(to_ns, merged_summary([&] {
                               const bool has_gpu_work = !own->profile.column("launches").empty();
                               return has_gpu_work ? output::advice.tabulate(
                                                         own->profile, own->report.settings.options)
                                                   : Summary(own->profile);
                             }));
    const job::Player play = player(to_ns);
    const auto all = before_traces([&] { return gathered_profiles(); });
    if (!writes()) return job::send_trace(ranks, root, play);
    analysis::TimelineSink sink;
    job::receive_traces(ranks, play, &sink);
    if (all.empty()) return;
    const output::Run run{"", all, found};
    own->destination.write(output::html_page({&run, 1}, output::timeline_with(found.get(), sink),
                                             own->report.settings.options),
                           all.front().metadata);
  }

  void deliver_trace() {
    const core::ToNanoseconds to_ns = job_clock();
    const job::Player play = player(to_ns);
    const auto summarise = [&] { return Summary(own->profile); };
    const auto summary = before_traces([&] { return merged_summary(summarise); });
    if (!writes()) return job::send_trace(ranks, root, play);
    if (!summary) return void(job::receive_traces(ranks, play, nullptr));
    bool has_received = false;
    try {
      write_trace(*summary, [&](const std::unique_ptr<model::TraceSink>& sink) {
        has_received = true;
        std::vector<std::string> notes = output::notes(*summary);
        if (const std::uint64_t lost = job::receive_traces(ranks, play, sink.get()); lost > 0)
          notes.push_back(fmt::format("Events lost, for want of room: {}.", lost));
        sink->finish(summary->metadata, notes);
        for (const std::string& note : notes) core::warn("event-trace: " + note);
      });
    } catch (const std::exception& error) {
      core::warn_of("there is no trace: {}", support::reason_of(error));
      if (!has_received) job::receive_traces(ranks, play, nullptr);
    }
  }

  /// Opens the sink of the report's format, for `fill`.
  void write_trace(const Summary& summary, auto fill) {
    const Destination& to = own->destination;
    const auto& format = own->report.settings.format;
    const auto open = format == "perfetto" ? output::perfetto_trace
                      : format == "cali"   ? output::cali_trace
                                           : output::chrome_trace;
    const auto as_file = [&](const auto& write) { fill(open(write, to.is_compressed())); };
    if (format != "otf2") return to.stream(as_file, summary.metadata);
    if (open_otf2_trace == nullptr) throw std::runtime_error("libsonde-otf2 was not loaded");
    const auto as_otf2 = [&](const std::string& directory, const std::string& name) {
      fill(std::unique_ptr<model::TraceSink>(
          open_otf2_trace(directory, name, summary.job_size, Destination::headroom())));
    };
    to.write_archive(as_otf2, summary.metadata);
  }
};

}  // namespace

void load_writer_of(const config::Report& report) try {
  if (report.settings.format == "otf2" && open_otf2_trace == nullptr)
    open_otf2_trace = load<output::OpenOtf2Trace>("otf2", "sonde_open_otf2_trace");
} catch (const std::runtime_error& error) {
  core::warn(error.what());
}

void deliver(Ranks& ranks, int root, Shape shape, Delivery* own, const job::Offset& early) {
  Round round{ranks, root, own, early};
  if (shape <= Shape::text_with_graph) round.deliver_text(shape == Shape::text_with_graph);
  if (shape == Shape::file) round.deliver_file();
  if (shape == Shape::page) round.deliver_page();
  if (shape == Shape::trace) round.deliver_trace();
}

void deliver_alone(Delivery delivery) noexcept try {
  model::Alone alone;
  deliver(alone, 0, delivery.shape(), &delivery, {});
} catch (const std::exception& error) {
  warn_of_lost_report(delivery.report, error);
}

void warn_of_lost_report(const config::Report& report, const std::exception& error) noexcept {
  core::warn_of("{}: the report is lost: {}", report.recipe->name, support::reason_of(error));
}

}  // namespace sonde::session
