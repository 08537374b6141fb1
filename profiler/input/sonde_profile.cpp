#include "input/sonde_profile.hpp"

#include <fmt/core.h>

#include <set>

#include "model/names.hpp"
#include "support/text.hpp"

namespace sonde::input {
namespace {

namespace names = model::names;
using model::Profile;
using model::Row;

std::uint32_t index_of(const Field& field) {
  return static_cast<std::uint32_t>(field.whole(std::numeric_limits<std::uint32_t>::max()));
}

int rank_of(const Field& field, int if_null = 0) {
  return field.is_null() ? if_null : static_cast<int>(field.whole(limit::ranks));
}

model::Range read_range(const Field& field) {
  return field.is_null() ? model::Range{} : model::Range{field[0].whole(), field[1].whole()};
}

model::Amounts read_amounts(const Field& field) {
  return {field["count"].whole(), field["bytes"].whole(), read_range(field.optional("sizes"))};
}

void read_gpu_work(const Field& work, Row& row) {
  const model::GpuActivity activity{
      work["kind"].among<model::GpuKind>(names::gpu_kinds), work["kernel"].bytes(),
      work["direction"].among<model::Direction>(names::directions), work["pageable"].boolean()};
  model::GpuTotals totals{work["count"].whole(), work["ns"].whole(), work["bytes"].whole(),
                          work["untimed"].whole()};
  for (std::size_t detail = 0; detail < names::gpu_details.size(); ++detail) {
    totals.*model::GpuTotals::details()[detail] =
        work.optional(names::gpu_details[detail]).whole_or(0);
  }
  row.gpu[activity] += totals;
}

void read_samples(const Field& found, std::size_t frames, Row& row) {
  model::Stack stack{index_of(found["thread"]), {}};
  found["frames"].for_items([&](const Field& frame) {
    if (frame.whole() >= frames) frame.refuse("there is no such frame");
    stack.frames.push_back(index_of(frame));
  });
  if (stack.frames.empty()) found.refuse("a sample has no frame");
  row.samples[stack] += {found["count"].whole(), found["ns"].whole()};
}

Row read_row(const Field& field, std::size_t frames) {
  Row row;
  row.name = field["name"].bytes();
  row.kind = field["kind"].among<model::RowKind>(names::row_kinds);
  row.parent = field["parent"].whole();
  field["ns_by_thread"].for_items(
      [&](const Field& pair) { row.ns_by_thread[index_of(pair[0])] = pair[1].whole(); });
  row.visits = field["visits"].whole();
  row.iterations = field.optional("iterations").whole_or(0);
  row.visit_ns = read_range(field.optional("visit_ns"));
  row.left_open = field.optional("left_open").boolean();
  if (field.has("gpu_busy_ns")) row.gpu_busy_ns = field["gpu_busy_ns"].whole();
  field.optional("gpu").for_items([&](const Field& work) { read_gpu_work(work, row); });
  field.optional("uses").for_members([&](const std::string& use, const Field& amounts) {
    row.uses[amounts.among<model::Use>(names::uses, use)] = read_amounts(amounts);
  });
  field.optional("tallies").for_members([&](const std::string& tally, const Field& sum) {
    if (sum.number() < 0 || sum.number() > 1e100) sum.refuse("this is out of range");
    row.tallies[sum.among<model::Tally>(names::tallies, tally)] = sum.number();
  });
  field.optional("samples").for_items(
      [&](const Field& found) { read_samples(found, frames, row); });
  for (std::size_t memory = 0; memory < names::memories.size(); ++memory) {
    row.peaks[memory] = field.optional(names::memories[memory]).whole_or(0);
  }
  field.optional("blocks").for_items([&](const Field& block) {
    row.blocks.push_back({block[0].whole(), block[1].whole()});
  });
  return row;
}

model::Caveats read_caveats(const Field& field) {
  const Field gpu = field["gpu"];
  model::Caveats caveats{gpu["state"].among<model::GpuState>(names::gpu_states),
                         gpu["problem"].bytes(),
                         {gpu["dropped"].whole(), gpu["invalid"].whole(), gpu["unmatched"].whole()},
                         field["mismatched_ends"].whole(),
                         field["first_mismatch"].bytes(),
                         {},
                         field.optional("dropped_samples").whole_or(0),
                         gpu.optional("knows_gaps").boolean()};
  field.optional("unmeasured").for_members([&](const std::string& source, const Field& why) {
    caveats.unmeasured[1U << why.among<unsigned>(names::sources, source)] = why.bytes();
  });
  field.optional("omissions").for_items([&](const Field& item) {
    const Field source = item.optional("source");
    const Field amount = item["amount"];
    if (amount.number() < 0 || amount.number() > 1e100) amount.refuse("this is out of range");
    caveats.omissions[{source.is_null() ? 0 : 1U << source.among<unsigned>(names::sources),
                       item["what"].bytes()}] += amount.number();
  });
  return caveats;
}

void read_rows(const Field& rows, Profile& profile) {
  profile.rows[0] = read_row(rows[0], profile.frames.size());
  if (profile.rows[0].parent != 0) rows[0].refuse("the root has a parent");
  std::vector<std::size_t> depths{0};
  for (std::size_t index = 1; index < rows.size(); ++index) {
    const std::size_t parent =
        profile.rows.emplace_back(read_row(rows[index], profile.frames.size())).parent;
    if (parent >= index) rows[index].refuse("the row does not follow its parent");
    if (depths.emplace_back(depths[parent] + 1) > limit::path_depth) {
      rows[index].refuse(fmt::format("regions are nested more than {} deep", limit::path_depth));
    }
  }
}

Profile read_profile(const Field& field) {
  Profile profile;
  profile.rank = rank_of(field.optional("rank"));
  profile.job_size = rank_of(field.optional("job_size"), 1);
  if (profile.rank >= profile.job_size) field.refuse("the rank is not below the job's size");
  field["metadata"].for_members([&](const std::string& key, const Field& value) {
    profile.metadata[support::unescape_bytes(key)] = value.bytes();
  });
  profile.caveats = read_caveats(field);
  field.optional("traffic").for_items([&](const Field& pair) {
    profile.traffic[{rank_of(pair["from"]), rank_of(pair["to"])}] += read_amounts(pair);
  });
  field.optional("frames").for_items([&](const Field& frame) {
    profile.frames.push_back({frame["function"].bytes(), frame["module"].bytes()});
  });
  read_rows(field["rows"], profile);
  return profile;
}

}  // namespace

std::vector<Profile> read_sonde_profile(const Field& file) {
  const std::uint64_t version = file["version"].whole();
  if (version == names::profile_of_one) return {read_profile(file)};
  if (version != names::profile_of_many) {
    file.refuse(fmt::format("it has version {}, and this Sonde reads up to version {}", version,
                            names::profile_of_many));
  }
  std::vector<Profile> profiles;
  std::set<int> ranks;
  file["ranks"].for_items([&](const Field& rank) {
    if (!ranks.insert(profiles.emplace_back(read_profile(rank)).rank).second)
      rank.refuse("this rank is there twice");
  });
  if (profiles.empty()) file.refuse("it has no rank");
  return profiles;
}

}  // namespace sonde::input
