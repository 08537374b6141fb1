// A velocity model as SEG-Y, in which each trace is a column of the grid.
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "miniapps/acoustic/input/model_file.hpp"
#include "miniapps/acoustic/input/units.hpp"
#include "miniapps/acoustic/segy/file.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic {
namespace {

using miniapp::BadInput;
using Place = std::array<double, 2>;

/// Some versions of segyio give fields of two bytes without their sign.
int field_of(const segy::TraceHeader& header, int field, bool is_short = false) {
  std::int32_t value = 0;
  segy_get_field(header.data(), field, &value);
  return is_short ? static_cast<std::int16_t>(value) : value;
}

class Traces {
 public:
  explicit Traces(const std::string& path) : path_(path), file_(segy::open(path.c_str(), "rb")) {
    if (!file_)
      throw miniapp::MissingResource(
          fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
    check(segy_binheader(file_.get(), header_.data()), "it is too short for SEG-Y");
    format_ = segy_format(header_.data());
    if (format_ != SEGY_IBM_FLOAT_4_BYTE && format_ != SEGY_IEEE_FLOAT_4_BYTE &&
        format_ != SEGY_SIGNED_INTEGER_4_BYTE && format_ != SEGY_SIGNED_SHORT_2_BYTE) {
      refuse(
          fmt::format("its format code is {}; Sonde reads big-endian SEG-Y with the codes 1, 2, 3 "
                      "and 5",
                      format_));
    }
    segy_set_format(file_.get(), format_);
    samples = binary(SEGY_BIN_SAMPLES);
    first_ = segy_trace0(header_.data());
    if (samples == 0 || first_ < SEGY_TEXT_HEADER_SIZE)
      refuse("its binary header gives no size of a trace");
    bytes_ = segy_trsize(format_, samples);
    check(segy_traces(file_.get(), &count, first_, bytes_),
          "it is truncated, or its traces differ in length");
    if (count == 0) refuse("it has no traces");
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw BadInput(fmt::format("cannot read '{}': {}", path_, why));
  }

  /// A field of two bytes.
  [[nodiscard]] int binary(int field) const {
    std::int32_t value = 0;
    segy_get_bfield(header_.data(), field, &value);
    return static_cast<std::uint16_t>(value);
  }

  [[nodiscard]] segy::TraceHeader header(int trace) const {
    segy::TraceHeader header{};
    check(segy_traceheader(file_.get(), trace, header.data(), first_, bytes_), "it is truncated");
    return header;
  }

  [[nodiscard]] std::vector<double> values(int trace) const {
    if (format_ == SEGY_SIGNED_SHORT_2_BYTE) return read<std::int16_t>(trace);
    return format_ == SEGY_SIGNED_INTEGER_4_BYTE ? read<std::int32_t>(trace) : read<float>(trace);
  }

  int samples = 0;
  int count = 0;

 private:
  void check(int result, const char* why) const {
    if (result != SEGY_OK) refuse(why);
  }

  template <class Sample>
  [[nodiscard]] std::vector<double> read(int trace) const {
    std::vector<Sample> values(samples);
    check(segy_readtrace(file_.get(), trace, values.data(), first_, bytes_), "it is truncated");
    segy_to_native(format_, samples, values.data());
    return {values.begin(), values.end()};
  }

  std::string path_;
  segy::File file_;
  segy::BinaryHeader header_{};
  int format_ = 0;
  long first_ = 0;
  int bytes_ = 0;
};

/// What a trace's header says of its column.
struct Column {
  std::array<int, 2> lines;  ///< inline and crossline
  Place place;
  double resolution;  ///< of the place
};

/// The place is that of the midpoint, the source or the receiver: the first that changes.
std::vector<Column> columns_of(const Traces& traces) {
  const segy::TraceHeader first = traces.header(0);
  const segy::TraceHeader last = traces.header(traces.count - 1);
  int x_field = SEGY_TR_CDP_X;
  for (const int field : {SEGY_TR_GROUP_X, SEGY_TR_SOURCE_X, SEGY_TR_CDP_X}) {
    if (std::memcmp(&first[field - 1], &last[field - 1], 8) != 0) x_field = field;
  }
  std::vector<Column> columns;
  for (int trace = 0; trace < traces.count; ++trace) {
    const segy::TraceHeader header = traces.header(trace);
    const int scalar = field_of(header, SEGY_TR_SOURCE_GROUP_SCALAR, true);
    const auto scaled = [&](double value) {
      return scalar < 0 ? value / -scalar : value * std::max(scalar, 1);
    };
    columns.push_back({{field_of(header, SEGY_TR_INLINE), field_of(header, SEGY_TR_CROSSLINE)},
                       {scaled(field_of(header, x_field)), scaled(field_of(header, x_field + 4))},
                       scaled(1)});
  }
  return columns;
}

/// Which trace each column of the grid is.
struct Grid {
  int nx = 0;
  int ny = 1;
  std::vector<int> traces;

