// The format sonde-waits.
#include "analysis/activities.hpp"
#include "output/json_text.hpp"
#include "output/waits.hpp"

namespace sonde::output {
namespace {

using analysis::Weight;
using model::Activity;
using model::Waits;
using model::WaitState;

std::string activity_json(const Activity& one) {
  constexpr std::array kinds{"work", "mpi", "threading", "gpu_call", "gpu_work", "gpu_idle"};
  const auto in_seconds = [](double ns) { return json_number(ns / 1e9); };
  const auto text = [](const std::string& value) {
    return value.empty() ? "null" : json_string(value);
  };
  const auto place = [&](const model::Place& at) {
    return Members{{"function", text(at.function)},
                   {"file", text(at.file)},
                   {"line", at.line > 0 ? std::to_string(at.line) : "null"}};
  };
  const auto most = [&](const model::Most& of) {
    return of.ns <= 0 ? "null"
                      : json_object({{"rank", std::to_string(of.rank)},
                                     {"track", std::to_string(of.track)},
                                     {"seconds", in_seconds(of.ns)}});
  };
  const auto functions = [&](Weight weight) {
    const Activity* only = &one;
    return json_list(analysis::functions_of({&only, 1}, weight),
                     [&](const analysis::Blame::Share& share) {
                       Members members = place(share.place);
                       members.emplace_back("seconds", in_seconds(share.weight));
                       return json_object(members);
                     });
  };
  Members waiting;
  for (const WaitState state : one.sum.waited.states())
    waiting.emplace_back(analysis::name_of(state), in_seconds(one.sum.waited[state]));
  return "\n" + json_object({{"kind", json_string(kinds[static_cast<std::size_t>(one.kind)])},
                             {"region", text(one.region)},
                             {"name", text(one.name)},
                             {"site", json_object(place(one.site))},
                             {"visits", json_number(one.sum.visits)},
                             {"seconds", in_seconds(one.sum.ns)},
                             {"waiting", json_object(waiting)},
                             {"most_waiting", most(one.most_waiting)},
                             {"cost_seconds", in_seconds(one.sum.cost_ns)},
                             {"passed_on_seconds", in_seconds(one.sum.passed_on_ns)},
                             {"most_cost", most(one.most_cost)},
                             {"cost_functions", functions(Weight::delay)},
                             {"path_seconds", in_seconds(one.sum.path_ns)},
                             {"path_functions", functions(Weight::path)}});
}

Members json_of(const Waits& waits) {
  Members efficiencies;
  for (const Efficiency& one : efficiencies_of(waits))
    efficiencies.emplace_back(one.key, json_number(one.value));
  const auto all = waits.ranked(
      [](const Activity& one) { return one.sum.ns + one.sum.waited.total() + one.sum.cost_ns; });
  return {{"start_up_seconds", json_number(static_cast<double>(waits.begin_ns) / 1e9)},
          {"run_seconds", json_number(waits.run_ns() / 1e9)},
          {"ranks", std::to_string(waits.job.ranks)},
          {"verdict",
           json_list(verdict_of(waits), [](const std::string& one) { return json_string(one); })},
          {"efficiencies", json_object(efficiencies)},
          {"activities", json_list(all, [](const Activity* one) { return activity_json(*one); })}};
}

}  // namespace

std::string waits_json(const Waits& waits, const std::vector<std::string>& notes,
                       const Waits* replayed) {
  constexpr int version = 1;
  Members members{
      {"format", json_string("sonde-waits")},
      {"version", std::to_string(version)},
      {"notes", json_list(notes, [](const std::string& note) { return json_string(note); })}};
  std::ranges::move(json_of(waits), std::back_inserter(members));
  if (replayed != nullptr) members.emplace_back("replayed", json_object(json_of(*replayed)));
  return json_object(members) + '\n';
}

}  // namespace sonde::output
