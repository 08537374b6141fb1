#include "session/manager.hpp"

#include "config/grammar.hpp"
#include "model/names.hpp"
#include "session/ceilings.hpp"
#include "session/job.hpp"
#include "session/pending_output.hpp"
#include "session/run.hpp"
#include "session/trace_view.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace sonde::session {
namespace {

namespace feature = model::feature;
using config::Report;
using core::Process;

/// The bytes of disk for the events of a report that can do without them.
constexpr std::uint64_t incidental_events = std::uint64_t{256} << 20U;

/// Those that were seen in rows, or that OpenMP would start.
std::size_t threads_of(const model::Profile& profile) {
  std::size_t most = 1;
  if (omp_get_active_level != nullptr) {
    const char* asked = std::getenv("OMP_NUM_THREADS");
    most = std::max(asked != nullptr ? std::atoi(asked) : support::usable_processors(), 1);
  }
  profile.times.for_each(
      [&](auto /*row*/, const auto& times) { most = std::max(most, times.size()); });
  return most;
}

void write_interim_profiles(support::FileThread& files) {
  support::HostWatch host;
  for (bool has_left = false; !has_left; files.run([&] { has_left = host.has_left(); })) {
    Manager::Time next = std::chrono::steady_clock::now() + support::HostWatch::period;
    serialised([&] {
      if (managers().is_exiting) return;
      for (sonde_manager& manager : managers().alive)
        guarded([&] { next = std::min(next, manager.write_interim(files)); });
    });
    std::this_thread::sleep_until(next);
  }
}

/// Starts the thread for flush.interval, unless it is running. It lasts as long as the program.
void keep_interim_profiles() try {
  static bool has_begun = false;  // under the lock of the managers
  if (std::exchange(has_begun, true)) return;
  if (!support::start_background_work(support::BackgroundWork::interim_profiles,
                                      core::streams::kept_stderr(), write_interim_profiles))
    core::warn(support::shared_descriptors_warning);
} catch (const std::exception& error) {
  core::warn_of("flush.interval has no effect: {}", support::reason_of(error));
}

}  // namespace

sonde_status Manager::answer(sonde_status status, std::string message) {
  message_ = status == SONDE_HELP ? std::move(message) : support::without_controls(message);
  return status;
}

sonde_status Manager::add(std::string_view text) {
  if (Destination::stage() == Stage::no_program) Destination::set_stage(Stage::beside_program);
  config::Configuration extended = configuration_;
  std::vector<Destination> destinations = destinations_;
  try {
    if (config::Configuration::asks_for_help(text)) return answer(SONDE_HELP, config::help_text());
    extended.add(text);
    while (destinations.size() < extended.reports().size()) {
      const Report& report = extended.reports()[destinations.size()];
      const Destination& destination = destinations.emplace_back(report);
      if (!is_of_the_run_) destination.check();
      if ((report.needs() & feature::events) == 0) continue;
      core::Spill::get().prefer(destination.directory());
      core::Spill::get().allow(report.keeps_all_events() ? support::unlimited : incidental_events);
    }
  } catch (const config::ConfigError& error) {
    return answer(SONDE_BAD_CONFIG, error.what());
  } catch (const std::system_error& error) {
    return answer(SONDE_BAD_OUTPUT, error.what());
  }
  for (const Destination& destination : destinations) destination.keep_streams();
  for (const Report& report : extended.reports()) load_writer_of(report);
  recording_.needs = sources_.connect(extended);  // if memory runs out, no report is added
  configuration_ = std::move(extended);
  destinations_ = std::move(destinations);
  if (!destinations_.empty()) Process::follow(recording_.needs);
  if (wants_start_) start();
  const std::string problem = wants_gpu() ? sources_.gpu_problem() : "";
  return problem.empty() ? answer(SONDE_OK, "")
                         : answer(SONDE_NO_GPU, "CUDA cannot be measured: " + problem);
}

sonde_status Manager::set_default(const std::string& recipe, const std::string& option,
                                  const std::string& value) try {
  configuration_.set_default(recipe, option, value);
  return answer(SONDE_OK, "");
} catch (const config::ConfigError& error) {
  return answer(SONDE_BAD_CONFIG, error.what());
}

