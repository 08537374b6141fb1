#include "miniapps/acoustic/segy/record.hpp"

#include <fmt/format.h>
#include <sonde/sonde.h>

#include <climits>
#include <cmath>
#include <cstring>

#include "miniapps/acoustic/segy/file.hpp"
#include "miniapps/acoustic/survey.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic::segy {
namespace {

using miniapp::BadInput;

constexpr long first_trace = SEGY_TEXT_HEADER_SIZE + SEGY_BINARY_HEADER_SIZE;
constexpr int format = SEGY_IEEE_FLOAT_4_BYTE;

int microseconds_of(const Problem& problem) {
  return static_cast<int>(std::lround(problem.dt * 1000));
}

std::uint64_t trace_count(const Problem& problem) {
  return problem.survey.shots() * receiver_numbers(problem).points();
}

/// Into how many parts a metre can be divided, if places are to fit into 32 bits. 0 if they do not.
int parts_of_a_metre(const Problem& problem) {
  double farthest = 0;
  for (const int axis : problem.axes()) {
    farthest = std::max(
        farthest, std::abs(problem.origin[axis]) + problem.shape[axis] * problem.spacing[axis]);
  }
  int parts = 10'000;
  while (parts > 0 && farthest * parts > INT_MAX) parts /= 10;
  return parts;
}

std::string text_header(const Problem& problem) {
  std::vector<std::string> lines{
      fmt::format("SYNTHETIC ACOUSTIC SHOT RECORDS FROM SONDE {}, SONDE-SEGY VERSION 1",
                  sonde_version()),
      fmt::format("GRID OF {} POINTS, {} M APART",
                  fmt::join(problem.along_axes(problem.shape), " X "), spacing_text(problem)),
      fmt::format("{} SHOTS OF {} TRACES, {} SAMPLES EACH, {} MICROSECONDS APART",
                  problem.survey.shots(), receiver_numbers(problem).points(), problem.samples(),
                  microseconds_of(problem)),
      "SHOT IN BYTE 9 AND RECEIVER IN BYTE 13, BOTH FROM 1",
      "SOURCE X, Y IN BYTES 73, 77 AND RECEIVER X, Y IN 81, 85, SCALAR IN 71",
      "SOURCE DEPTH IN BYTE 49 AND RECEIVER ELEVATION IN 41, SCALAR IN 69"};
  lines.resize(38);
  lines.insert(lines.end(), {"SEG Y REV1", "END TEXTUAL HEADER"});
  std::string text;
  for (std::size_t n = 0; n < lines.size(); ++n)
    text += fmt::format("C{:2} {:76.76}", n + 1, lines[n]);
  return text;
}

/// Calls `write(file, check)`, where `check` takes the result of a call of segyio.
template <class Write>
void change(const Target& target, Write write) {
  const auto check = [&](int result) {
    if (result == SEGY_OK) return;
    throw miniapp::MissingResource(
        fmt::format("cannot write '{}': {}", target.shown_as, std::strerror(errno)));
  };
  File file = open(target.path.c_str(), "r+b");
  check(file ? SEGY_OK : SEGY_FOPEN_ERROR);
  write(file.get(), check);
  check(segy_close(file.release()));
}

TraceHeader trace_header(const Problem& problem, int parts, int shot, int receiver, int trace,
                         const Point& place) {
  const Point source = source_of(problem, shot);
  const auto scaled = [&](double metres) { return static_cast<int>(std::lround(metres * parts)); };
  const double offset = problem.is_flat ? place[0] - source[0]
                                        : std::hypot(place[0] - source[0], place[1] - source[1]);
  const int scalar = parts == 1 ? 1 : -parts;
  TraceHeader header{};
  for (const auto& [field, value] : std::initializer_list<std::pair<int, int>>{
           {SEGY_TR_SEQ_LINE, trace + 1},
           {SEGY_TR_SEQ_FILE, trace + 1},
           {SEGY_TR_FIELD_RECORD, shot + 1},
           {SEGY_TR_ENERGY_SOURCE_POINT, shot + 1},
           {SEGY_TR_NUMBER_ORIG_FIELD, receiver + 1},
           {SEGY_TR_TRACE_ID, 1},  // seismic data
           {SEGY_TR_OFFSET, static_cast<int>(std::lround(offset))},
           {SEGY_TR_RECV_GROUP_ELEV, scaled(-place[2])},
           {SEGY_TR_SOURCE_DEPTH, scaled(source[2])},
           {SEGY_TR_ELEV_SCALAR, scalar},
           {SEGY_TR_SOURCE_GROUP_SCALAR, scalar},
           {SEGY_TR_SOURCE_X, scaled(source[0])},
           {SEGY_TR_SOURCE_Y, scaled(source[1])},
           {SEGY_TR_GROUP_X, scaled(place[0])},
           {SEGY_TR_GROUP_Y, scaled(place[1])},
           {SEGY_TR_CDP_X, scaled((source[0] + place[0]) / 2)},
           {SEGY_TR_CDP_Y, scaled((source[1] + place[1]) / 2)},
           {SEGY_TR_COORD_UNITS, 1},  // lengths
           {SEGY_TR_SAMPLE_COUNT, static_cast<int>(problem.samples())},
           {SEGY_TR_SAMPLE_INTER, microseconds_of(problem)}}) {
    segy_set_field(header.data(), field, value);
  }
  return header;
}

}  // namespace