  [[nodiscard]] int at(int i, int j) const { return traces[static_cast<std::size_t>(i) * ny + j]; }

  [[nodiscard]] Grid transposed() const {
    Grid other{ny, nx, {}};
    for (int j = 0; j < ny; ++j) {
      for (int i = 0; i < nx; ++i) other.traces.push_back(at(i, j));
    }
    return other;
  }
};

Grid grid_of(const Traces& traces, const std::vector<Column>& columns,
             const std::vector<int>& shape) {
  std::array<std::vector<int>, 2> lines;
  for (int axis = 0; axis < 2; ++axis) {
    for (const Column& column : columns) lines[axis].push_back(column.lines[axis]);
    std::ranges::sort(lines[axis]);
    lines[axis].erase(std::unique(lines[axis].begin(), lines[axis].end()), lines[axis].end());
  }
  std::vector<int> in_order(traces.count);
  std::iota(in_order.begin(), in_order.end(), 0);
  const auto is_given = [&](std::size_t sides) {
    return shape.size() == sides &&
           std::int64_t{shape[0]} * (sides == 3 ? shape[1] : 1) == traces.count;
  };
  if (lines[0].size() > 1 && lines[1].size() > 1 && std::ssize(lines[0]) < traces.count) {
    const auto lines_of = [&](int trace) { return columns[trace].lines; };
    std::vector<int> sorted = in_order;
    std::ranges::sort(sorted, {}, lines_of);
    if (std::ssize(lines[0]) * std::ssize(lines[1]) == traces.count &&
        std::ranges::adjacent_find(sorted, {}, lines_of) == sorted.end())
      return {static_cast<int>(lines[0].size()), static_cast<int>(lines[1].size()), sorted};
    if (!is_given(2) && !is_given(3)) {
      traces.refuse(
          fmt::format("its {} traces do not fill a grid of its {} inlines and {} crosslines "
                      "(bytes 189 and 193); if they are in order, give the shape with -d",
                      traces.count, lines[0].size(), lines[1].size()));
    }
  }
  return is_given(3) ? Grid{shape[0], shape[1], in_order} : Grid{traces.count, 1, in_order};
}

/// From one column to the next along x, and along y.
std::array<Place, 2> steps_of(const Grid& grid, const std::vector<Column>& columns) {
  const auto step = [&](int last, int count) {
    const Place& from = columns[grid.at(0, 0)].place;
    const Place& to = columns[last].place;
    return count < 2 ? Place{}
                     : Place{(to[0] - from[0]) / (count - 1), (to[1] - from[1]) / (count - 1)};
  };
  return {step(grid.at(grid.nx - 1, 0), grid.nx), step(grid.at(0, grid.ny - 1), grid.ny)};
}

double length_of(const Place& step) { return std::hypot(step[0], step[1]); }

/// Empty if the columns lie on a regular grid.
std::string why_irregular(const Grid& grid, const std::vector<Column>& columns) {
  const auto [along_x, along_y] = steps_of(grid, columns);
  if (length_of(along_x) == 0 || (grid.ny > 1 && length_of(along_y) == 0))
    return "its trace headers give no coordinates";
  const Column& first = columns[grid.at(0, 0)];
  for (int i = 0; i < grid.nx; ++i) {
    for (int j = 0; j < grid.ny; ++j) {
      Place error = columns[grid.at(i, j)].place;
      for (int n = 0; n < 2; ++n) error[n] -= first.place[n] + i * along_x[n] + j * along_y[n];
      if (length_of(error) > std::max(3 * first.resolution, 0.01 * length_of(along_x)))
        return fmt::format("trace {} lies off a regular grid", grid.at(i, j) + 1);
    }
  }
  return "";
}

void read_geometry(const Traces& traces, const Grid& grid, const std::vector<Column>& columns,
                   double metres, ModelFile& model) {
  const segy::TraceHeader header = traces.header(grid.at(0, 0));
  const int in_file = traces.binary(SEGY_BIN_INTERVAL);
  const int interval =
      in_file != 0 ? in_file : static_cast<std::uint16_t>(field_of(header, SEGY_TR_SAMPLE_INTER));
  model.spacing_error = field_of(header, SEGY_TR_COORD_UNITS, true) > 1
                            ? "its coordinates are angles"
                            : why_irregular(grid, columns);
  model.origin.assign(model.shape.size(), 0);
  model.origin.back() = metres * field_of(header, SEGY_TR_DELAY_REC_TIME, true);
  if (!model.spacing_error.empty()) return;

  const auto [along_x, along_y] = steps_of(grid, columns);
  const Place& first = columns[grid.at(0, 0)].place;
  const bool is_flat = model.shape.size() == 2;
  if (along_x[0] > 0 && along_x[1] == 0 && (grid.ny == 1 || (along_y[1] > 0 && along_y[0] == 0))) {
    for (std::size_t axis = 0; axis + 1 < model.shape.size(); ++axis)
      model.origin[axis] = metres * first[axis];
  } else {
    model.notes.push_back(
        fmt::format("the grid of '{}' is turned against its coordinates, so places count along the "
                    "grid from its "
                    "first column, at ({:.10g}, {:.10g})",
                    model.path, first[0], first[1]));
  }
  // In depth, the interval is in thousandths of the unit, as microseconds are of a millisecond.
  if (interval < 100) {
    model.spacing_error = fmt::format("its sample interval of {} has no clear unit", interval);
    return;
  }
  for (const double length :
       {length_of(along_x), length_of(grid.ny > 1 ? along_y : along_x), interval / 1000.0})
    model.spacing.push_back(std::round(length * metres * 1e6) / 1e6);
  if (is_flat) model.spacing.erase(model.spacing.begin() + 1);
}

}  // namespace

ModelFile open_segy_model(const std::string& path, const std::vector<int>& shape) {
  const auto traces = std::make_shared<const Traces>(path);
  const std::vector<Column> columns = columns_of(*traces);
  Grid grid = grid_of(*traces, columns, shape);
  // x is along the inline numbers, unless those run north and the crossline numbers east.
  const auto [along_x, along_y] = steps_of(grid, columns);
  if (along_x[0] == 0 && along_y[1] == 0 && along_x[1] != 0 && along_y[0] != 0)
    grid = grid.transposed();

  ModelFile model;
  model.path = path;
  model.what = fmt::format("'{}'", path);
  std::vector<std::uint64_t> sides{static_cast<std::uint64_t>(grid.nx),
                                   static_cast<std::uint64_t>(traces->samples)};
  if (grid.ny > 1 || (shape.size() == 3 && shape[1] == 1)) sides.insert(sides.begin() + 1, grid.ny);
  model.shape = checked_shape(model.what, sides);
  const double metres = traces->binary(SEGY_BIN_MEASUREMENT_SYSTEM) == 2 ? foot : 1;
  read_geometry(*traces, grid, columns, metres, model);
  // SEG-Y has no place for the unit of its samples.
  if (std::ranges::max(traces->values(0)) > too_fast) model.unit = 1000 / metres;
  if (metres != 1)
    model.notes.push_back(fmt::format("'{}' is in feet, which are converted to metres", path));
  model.read = [traces, grid](const Box& box, double* values) {
    for (int i = box.low[0]; i < box.high[0]; ++i) {
      for (int j = box.low[1]; j < box.high[1]; ++j)
        values =
            std::copy_n(traces->values(grid.at(i, j)).begin() + box.low[2], box.side(2), values);
    }
  };
  return model;
}

}  // namespace acoustic
