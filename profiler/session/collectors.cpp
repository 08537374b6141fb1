#include "session/collectors.hpp"

#include <utility>

#include "core/streams.hpp"
#include "session/libraries.hpp"
#include "symbols/modules.hpp"

namespace sonde::session {
namespace {

using core::Collector;
using model::SourceStatus;

std::unique_ptr<Collector> open_now(const model::Source& source) try {
  return std::unique_ptr<Collector>(load<core::OpenCollector>(
      source.library, "sonde_open_collector")(core::streams::kept_stderr()));
} catch (const std::runtime_error& error) {
  return std::make_unique<core::Unavailable>(source.name,
                                             SourceStatus{SourceStatus::failed, error.what()});
}

/// A program that links CUPTI may begin to use it before CUDA starts, and Sonde must come first.
bool is_cupti_loaded() {
  return std::ranges::any_of(symbols::loaded_modules(), [](const symbols::Module& module) {
    return module.name().starts_with("libcupti");
  });
}

/// Remembers its request until the GPU's driver starts.
class Deferred final : public Collector {
 public:
  struct All {
    std::recursive_mutex mutex;  ///< guards all of them, between managers and the driver's thread
    std::set<Deferred*> waiting;
    bool has_driver_started = false;
  };
  static All& all() {
    static auto* const one = new All;
    return *one;
  }

  explicit Deferred(const model::Source& source) : source_(source) { all().waiting.insert(this); }
  Deferred(const Deferred&) = delete;
  Deferred& operator=(const Deferred&) = delete;
  ~Deferred() override {
    const std::scoped_lock lock(all().mutex);
    all().waiting.erase(this);
  }

  void start(const core::Request& request) override {
    const std::scoped_lock lock(all().mutex);
    real_->start(request_.emplace(request));
  }
  void stop() override {
    const std::scoped_lock lock(all().mutex);
    request_.reset();
    real_->stop();
  }
  void catch_up(core::Moment moment) override {
    const std::scoped_lock lock(all().mutex);
    real_->catch_up(moment);
  }
  void collect(core::ProfileBuilder& builder, core::Moment moment) override {
    const std::scoped_lock lock(all().mutex);
    real_->collect(builder, moment);
  }

  void connect() {
    real_ = open_now(source_);
    if (request_) real_->start(*request_);
  }

 private:
  const model::Source& source_;
  std::optional<core::Request> request_;  ///< while it is started
  std::unique_ptr<Collector> real_ = std::make_unique<core::Unavailable>(
      source_.name, SourceStatus{SourceStatus::absent, "the program did not start it"});
};

}  // namespace

std::unique_ptr<Collector> open_collector(const model::Source& source) {
  if (const char* reason = why_unbuilt(source.name))
    return std::make_unique<core::Unavailable>(source.name,
                                               SourceStatus{SourceStatus::failed, reason});
  if (source.name != model::gpu_source) return open_now(source);
  const std::scoped_lock lock(Deferred::all().mutex);
  if (Deferred::all().has_driver_started ||
      !names_library(std::string(source.variable).c_str(), source.library) || is_cupti_loaded())
    return open_now(source);
  return std::make_unique<Deferred>(source);
}

void gpu_driver_starts() {
  const std::scoped_lock lock(Deferred::all().mutex);
  if (std::exchange(Deferred::all().has_driver_started, true)) return;
  for (Deferred* collector : Deferred::all().waiting) collector->connect();
}

}  // namespace sonde::session
