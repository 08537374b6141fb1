// sonde whatif: replays a saved trace with some things changed.
#include "cli/files.hpp"
#include "output/waits.hpp"
#include "support/free_memory.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "waits/analyse.hpp"

namespace sonde::cli {
namespace {

using support::as_time;
using waits::Change;

Change change_of(const std::string& option, const std::string& value) {
  if (value.empty()) refuse("{} needs a name", option);
  if (option == "--balance") return {Change::Kind::balance, value};
  if (option == "--remove") return {Change::Kind::remove, value};
  const std::size_t sign = value.rfind('=');
  std::string_view number = std::string_view(value).substr(sign + 1);
  if (number.ends_with('x')) number.remove_suffix(1);
  const double factor = support::number_in<double>(number).value_or(0);
  if (sign == value.npos || sign == 0 || !(factor >= 1e-3 && factor <= 1e9))
    refuse(
        "--speedup: expected NAME=FACTOR with a factor of 0.001 or more, as in solve=2, not '{}'",
        value);
  return {Change::Kind::speed_up, value.substr(0, sign), factor};
}

std::string headline(const waits::Prediction& of) {
  const double before = static_cast<double>(of.measured.end_ns);
  const double after = static_cast<double>(of.replayed.end_ns);
  return fmt::format("The run took {:.6f} s, and would take {:.6f} s: {} {} ({:.1f}%).\n\n",
                     before / 1e9, after / 1e9, as_time(std::abs(before - after)),
                     after <= before ? "less" : "more",
                     100 * std::abs(before - after) / std::max(before, 1.0));
}

}  // namespace

int what_if(const Arguments& given) {
  const std::string format = given.format.value_or("text");
  if (format != "text" && format != "json")
    refuse("--format: expected text or json, not '{}'", format);
  std::vector<Change> changes;
  changes.reserve(given.changes.size() + 1);
  for (const auto& [option, value] : given.changes) changes.push_back(change_of(option, value));
  if (given.has_ideal_network) changes.emplace_back();
  const std::uint64_t room = support::memory_left_on_node() / 2;
  model::StoredEvents events(room);
  waits::Prediction prediction;
  try {
    input::play_trace(given.operands[0], events);
    prediction = waits::what_if(events, changes);
  } catch (const std::length_error&) {
    throw std::runtime_error(
        fmt::format("the events of '{}' take more than {}, which is half of the free memory; trace "
                    "a shorter run",
                    given.operands[0], support::as_size(static_cast<double>(room))));
  } catch (const std::invalid_argument& error) {
    throw BadInput(error.what());
  }
  std::vector<std::string> notes = output::notes_on(prediction.measured);
  notes.insert(notes.end(), events.notes.begin(), events.notes.end());
  if (format == "json") {
    print(output::waits_json(prediction.measured, notes, &prediction.replayed));
    return 0;
  }
  std::string text = output::wait_tables(prediction.measured, {});
  if (!changes.empty()) {
    text = headline(prediction);
    for (const std::string& sentence : output::verdict_of(prediction.replayed))
      text += support::printable(sentence) + '\n';
    text += output::critical_path_table(prediction.replayed, {});
  }
  for (const std::string& note : notes) text += "Note: " + support::printable(note) + '\n';
  print(text);
  return 0;
}

}  // namespace sonde::cli
