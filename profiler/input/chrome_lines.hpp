// The lines of a sonde-trace. They are many, so they are taken apart as Sonde writes them, and not
// as any JSON.
#pragma once

#include <charconv>

#include "input/file.hpp"
#include "input/trace_player.hpp"
#include "model/names.hpp"

namespace sonde::input {

/// What is left of a line. Whatever is not as asked throws BadFile.
struct Line {
  std::string_view rest;

  bool skip(std::string_view text) {
    if (!rest.starts_with(text)) return false;
    rest.remove_prefix(text.size());
    return true;
  }

  Line& expect(std::string_view text) {
    if (!skip(text)) refuse(text);
    return *this;
  }

  /// Takes and returns all that is before `text`.
  std::string_view up_to(std::string_view text) {
    const std::string_view before = rest.substr(0, rest.find(text));
    if (before.size() == rest.size()) refuse(text);
    rest.remove_prefix(before.size());
    return before;
  }

  template <class Number = std::uint64_t>
  Number number(int base = 10) {
    Number value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value, base);
    if (error != std::errc{}) refuse("a number within range");
    rest.remove_prefix(end - rest.data());
    return value;
  }

  /// Reads microseconds.
  std::int64_t ns() {
    const std::uint64_t whole = number();
    if (whole > TracePlayer::latest_ns / 2000) throw BadFile("a time is out of range");
    auto sum = static_cast<std::int64_t>(1000 * whole);
    if (!skip(".")) return sum;
    for (std::int64_t unit = 100; !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; unit /= 10) {
      sum += unit * (rest[0] - '0');
      rest.remove_prefix(1);
    }
    return sum;
  }

  [[noreturn]] static void refuse(std::string_view expected) {
    throw BadFile("this is no event as Sonde writes them: expected " + std::string(expected));
  }
};

/// Calls `visit(Line)` for each event until it returns false, or else `end(Field)` with the keys
/// after the events.
void for_event_lines(File& file, auto visit, auto end) {
  std::size_t number = 0;
  for (std::string_view line; file.next_line(line);) try {
      while (line.ends_with('\r') || line.ends_with(',') || line.ends_with(' '))
        line.remove_suffix(1);
      if (++number == 1) {
        if (!line.ends_with('[')) throw BadFile("its events must stand one to a line");
      } else if (line.starts_with("],")) {
        const Document ending("{" + std::string(line.substr(2)));
        check_version(ending.top()["version"].whole(), model::names::trace_version);
        return end(ending.top());
      } else if (!line.empty()) {
        if (!line.ends_with('}')) throw BadFile("the line is cut short");
        if (!visit(Line{line})) return;
      }
    } catch (const BadFile& error) {
      throw BadFile("line " + std::to_string(number) + ": " + error.what());
    }
  throw BadFile("it ends before its metadata: the file is cut short");
}

/// Plays a file that has no lists of events, from its slices and arrows. It reads it twice.
void play_slices(const std::filesystem::path& path, TracePlayer& player);

}  // namespace sonde::input
