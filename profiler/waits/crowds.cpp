// Ranks and threads that share a core. Only the job's own threads count, since another program on
// the node is no fault of this one.
#include "waits/tally.hpp"

namespace sonde::waits {
namespace {

using Key = std::pair<std::string, std::vector<std::uint32_t>>;
using Crowds = std::map<Key, model::Crowd>;

bool has_queued(const model::CpuUse& cpu, double run_ns) {
  const std::int64_t ready_ns = cpu.running_ns + cpu.queued_ns;
  return !cpu.allowed.empty() && cpu.running_ns > 0 && 5 * cpu.queued_ns > ready_ns &&
         5 * static_cast<double>(ready_ns) > run_ns;
}

void add(const Crowds& more, Crowds& all) {
  for (const auto& [key, crowd] : more) {
    const auto [known, is_new] = all.try_emplace(key, crowd);
    if (is_new) continue;
    known->second.threads += crowd.threads;
    known->second.ranks += crowd.ranks;
    known->second.first_rank = std::min(known->second.first_rank, crowd.first_rank);
    known->second.queued_ns += crowd.queued_ns;
  }
}

Crowds queues_of(const model::TraceHeader& rank, double run_ns) {
  Crowds crowds;
  for (const model::Track& track : rank.tracks) {
    if (!has_queued(track.cpu, run_ns)) continue;
    const model::Crowd first{rank.host, track.cpu.allowed, 0, 1, rank.rank};
    model::Crowd& crowd = crowds.try_emplace({rank.host, track.cpu.allowed}, first).first->second;
    crowd.threads += 1;
    crowd.queued_ns += static_cast<double>(track.cpu.queued_ns);
  }
  return crowds;
}

}  // namespace

std::vector<model::Crowd> find_crowds(Mail& mail, const model::Events& events,
                                      std::span<const double> awake_ns, double run_ns,
                                      std::span<Habits> habits) {
  Crowds all;
  for (const model::Events::Rank& rank : events.ranks) add(queues_of(rank.header, run_ns), all);
  all = mail.agree(std::move(all), [](Crowds& own, const Crowds& other) { add(other, own); });
  std::erase_if(all,
                [](const auto& one) { return one.second.threads <= std::ssize(one.first.second); });

  std::size_t index = 0;
  for (const model::Events::Rank& rank : events.ranks) {
    for (const model::Track& track : rank.header.tracks) {
      const auto found = all.find({rank.header.host, track.cpu.allowed});
      if (found != all.end() && has_queued(track.cpu, run_ns)) {
        const model::Crowd& crowd = found->second;
        const auto running = static_cast<double>(track.cpu.running_ns);
        // Ranks spin while they wait, so only the share of their time that they ran is known.
        const double share = crowd.ranks > 1
                                 ? running / (running + static_cast<double>(track.cpu.queued_ns))
                                 : running / std::max(awake_ns[index], running);
        habits[index].uncrowded =
            std::max(share, static_cast<double>(crowd.processors.size()) / crowd.threads);
      }
      ++index;
    }
  }
  std::vector<model::Crowd> crowds;
  for (auto& [key, crowd] : all) crowds.push_back(std::move(crowd));
  std::ranges::stable_sort(crowds, std::greater{}, &model::Crowd::queued_ns);
  return crowds;
}

}  // namespace sonde::waits
