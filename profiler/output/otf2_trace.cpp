#include "output/traces.hpp"

#include <utility>

#include "analysis/slices.hpp"
#include "output/otf2_archive.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using model::Event;
using model::EventKind;

constexpr OTF2_CommRef world = 0;

// The most that each takes on the disk.
constexpr std::uint64_t slice_event_bytes = 15;
constexpr std::uint64_t message_event_bytes = 35;
constexpr std::uint64_t definition_bytes = 48;
constexpr std::uint64_t empty_file_bytes = 4096;

void check(OTF2_ErrorCode code) { Otf2Archive::check(code); }

using RegionRole = std::pair<OTF2_RegionRole, OTF2_Paradigm>;

struct Region {
  std::string name;
  std::string full_name;  ///< which differs only for a kernel
  RegionRole role;

  auto operator<=>(const Region&) const = default;
};

RegionRole role_of(const model::Frame& frame) {
  using enum model::FrameKind;
  if (frame.kind == gpu_call || is_gpu_work(frame.kind))
    return {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_CUDA};
  if (frame.is_mpi_call()) return {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI};
  if (frame.kind == parallel) return {OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP};
  if (frame.kind == task) return {OTF2_REGION_ROLE_TASK, OTF2_PARADIGM_OPENMP};
  if (frame.kind == barrier) return {OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_OPENMP};
  return {frame.kind == loop ? OTF2_REGION_ROLE_LOOP : OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER};
}

/// One process writes all locations. Messages are given as in MPI_COMM_WORLD.
class Otf2Trace final : public model::TraceSink {
 public:
  Otf2Trace(const std::string& directory, const std::string& name, int job_size,
            support::Headroom headroom)
      : archive_(directory, name, headroom), hosts_(job_size) {
    archive_.expect(empty_file_bytes);
    check(OTF2_Archive_SetCreator(archive_.get(), "Sonde"));
    check(OTF2_Archive_OpenEvtFiles(archive_.get()));
    for (int rank = 0; rank < job_size; ++rank) locations_.push_back({{"main thread"}, rank});
  }

  void begin_rank(const model::TraceHeader& header) override {
    hosts_.at(header.rank) = header.host;
    regions_here_.clear();
    const analysis::KernelNames kernels(header.frames);
    for (model::FrameId id = 0; id < header.frames.size(); ++id) {
      const model::Frame frame = header.frames[id];
      const auto next = static_cast<OTF2_RegionRef>(regions_.size());
      const std::string title = analysis::slice_title(frame, kernels);
      const bool is_kernel = frame.kind == model::FrameKind::kernel;
      const Region region{title, is_kernel ? std::string(frame.name) : title, role_of(frame)};
      regions_here_.push_back(regions_.try_emplace(region, next).first->second);
    }
    // The main thread of rank n is location n.
    locations_here_ = {static_cast<OTF2_LocationRef>(header.rank)};
    for (std::size_t track = 1; track < header.tracks.size(); ++track) {
      locations_here_.push_back(locations_.size());
      locations_.push_back({header.tracks[track], header.rank});
    }
  }

  void add(std::size_t track, std::span<const Event> events) override {
    turn_to(locations_here_.at(track));
    const auto count = [&](EventKind kind) {
      return std::ranges::count(events, kind, &Event::kind);
    };
    archive_.expect((count(EventKind::begin) + count(EventKind::end)) * slice_event_bytes +
                    (count(EventKind::send) + count(EventKind::receive)) * message_event_bytes);
    for (const Event& event : events) {
      const auto time = static_cast<OTF2_TimeStamp>(event.ns);
      last_time_ = std::max(last_time_, time);
      if (event.kind == EventKind::begin) {
        check(OTF2_EvtWriter_Enter(writer_, nullptr, time, regions_here_.at(event.frame)));
      } else if (event.kind == EventKind::end) {
        check(OTF2_EvtWriter_Leave(writer_, nullptr, time, regions_here_.at(event.frame)));
      } else if (event.kind == EventKind::send) {
        check(OTF2_EvtWriter_MpiSend(writer_, nullptr, time, event.peer, world, event.tag,
                                     event.bytes));
      } else if (event.kind == EventKind::receive) {
        check(OTF2_EvtWriter_MpiRecv(writer_, nullptr, time, event.peer, world, event.tag,
                                     event.bytes));
      }
    }
  }

