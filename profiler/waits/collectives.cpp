// The edges of collectives. The members of a communicator form a tree of hubs, so that no part has
// more than a few edges for one collective, however many ranks take part.
#include "waits/linker.hpp"

namespace sonde::waits {
namespace {

constexpr std::size_t arity = 8;
constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

/// A rank in the tree of a group. The scans of a communicator are a group of their own, whose tree
/// is a chain in the order of its ranks.
using MemberKey = std::pair<std::uint64_t, int>;

struct Enrolment {
  std::uint64_t group;
  int order;
  int rank;
  bool is_chain;
};

struct Position {
  std::uint64_t group;
  int rank;
  int parent;  ///< negative at the top
  std::array<int, arity> children;
  std::uint32_t child_count;
};

/// One collective, as far as a subtree knows it; on the way down, as the whole tree does.
struct Instance {
  std::uint64_t number = 0;  ///< 0 ends a list
  Source latest{};
  std::int64_t first_comer = never;  ///< of the ranks other than the root
  int rank = 0;                      ///< at the top of the subtree, which settles ties
};

struct Notice {
  std::uint64_t group;
  int rank;
  bool goes_down;
  Instance instance;
};

struct Member {
  bool is_chain = false;
  int order = 0;
  Position position{};
  std::vector<const Meeting*> own;
  std::uint32_t children_heard = 0;
  std::vector<Instance> heard;
};

WaitState state_of(Join join) {
  if (join == Join::from_root) return WaitState::late_broadcast;
  if (join == Join::to_root) return WaitState::late_reduce;
  if (join == Join::prefix) return WaitState::early_scan;
  return join == Join::none ? WaitState::job_end : WaitState::collective;
}

class Trees {
 public:
  explicit Trees(Linker& linker) : linker_(linker) {
    for (const Meeting& meeting : linker.graph.collectives) {
      const bool is_chain = meeting.join == Join::prefix;
      const int rank = linker.rank_of(meeting.step);
      Member& member = members_[{mixed(meeting.group, is_chain ? 1 : 0), rank}];
      member.is_chain = is_chain;
      member.order = is_chain ? meeting.peer : rank;
      member.own.push_back(&meeting);
    }
    for (auto& [key, member] : members_) std::ranges::stable_sort(member.own, {}, &Meeting::number);
  }

  /// One part for each group learns who its members are, and tells each its place.
  void arrange() {
    for (const auto& [key, member] : members_) {
      mail_.post(static_cast<std::uint32_t>(key.first % mail_.parts()),
                 Enrolment{key.first, member.order, key.second, member.is_chain});
    }
    std::map<std::uint64_t, std::vector<Enrolment>> groups;
    mail_.exchange<Enrolment>([&](const Enrolment& one) { groups[one.group].push_back(one); });
    for (auto& [group, all] : groups) {
      std::ranges::sort(all, std::greater{},
                        [](auto& one) { return std::pair(one.order, one.rank); });
      const std::size_t fan = all[0].is_chain ? 1 : arity;
      for (std::size_t at = 0; at < all.size(); ++at) {
        Position position{group, all[at].rank, at > 0 ? all[(at - 1) / fan].rank : -1, {}, 0};
        for (std::size_t child = at * fan + 1; child <= (at + 1) * fan && child < all.size();
             ++child)
          position.children[position.child_count++] = all[child].rank;
        mail_.post(linker_.part_of(position.rank), position);
      }
    }
    mail_.exchange<Position>([&](const Position& one) {
      members_.at({one.group, one.rank}).position = one;
    });
  }

  void link() {
    unfinished_ = members_.size();
    for (auto& [key, member] : members_) {
      if (member.position.child_count == 0) climb(member);
    }
    Member* last = nullptr;
    mail_.converse<Notice>([&] { return unfinished_ == 0; },
                           [&](const Notice& notice) {
                             if (last == nullptr || last->position.group != notice.group ||
                                 last->position.rank != notice.rank)
                               last = &members_.at({notice.group, notice.rank});
                             hear(*last, notice);
                           });
  }

 private:
  void hear(Member& member, const Notice& notice) {
    if (notice.instance.number != 0) return member.heard.push_back(notice.instance);
    if (notice.goes_down) return descend(member, std::exchange(member.heard, {}));
    if (++member.children_heard == member.position.child_count) climb(member);
  }

  void tell(const Member& member, int rank, bool goes_down, std::span<const Instance> instances) {
    const std::uint32_t part = linker_.part_of(rank);
    for (const Instance& one : instances)
      mail_.post(part, Notice{member.position.group, rank, goes_down, one});
    mail_.post(part, Notice{member.position.group, rank, goes_down, {}});
  }

  /// Joins the member's own entries with those of its children.
  void climb(Member& member) {
    const int rank = member.position.rank;
    std::vector<Instance> all = std::exchange(member.heard, {});
    if (member.is_chain) await(member, all);
    for (const Meeting* meeting : member.own) {
      const bool is_root = meeting->peer == rank;
      if (meeting->join == Join::from_root && !is_root) continue;
      const Source entry = linker_.source(meeting->step);
      all.push_back({meeting->number, entry, is_root ? never : entry.ns, rank});
    }
    std::ranges::stable_sort(all, {},
                             [](const Instance& one) { return std::pair(one.number, one.rank); });
    std::vector<Instance> joined;
    std::vector<Source> sources;
    for (auto one = all.begin(); one != all.end(); sources.clear()) {
      Instance& sum = joined.emplace_back(*one);
      sum.rank = rank;
      for (; one != all.end() && one->number == sum.number; ++one) {
        sources.push_back(one->latest);
        sum.first_comer = std::min(sum.first_comer, one->first_comer);
      }
      if (sources.size() > 1) sum.latest = linker_.latest_of(sources);
    }
    if (member.position.parent >= 0) tell(member, member.position.parent, false, joined);
    if (member.is_chain)
      --unfinished_;
    else if (member.position.parent < 0)
      descend(member, std::move(joined));
  }

  void descend(const Member& member, std::vector<Instance> instances) {
    const Position& position = member.position;
    if (position.parent >= 0 && position.child_count > 0) {
      for (Instance& one : instances) one.latest = linker_.latest_of({&one.latest, 1});
    }
    for (std::uint32_t child = 0; child < position.child_count; ++child)
      tell(member, position.children[child], true, instances);
    await(member, instances);
    --unfinished_;
  }

  /// Makes the member's steps depend on the instances, which are in the order of their numbers.
  void await(const Member& member, std::span<const Instance> instances) {
    auto instance = instances.begin();
    for (const Meeting* meeting : member.own) {
      while (instance != instances.end() && instance->number < meeting->number) ++instance;
      if (instance == instances.end() || instance->number != meeting->number) continue;
      const bool is_root = meeting->peer == member.position.rank;
      const std::uint32_t step = linker_.other_step(meeting->request, meeting->step);
      if (step == none || meeting->join == (is_root ? Join::from_root : Join::to_root)) continue;
      const bool is_linked = linker_.connect(instance->latest, step, state_of(meeting->join));
      if (is_linked && meeting->join == Join::to_root)
        linker_.graph.first_comers.emplace_back(step, instance->first_comer);
    }
  }

  Linker& linker_;
  Mail& mail_ = linker_.mail;
  std::map<MemberKey, Member> members_;
  std::size_t unfinished_ = 0;
};

}  // namespace

void link_collectives(Linker& linker) {
  Trees trees(linker);
  trees.arrange();
  trees.link();
}

}  // namespace sonde::waits
