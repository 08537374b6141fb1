#include "session/gpu.hpp"

#include <set>

#include "session/libraries.hpp"
#include "symbols/modules.hpp"

namespace sonde::session {
namespace {

using core::AbsentGpu;
using core::GpuListener;

std::unique_ptr<GpuListener> open_now() try {
  return std::unique_ptr<GpuListener>(
      load<core::OpenListener<GpuListener>>("cuda", "sonde_open_gpu_listener")());
} catch (const std::runtime_error& error) {
  return std::make_unique<AbsentGpu>(error.what());
}

/// A program that links CUPTI may begin to use it before CUDA starts, and Sonde must come first.
bool is_cupti_loaded() {
  return std::ranges::any_of(symbols::loaded_modules(), [](const symbols::Module& module) {
    return module.name().starts_with("libcupti");
  });
}

/// Remembers what it is told until CUDA starts.
class Waiting final : public GpuListener {
 public:
  struct All {
    std::recursive_mutex mutex;
    std::set<Waiting*> listeners;
    bool has_cuda_started = false;
  };
  static All& all() {
    static auto* const one = new All;
    return *one;
  }

  Waiting() { all().listeners.insert(this); }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() override {
    const std::scoped_lock lock(all().mutex);
    all().listeners.erase(this);
  }

  [[nodiscard]] std::string problem() const override { return ""; }
  void track_busy_time() override { change(tracks_busy_time_, true); }
  void trace() override { change(traces_, true); }
  void listen(bool on) override { change(listens_, on); }
  void hurry() override { change(hurries_, true); }
  core::GpuFindings collect(core::Moment moment) override {
    const std::scoped_lock lock(all().mutex);
    return real_->collect(moment);
  }

  void connect() {
    real_ = open_now();
    pass_on();
  }

 private:
  void change(bool& setting, bool value) {
    const std::scoped_lock lock(all().mutex);
    setting = value;
    pass_on();
  }

  void pass_on() {
    if (tracks_busy_time_) real_->track_busy_time();
    if (traces_) real_->trace();
    if (hurries_) real_->hurry();
    real_->listen(listens_);
  }

  std::unique_ptr<GpuListener> real_ = std::make_unique<AbsentGpu>("the program did not start it");
  bool tracks_busy_time_ = false;
  bool traces_ = false;
  bool hurries_ = false;
  bool listens_ = false;
};

}  // namespace

std::unique_ptr<GpuListener> open_gpu_listener() {
  if (constexpr bool has_cuda = SONDE_WITH_CUDA; !has_cuda) {
    return std::make_unique<AbsentGpu>(
        "this build of Sonde has no CUDA support (build it with '. setup-env.sh cuda')");
  }
  const std::scoped_lock lock(Waiting::all().mutex);
  if (Waiting::all().has_cuda_started || !names_library("CUDA_INJECTION64_PATH", "cuda") ||
      is_cupti_loaded())
    return open_now();
  return std::make_unique<Waiting>();
}

void cuda_starts() {
  const std::scoped_lock lock(Waiting::all().mutex);
  if (Waiting::all().has_cuda_started) return;
  Waiting::all().has_cuda_started = true;
  for (Waiting* listener : Waiting::all().listeners) listener->connect();
}

}  // namespace sonde::session