void require_library(const std::string& /*option*/) {}

void require_fit(const Problem& problem) {
  const auto refuse = [](const std::string& why) {
    throw BadInput(fmt::format("--output: SEG-Y {}, or write HDF5", why));
  };
  const double microseconds = problem.dt * 1000;
  if (microseconds > SHRT_MAX || std::abs(microseconds_of(problem) / microseconds - 1) > 1e-6) {
    refuse(
        fmt::format("needs a whole number of microseconds, up to {}, between samples, and dt is "
                    "{:g} ms; change --dt",
                    SHRT_MAX, problem.dt));
  }
  if (problem.samples() > SHRT_MAX) {
    refuse(fmt::format("holds {} samples in a trace, and this run has {}; shorten it", SHRT_MAX,
                       problem.samples()));
  }
  if (trace_count(problem) > INT_MAX)
    refuse(fmt::format("holds {} traces; take fewer shots", INT_MAX));
  if (parts_of_a_metre(problem) == 0) refuse("cannot hold such large coordinates; change --origin");
}

std::uint64_t file_bytes(const Problem& problem) {
  return first_trace +
         trace_count(problem) * (SEGY_TRACE_HEADER_SIZE + problem.samples() * sizeof(float));
}

void write_file_headers(const Target& target, const Problem& problem) {
  const std::int64_t receivers = receiver_numbers(problem).points();
  const auto samples = static_cast<int>(problem.samples());
  BinaryHeader header{};
  for (const auto& [field, value] : std::initializer_list<std::pair<int, int>>{
           {SEGY_BIN_TRACES, receivers <= SHRT_MAX ? static_cast<int>(receivers) : 0},
           {SEGY_BIN_INTERVAL, microseconds_of(problem)},
           {SEGY_BIN_INTERVAL_ORIG, microseconds_of(problem)},
           {SEGY_BIN_SAMPLES, samples},
           {SEGY_BIN_SAMPLES_ORIG, samples},
           {SEGY_BIN_FORMAT, format},
           {SEGY_BIN_SORTING_CODE, 1},        // as recorded
           {SEGY_BIN_MEASUREMENT_SYSTEM, 1},  // metres
           {SEGY_BIN_SEGY_REVISION, 0x0100},
           {SEGY_BIN_TRACE_FLAG, 1}}) {  // all of one length
    segy_set_bfield(header.data(), field, value);
  }
  change(target, [&](segy_file* file, auto check) {
    check(segy_write_textheader(file, 0, text_header(problem).c_str()));
    check(segy_write_binheader(file, header.data()));
  });
}

template <class Real>
void write_traces(const Target& target, const Problem& problem, std::size_t shot,
                  const Box& receivers, const Real* values) {
  const Box all = receiver_numbers(problem);
  const int parts = parts_of_a_metre(problem);
  std::vector<float> trace(problem.samples());
  const int bytes = segy_trsize(format, static_cast<int>(trace.size()));
  change(target, [&](segy_file* file, auto check) {
    for (unsigned n = 0; n < receivers.points(); ++n) {
      const auto [i, j, k] = receivers.point(n);
      const auto receiver = static_cast<int>(all.position(i, j, k));
      const auto number = static_cast<int>(shot * all.points() + receiver);
      for (std::size_t sample = 0; sample < trace.size(); ++sample)
        trace[sample] = static_cast<float>(values[sample * receivers.points() + n]);
      segy_from_native(format, std::ssize(trace), trace.data());
      const TraceHeader header = trace_header(problem, parts, static_cast<int>(shot), receiver,
                                              number, receiver_at(problem, i, j));
      check(segy_write_traceheader(file, number, header.data(), first_trace, bytes));
      check(segy_writetrace(file, number, trace.data(), first_trace, bytes));
    }
  });
}

template void write_traces(const Target&, const Problem&, std::size_t, const Box&, const float*);
template void write_traces(const Target&, const Problem&, std::size_t, const Box&, const double*);

}  // namespace acoustic::segy
