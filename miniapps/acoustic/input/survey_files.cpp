#include "miniapps/acoustic/input/survey_files.hpp"

#include <fmt/format.h>

#include "miniapps/acoustic/input/table.hpp"
#include "miniapps/acoustic/survey.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic {
namespace {

using miniapp::BadInput;

Table read_and_note(const std::string& path, const std::vector<Wanted>& wanted, Notes& notes) {
  Table table = read_table(path, wanted);
  if (!table.unused.empty()) {
    notes.push_back(
        fmt::format("these columns of '{}' are not used: {}", path, fmt::join(table.unused, ", ")));
  }
  return table;
}

Wanted coordinate(const std::string& axis, const std::string& alias) {
  Wanted wanted{{axis, alias}, &in_metres};
  for (const char* of : {"s", "g", "r", "src", "rec", "source", "receiver", "group"})
    wanted.names.insert(wanted.names.end(), {of + axis, axis + of});
  return wanted;
}

}  // namespace

std::vector<Point> read_places(const std::string& path, const Problem& problem, Notes& notes) {
  std::vector wanted{coordinate("x", "easting"), coordinate("y", "northing"),
                     coordinate("z", "depth")};
  wanted[1].is_optional = wanted[1].needs_title = problem.is_flat;
  const Table table = read_and_note(path, wanted, notes);
  const std::vector<double>& ys = table.columns[1];
  std::vector<Point> places;
  for (std::size_t row = 0; row < table.lines.size(); ++row) {
    Point& place = places.emplace_back();
    for (const int axis : problem.axes()) place[axis] = table.columns[axis][row];
    if (problem.is_flat && !ys.empty() && ys[row] != ys.front())
      table.refuse(table.lines[row], "y changes, but the grid is 2-D, with the axes x and z");
    if (const std::string why = why_outside(problem, place); !why.empty())
      table.refuse(table.lines[row], why);
  }
  return places;
}

Wavelet read_wavelet(const std::string& path, std::optional<double> dt, Notes& notes) {
  const Table table = read_and_note(
      path,
      {{{"time", "t"}, &in_milliseconds, true},
       {{"amplitude", "amp", "a", "value", "wavelet", "w", "signal", "strength", "pressure"}}},
      notes);
  const std::vector<double>& times = table.columns[0];
  const std::vector<double>& amplitudes = table.columns[1];
  if (times.empty() && !dt) {
    throw BadInput(fmt::format(
        "'{}' has no column of times; add one, or give --dt if it has a value for each step",
        path));
  }
  if (amplitudes.size() < 2 || std::ranges::count(amplitudes, 0.0) == std::ssize(amplitudes))
    throw BadInput(fmt::format("'{}' needs at least two amplitudes, and not only zeros", path));
  const double delay = times.empty() ? 0 : std::max(-times.front(), 0.0);
  if (delay > 0) {
    notes.push_back(fmt::format("'{}' starts before time 0, so the wavelet is delayed by {:g} ms",
                                path, delay));
  }
  Wavelet wavelet;
  for (std::size_t row = 0; row < amplitudes.size(); ++row) {
    const double time =
        times.empty() ? static_cast<double>(row) * dt.value_or(0) : times[row] + delay;
    if (row > 0 && time <= wavelet.points.back()[0])
      table.refuse(table.lines[row], "the times must rise");
    wavelet.points.push_back({time, amplitudes[row]});
  }
  return wavelet;
}

void require_resolved(const std::string& path, const Problem& problem) {
  const auto& points = problem.survey.wavelet.points;
  const double length = points.back()[0] - points.front()[0];
  const double interval = length / static_cast<double>(points.size() - 1);
  if (interval > problem.dt / 2 || problem.survey.wavelet.highest_frequency() < 500 / problem.dt)
    return;
  throw BadInput(
      fmt::format("the wavelet in '{}' lasts {:g} ms, and changes too fast for steps of {:.4g} ms; "
                  "if its times "
                  "are in seconds, give their column the title 'time (s)'",
                  path, length, problem.dt));
}

}  // namespace acoustic
