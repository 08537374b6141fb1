#include "model/sheet.hpp"

namespace sonde::model {
namespace {

void merge_caveats(Caveats& into, const Caveats& other) {
  // A rank without a GPU must not hide the figures of those with one; its problem is still told.
  if (into.gpu_state != GpuState::measured && other.gpu_state != GpuState::not_requested) {
    into.gpu_state = other.gpu_state;
  }
  if (into.gpu_problem.empty()) into.gpu_problem = other.gpu_problem;
  into.gpu_losses.dropped += other.gpu_losses.dropped;
  into.gpu_losses.invalid += other.gpu_losses.invalid;
  into.gpu_losses.unmatched += other.gpu_losses.unmatched;
  if (into.mismatched_ends == 0) into.first_mismatch = other.first_mismatch;
  into.mismatched_ends += other.mismatched_ends;
  into.unmeasured.insert(other.unmeasured.begin(), other.unmeasured.end());
  into.dropped_samples += other.dropped_samples;
  into.knows_gpu_gaps = into.knows_gpu_gaps || other.knows_gpu_gaps;
  add_to(into.omissions, other.omissions);
}

}  // namespace

void Spread::merge(const Spread& other) {
  if (other.ranks == 0) return;
  if (ranks == 0 || other.max > max || (other.max == max && other.max_rank < max_rank)) {
    max = other.max;
    max_rank = other.max_rank;
  }
  min = ranks == 0 ? other.min : std::min(min, other.min);
  sum += other.sum;
  ranks += other.ranks;
}

const Spread* Entry::find(Figure figure) const {
  const auto found = figures.find(figure);
  return found == figures.end() ? nullptr : &found->second;
}

double Entry::sum(Figure figure) const {
  const Spread* spread = find(figure);
  return spread != nullptr ? spread->sum : 0;
}

Sheet::Sheet(const Profile& profile)
    : rank(profile.rank),
      job_size(profile.job_size),
      metadata(profile.metadata),
      caveats(profile.caveats) {
  add(0, Figure::time, profile.rows[0].wall_ns());
}

void Sheet::add(std::size_t entry, Figure figure, double value) {
  Spread& spread = entries[entry].figures[figure];
  value += spread.sum;
  spread = {1, rank, value, value, value};
}

void Sheet::add_traffic(const Traffic& more) {
  add_to(traffic, more);
  if (traffic.size() <= most_pairs) return;
  std::vector<std::pair<Traffic::key_type, Amounts>> pairs(traffic.begin(), traffic.end());
  std::ranges::stable_sort(pairs, std::greater{}, [](const auto& p) { return p.second.bytes; });
  traffic = {pairs.begin(), pairs.begin() + most_pairs};
}

std::vector<std::size_t> Sheet::merge(const Sheet& other) {
  Lines lines(*this);
  std::vector<std::size_t> places;
  for (const Entry& entry : other.entries) {
    places.push_back(places.empty() ? 0
                                    : lines.at(places[entry.parent], entry.role, entry.name,
                                               entry.detail, entry.kind));
    Entry& into = entries[places.back()];
    into.left_open = into.left_open || entry.left_open;
    for (const auto& [figure, spread] : entry.figures) into.figures[figure].merge(spread);
  }
  ranks += other.ranks;
  merge_caveats(caveats, other.caveats);
  add_traffic(other.traffic);
  for (const auto& [key, finding] : other.findings) {
    const auto [known, is_new] = findings.emplace(key, finding);
    if (is_new) continue;
    Finding& kept = known->second;
    const int both = kept.ranks + finding.ranks;
    if (std::pair(finding.gain_ns, kept.rank) > std::pair(kept.gain_ns, finding.rank))
      kept = finding;
    kept.ranks = both;
  }
  return places;
}

Lines::Lines(Sheet& sheet) : sheet_(sheet) {
  for (std::size_t index = 1; index < sheet.entries.size(); ++index) {
    const Entry& entry = sheet.entries[index];
    index_[{entry.parent, entry.role, entry.kind, entry.name, entry.detail}] = index;
  }
}

std::size_t Lines::at(std::size_t parent, Role role, const std::string& name,
                      const std::string& detail, RowKind kind) {
  const auto [place, is_new] =
      index_.try_emplace({parent, role, kind, name, detail}, sheet_.entries.size());
  if (is_new) sheet_.entries.push_back({parent, role, kind, name, detail, false, {}});
  return place->second;
}

}  // namespace sonde::model