  void finish(const model::Metadata& metadata, const std::vector<std::string>& notes) override {
    OTF2_Archive* archive = archive_.get();
    for (OTF2_LocationRef location = 0; location < locations_.size(); ++location) {
      if (!locations_[location].has_file) turn_to(location);
    }
    close_writer();
    check(OTF2_Archive_CloseEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    for (OTF2_LocationRef location = 0; location < locations_.size(); ++location) {
      archive_.expect(empty_file_bytes);
      check(OTF2_Archive_CloseDefWriter(
          archive, Otf2Archive::checked(OTF2_Archive_GetDefWriter(archive, location))));
    }
    check(OTF2_Archive_CloseDefFiles(archive));
    std::string description;
    for (const auto& [key, value] : metadata)
      description +=
          support::printable(key).append("=").append(support::printable(value)).append("\n");
    for (const std::string& note : notes) description += "Note: " + support::printable(note) + '\n';
    archive_.note_flushed();
    archive_.expect(description.size() + bytes_of_definitions());
    check(OTF2_Archive_SetDescription(archive, description.c_str()));
    definitions_ = Otf2Archive::checked(OTF2_Archive_GetGlobalDefWriter(archive));
    define_regions();
    define_locations();
    define_world();
    archive_.close();
  }

 private:
  struct Location {
    model::Track track;
    int rank = 0;
    std::uint64_t events = 0;
    bool has_file = false;
  };

  void turn_to(OTF2_LocationRef location) {
    if (writer_ != nullptr && location == current_) return;
    close_writer();
    archive_.expect(empty_file_bytes);
    writer_ = Otf2Archive::checked(OTF2_Archive_GetEvtWriter(archive_.get(), location));
    current_ = location;
    locations_[location].has_file = true;
  }

  void close_writer() {
    if (writer_ == nullptr) return;
    check(OTF2_EvtWriter_GetNumberOfEvents(writer_, &locations_[current_].events));
    check(OTF2_Archive_CloseEvtWriter(archive_.get(), std::exchange(writer_, nullptr)));
    archive_.note_flushed();
  }

  [[nodiscard]] std::uint64_t bytes_of_definitions() const {
    std::uint64_t bytes = 2 * empty_file_bytes + 4 * definition_bytes * locations_.size();
    for (const auto& [region, number] : regions_)
      bytes += definition_bytes + support::printable(region.name).size() +
               (region.full_name != region.name ? support::printable(region.full_name).size() : 0);
    return bytes;
  }

  OTF2_StringRef text(const std::string& bytes) {
    const auto [known, is_new] =
        strings_.try_emplace(bytes, static_cast<OTF2_StringRef>(strings_.size()));
    if (is_new) {
      check(OTF2_GlobalDefWriter_WriteString(definitions_, known->second,
                                             support::printable(bytes).c_str()));
    }
    return known->second;
  }

  void define_regions() {
    check(OTF2_GlobalDefWriter_WriteClockProperties(definitions_, 1'000'000'000, 0, last_time_ + 1,
                                                    OTF2_UNDEFINED_TIMESTAMP));
    std::vector<const Region*> in_order(regions_.size());
    for (const auto& [region, number] : regions_) in_order[number] = &region;
    for (OTF2_RegionRef number = 0; number < in_order.size(); ++number) {
      const OTF2_StringRef name = text(in_order[number]->name);
      const OTF2_StringRef full_name = text(in_order[number]->full_name);
      const auto [role, paradigm] = in_order[number]->role;
      check(OTF2_GlobalDefWriter_WriteRegion(definitions_, number, name, full_name, text(""), role,
                                             paradigm, OTF2_REGION_FLAG_NONE, text(""), 0, 0));
    }
  }

  void define_locations() {
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, 0, text("job"), text("machine"),
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    std::map<std::string, OTF2_SystemTreeNodeRef> nodes;
    for (OTF2_LocationGroupRef rank = 0; rank < hosts_.size(); ++rank) {
      const auto [node, is_new] =
          nodes.try_emplace(hosts_[rank], static_cast<OTF2_SystemTreeNodeRef>(nodes.size() + 1));
      if (is_new) {
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, node->second,
                                                       text(node->first), text("node"), 0));
      }
      check(OTF2_GlobalDefWriter_WriteLocationGroup(
          definitions_, rank, text("rank " + std::to_string(rank)),
          OTF2_LOCATION_GROUP_TYPE_PROCESS, node->second, OTF2_UNDEFINED_LOCATION_GROUP));
    }
    for (OTF2_LocationRef number = 0; number < locations_.size(); ++number) {
      const Location& location = locations_[number];
      check(OTF2_GlobalDefWriter_WriteLocation(definitions_, number, text(location.track.name),
                                               location.track.is_gpu
                                                   ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
                                                   : OTF2_LOCATION_TYPE_CPU_THREAD,
                                               location.events, location.rank));
    }
  }

  void define_world() {
    std::vector<std::uint64_t> members(hosts_.size());
    for (std::size_t rank = 0; rank < members.size(); ++rank) members[rank] = rank;
    OTF2_GroupRef group = 0;
    for (const OTF2_GroupType type : {OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_TYPE_COMM_GROUP}) {
      check(OTF2_GlobalDefWriter_WriteGroup(
          definitions_, group++, text(""), type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
          static_cast<std::uint32_t>(members.size()), members.data()));
    }
    check(OTF2_GlobalDefWriter_WriteComm(definitions_, world, text("MPI_COMM_WORLD"), 1,
                                         OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
  }

  Otf2Archive archive_;
  OTF2_EvtWriter* writer_ = nullptr;
  OTF2_LocationRef current_ = 0;
  OTF2_GlobalDefWriter* definitions_ = nullptr;
  OTF2_TimeStamp last_time_ = 0;
  std::vector<std::string> hosts_;  ///< by rank
  std::vector<Location> locations_;
  std::map<Region, OTF2_RegionRef> regions_;
  std::map<std::string, OTF2_StringRef> strings_;
  std::vector<OTF2_RegionRef> regions_here_;  ///< by the current rank's numbers
  std::vector<OTF2_LocationRef> locations_here_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] model::TraceSink* sonde_open_otf2_trace(
    const std::string& directory, const std::string& name, int job_size,
    support::Headroom headroom) {
  return new Otf2Trace(directory, name, job_size, headroom);
}

}  // namespace sonde::output
