#include "model/waits.hpp"

namespace sonde::model {

std::vector<WaitState> Waiting::states() const {
  std::vector<WaitState> found;
  for (std::size_t index = 0; index < wait_states; ++index) {
    if (ns[index] > 0) found.push_back(static_cast<WaitState>(index));
  }
  std::ranges::stable_sort(found, std::greater{}, [&](WaitState state) { return (*this)[state]; });
  return found;
}

void Waiting::merge(const Waiting& other) {
  std::ranges::transform(ns, other.ns, ns.begin(), std::plus{});
}

void ActivityFigures::merge(const ActivityFigures& other) {
  using Self = ActivityFigures;
  for (const auto sum :
       {&Self::ns, &Self::lead_ns, &Self::visits, &Self::waits_squared, &Self::path_ns,
        &Self::cost_ns, &Self::passed_on_ns, &Self::cost_rates, &Self::quiet_visits,
        &Self::serial_ns, &Self::needless_visits, &Self::needless_ns, &Self::exchange_ns})
    this->*sum += other.*sum;
  waited.merge(other.waited);
}

void Activity::merge(const Activity& other) {
  is_collective |= other.is_collective;
  sum.merge(other.sum);
  most_time.merge(other.most_time);
  most_waiting.merge(other.most_waiting);
  if (other.most_cost.ns > most_cost.ns) most_cost_ns = other.most_cost_ns;
  most_cost.merge(other.most_cost);
  tracks += other.tracks;
  waiting_tracks += other.waiting_tracks;
  leads += other.leads;
  least_visits = std::min(least_visits, other.least_visits);
  most_visits = std::max(most_visits, other.most_visits);
  for (const auto& [key, line] : other.lines) {
    const auto [own, is_new] = lines.try_emplace(key, line);
    if (is_new) continue;
    for (const auto figure : {&SampledLine::ns, &SampledLine::path_ns, &SampledLine::blamed,
                              &SampledLine::quiet_ns, &SampledLine::awake_ns})
      own->second.*figure += line.*figure;
  }
}

void JobFigures::merge(const JobFigures& other) {
  using Self = JobFigures;
  for (const auto count : {&Self::ranks, &Self::servers, &Self::threads, &Self::gpus})
    this->*count += other.*count;
  for (const auto sum :
       {&Self::work_ns, &Self::mpi_wait_ns, &Self::transfer_ns, &Self::threading_ns,
        &Self::gpu_wait_ns, &Self::gpu_call_ns, &Self::useful_ns, &Self::servers_useful_ns,
        &Self::unjoined_ns, &Self::team_work_ns, &Self::kernel_ns, &Self::busy_ns,
        &Self::out_of_order})
    this->*sum += other.*sum;
  first_server = std::min(first_server, other.first_server);
  most_useful.merge(other.most_useful);
  most_kernel_ns = std::max(most_kernel_ns, other.most_kernel_ns);
  most_busy_ns = std::max(most_busy_ns, other.most_busy_ns);
}

void Waits::merge(const Waits& other) {
  job.merge(other.job);
  for (const auto& [key, activity] : other.activities) {
    const auto [own, is_new] = activities.try_emplace(key, activity);
    if (!is_new) own->second.merge(activity);
  }
  stretches.insert(stretches.end(), other.stretches.begin(), other.stretches.end());
  keep_longest_stretches();
}

void Waits::keep_longest_stretches() {
  if (stretches.size() <= most_stretches) return;
  std::ranges::nth_element(stretches, stretches.begin() + most_stretches, std::greater{},
                           [](const Stretch& one) { return one.end_ns - one.begin_ns; });
  stretches.resize(most_stretches);
}

}  // namespace sonde::model