void Manager::start() {
  if (!std::exchange(has_warned_, true) && !is_of_the_run_) {
    for (const std::string& warning : configuration_.warnings()) core::warn(warning);
  }
  wants_start_ = true;
  if (destinations_.empty()) return;
  if (!std::exchange(is_running_, true)) has_ended_with_job_ = false;
  Process::get().start(recording_);
  sources_.start();
  is_flush_due_ = true;
  interim_times_.resize(destinations_.size(), std::chrono::steady_clock::now());
  for (std::size_t index = 0; index < destinations_.size(); ++index) {
    if (keeps_interim(index)) keep_interim_profiles();
  }
}

model::Profile Manager::measured(core::Moment moment) {
  Process& process = Process::get();
  model::Profile profile = recording_.profile(
      process.paths(), process.metrics(), Job::get().rank(), [&](core::ProfileBuilder& builder) {
        sources_.collect(builder, moment, configuration_.required());
      });
  profile.job_size = Job::get().size();
  profile.metadata.merge(process.metadata());
  profile.metadata.merge(run_metadata());
  profile.metadata.emplace("threads", std::to_string(threads_of(profile)));
  profile.metadata["sonde.clock_ns"] = fmt::format("{:.1f}", core::Clock::cost_ns());
  add_ceilings(profile.metadata);
  return profile;
}

void Manager::report(bool merged_only) {
  if (!merged_only) is_flush_due_ = false;
  std::optional<model::Profile> profile;
  for (std::size_t index = 0; index < destinations_.size(); ++index) {
    const Report& report = configuration_.reports()[index];
    if (!report.has_output() || (report.is_merged() ? has_ended_with_job_ : merged_only)) continue;
    const bool is_shared = report.is_merged() && Job::get().is_under_way();
    const bool has_events = (report.needs() & feature::events) != 0;
    if (has_events || core::memory_budget::is_much_taken()) flush_pending_stdout();
    try {
      if (!profile) {
        core::memory_budget::require_room_for_report(false);
        catch_up(core::Moment::final);
        profile = measured(core::Moment::final);
      }
      if (is_of_the_run_ && !is_worth_reporting(*profile)) return;
      const bool is_last = index + 1 == destinations_.size();
      Delivery delivery{report,
                        destinations_[index],
                        report.view_of(is_last ? std::move(*profile) : model::Profile(*profile)),
                        {}};
      if (has_events) delivery.trace = trace_for(report, recording_, sources_);
      is_shared ? Job::get().queue(std::move(delivery)) : deliver_alone(std::move(delivery));
    } catch (const std::exception& error) {
      warn_of_lost_report(report, error);
      if (is_shared) Job::get().queue({report, destinations_[index], {}, {}, true});
    }
  }
}

void Manager::write_interim(std::size_t index, std::optional<model::Profile>& profile,
                            support::FileThread& files) {
  if (!profile) {
    files.run([] { core::memory_budget::require_room_for_report(true); });
    catch_up(core::Moment::interim);  // here, where the driver has its descriptors
    files.run([&] { profile = measured(core::Moment::interim); });
  }
  profile->metadata[model::names::interim_key] = "true";
  if (is_of_the_run_ && !is_worth_reporting(*profile)) return;
  const Report& report = configuration_.reports()[index];
  const model::Profile view = report.view_of(*profile);
  const bool is_a_share = report.is_merged() && Job::get().is_under_way();
  files.run([&] {
    destinations_[index].write_interim(report.text_of({&view, 1}), view.metadata,
                                       is_a_share ? std::optional(view.rank) : std::nullopt);
  });
}

Manager::Time Manager::write_interim(support::FileThread& files) {
  Time next = Time::max();
  std::optional<model::Profile> profile;
  for (std::size_t index = 0; index < interim_times_.size(); ++index) {
    if (!keeps_interim(index)) continue;
    const std::chrono::nanoseconds interval(configuration_.reports()[index].settings.interval_ns);
    if (interim_times_[index] + interval <= std::chrono::steady_clock::now()) {
      try {
        write_interim(index, profile, files);
      } catch (const std::exception& error) {
        destinations_[index].warn_of_interim(error);
      }
      interim_times_[index] = std::chrono::steady_clock::now();
    }
    next = std::min(next, interim_times_[index] + interval);
  }
  return next;
}

}  // namespace sonde::session
