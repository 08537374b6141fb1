#include "miniapps/transfer/sweep.hpp"

#include <fmt/core.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/transfer/experiment.hpp"

namespace transfer {
namespace {

struct Route {
  Memory host;
  bool is_to_device;
  std::vector<Sample> samples{};

  [[nodiscard]] std::string key() const {
    return fmt::format("{}_{}", name_of(host), is_to_device ? "to_device" : "to_host");
  }
};

/// Each copy is timed by itself, from the call to the arrival. Small ones go to places of their
/// own, so that no check comes between them.
miniapp::Timing time_copies(Experiment& experiment, const std::string& key, const Array& from,
                            const Array& room) {
  const std::size_t stride = (from.size + 255) / 256 * 256;
  const std::size_t places = std::clamp<std::size_t>(room.size / stride, 1, 51);
  const std::size_t wanted =
      experiment.options.common.repeat.value_or(std::max<std::size_t>(places, 3));
  std::vector<double> seconds;
  while (seconds.size() <= wanted) {
    const std::size_t now = std::min(places, wanted + 1 - seconds.size());
    experiment.fill_with_poison(room.part(0, std::min(room.size, now * stride)));
    for (std::size_t place = 0; place < now; ++place) {
      const Array to = room.part(place * stride, from.size);
      SONDE_SCOPE(seconds.empty() ? "warm_up" : key.c_str());
      const Clock::time_point start = Clock::now();
      experiment.backend.copy(to, from, Call::asynchronous, 0);
      experiment.backend.wait();
      seconds.push_back(seconds_since(start));
    }
    for (std::size_t place = 0; place < now; ++place)
      experiment.check(room.part(place * stride, from.size));
  }
  return miniapp::summarise(std::span(seconds).subspan(1));  // the first is the warm-up
}

void sweep(Experiment& experiment, Route& route) {
  const std::size_t largest = experiment.options.floats;
  const Array source =
      experiment.make_source(route.is_to_device ? route.host : Memory::device, largest);
  const Array room = experiment.allocate(route.is_to_device ? Memory::device : route.host, largest);
  const miniapp::Progress progress(route.key());
  miniapp::world::barrier();
  for (std::size_t size = 1;; size = std::min(2 * size, largest)) {
    const Array from = source.part(0, size);
    const miniapp::Timing timing = time_copies(experiment, route.key(), from, room);
    const auto bytes = static_cast<double>(from.bytes());
    route.samples.push_back({bytes, timing.median});
    experiment.result.figures[fmt::format("{}.seconds.{}", route.key(), from.bytes())] =
        timing.median;
    if (route.host == Memory::pinned && route.is_to_device) experiment.set_headline(timing, bytes);
    if (size == largest) return;
  }
}

}  // namespace

Curve read_curve(std::span<const Sample> samples) {
  const double peak = std::ranges::max(samples, {}, &Sample::rate).rate();
  const auto above = std::ranges::find_if(samples, [&](Sample s) { return s.rate() >= peak / 2; });
  double half = above->bytes;
  if (above != samples.begin()) {  // solves bytes = peak / 2 * seconds(bytes)
    const Sample below = above[-1];
    const double short_by = peak / 2 * below.seconds - below.bytes;
    const double over_by = above->bytes - peak / 2 * above->seconds;
    half = below.bytes + (above->bytes - below.bytes) * short_by / (short_by + over_by);
  }
  return {std::ranges::min(samples, {}, &Sample::seconds).seconds, peak, half};
}

void measure_sweep(Experiment& experiment) {
  std::array routes{Route{Memory::pageable, true}, Route{Memory::pinned, true},
                    Route{Memory::pageable, false}, Route{Memory::pinned, false}};
  for (Route& route : routes) sweep(experiment, route);

  fmt::print("\n{:14}", "");
  for (const Route& route : routes) fmt::print("{:>21}", route.key());
  fmt::print("\n{:>14}", "bytes");
  for (std::size_t n = 0; n < routes.size(); ++n) fmt::print("{:>13}{:>8}", "us", "GB/s");
  for (std::size_t row = 0; row < routes.front().samples.size(); ++row) {
    fmt::print("\n{:>14}",
               miniapp::with_commas(static_cast<std::uint64_t>(routes.front().samples[row].bytes)));
    for (const Route& route : routes) {
      fmt::print("{:>13.2f}{:>8.2f}", 1e6 * route.samples[row].seconds,
                 route.samples[row].rate() / 1e9);
    }
  }
  fmt::print("\n\n");
  for (const Route& route : routes) {
    const Curve curve = read_curve(route.samples);
    experiment.result.figures.insert(
        {{route.key() + ".latency_seconds", curve.latency},
         {route.key() + ".peak_rate", curve.peak},
         {route.key() + ".half_bandwidth_bytes", curve.half_bandwidth_bytes}});
    fmt::print("{:<19} latency {:.2f} us, peak {:.1f} GB/s, half of that at {}\n",
               route.key() + ":", 1e6 * curve.latency, curve.peak / 1e9,
               in_units(curve.half_bandwidth_bytes));
  }
}

}  // namespace transfer
