// Any bytes, compressed or not, are a BadFile, or a trace of which a page and a replay can be made.
#include "input/limits.hpp"
#include "input/saved.hpp"
#include "output/html.hpp"
#include "output/waits.hpp"
#include "tests/fuzz/memory_file.hpp"
#include "waits/analyse.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const std::string path = memory_file(data, size);
    sonde::analysis::TimelineSink timeline;
    sonde::input::play_trace(path, timeline);
    sonde::output::html_page({}, timeline.take(), {});
    sonde::model::StoredEvents events(std::uint64_t{1} << 40U);
    sonde::input::play_trace(path, events);
    const std::vector<sonde::waits::Change> ideal_network(1);
    const auto [measured, replayed] = sonde::waits::what_if(events, ideal_network);
    sonde::output::wait_tables(measured, {});
    sonde::output::waits_json(measured, {}, &replayed);
  } catch (const std::invalid_argument&) {  // a trace that cannot be replayed
    return 0;
  } catch (const sonde::input::BadFile&) {
    return 0;
  }
  return 0;
}
