// The file of sonde-perfetto. Perfetto reads the compressed packets of the view. Sonde reads
// packets of its own between them, which have every event whole.
#include "output/traces.hpp"

#include <utility>

#include "analysis/stored_perfetto.hpp"
#include "output/gzip.hpp"
#include "output/perfetto_fields.hpp"
#include "output/perfetto_view.hpp"
#include "output/trace_json.hpp"

namespace sonde::output {
namespace {

namespace own = analysis::stored::perfetto;

/// Perfetto asks for compressed packets of less than 512 kB.
constexpr std::size_t piece_bytes = std::size_t{1} << 18U;

std::string deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), Z_BEST_SPEED) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

class PerfettoTrace final : public model::TraceSink {
 public:
  PerfettoTrace(ByteSink write, bool compress) : write_(std::move(write)) {
    if (compress) gzip_.emplace();
    put_packet([&] {
      packet_.text(own::format, own::format_name);
      packet_.number(own::version, own::latest_version);
    });
  }

  void begin_rank(const model::TraceHeader& header) override {
    put_list();
    track_.reset();
    put_own(own::header, json_of(header));
    view_.begin_rank(header);
    put_shown(piece_bytes);
  }

  void add(std::size_t track, std::span<const model::Event> events) override {
    if (track_ != track) {
      put_list();
      track_ = track;
      view_.begin_track(track);
    }
    for (const model::Event& event : events) {
      view_.add(event);
      put_shown(piece_bytes);
      analysis::stored::encode(event, std::exchange(listed_ns_, event.ns),
                               [&](std::uint64_t value) { list_.varint(value); });
      if (list_.bytes().size() >= piece_bytes) put_list();
      if (event.kind == model::EventKind::end) ++slices_;
    }
  }

  void finish(const model::Metadata& metadata, const std::vector<std::string>& given) override {
    put_list();
    track_.reset();
    for (const ArrowEnd& head : view_.order().unpaired_heads()) {
      view_.put_receipt(head);
      put_shown(piece_bytes);
    }
    const std::vector<std::string> notes = view_.order().with_own_note(given);
    view_.finish(metadata, notes);
    put_shown(0);
    put_own(own::ending,
            fmt::format(R"({{"slices":{},{}}})", slices_, json_ending(metadata, notes)));
    if (gzip_) write_(gzip_->compress("", true));
  }

 private:
  void put_packet(const std::function<void()>& fill) {
    packet_.clear();
    packet_.message(own::packet, fill);
    write_(gzip_ ? std::string_view(gzip_->compress(packet_.bytes(), false)) : packet_.bytes());
  }

  void put_shown(std::size_t least_bytes) {
    if (shown_.bytes().size() < least_bytes) return;
    put_packet(
        [&] { packet_.text(perfetto::packet::compressed_packets, deflated(shown_.bytes())); });
    shown_.clear();
  }

  void put_own(std::uint32_t field, std::string_view content) {
    put_packet([&] {
      if (track_) packet_.number(own::track, *track_);
      packet_.number(own::unpacked_bytes, content.size());
      packet_.text(field, deflated(content));
    });
  }

  void put_list() {
    if (!list_.bytes().empty()) put_own(own::events, list_.bytes());
    list_.clear();
    listed_ns_ = 0;
  }

  ByteSink write_;
  std::optional<Gzip> gzip_;
  Protobuf packet_;
  Protobuf shown_;
  PerfettoView view_{shown_};
  std::optional<std::size_t> track_;
  Protobuf list_;
  std::int64_t listed_ns_ = 0;  ///< the time of the last event in `list_`
  std::uint64_t slices_ = 0;
};

}  // namespace

std::unique_ptr<model::TraceSink> perfetto_trace(ByteSink write, bool compress) {
  return std::make_unique<PerfettoTrace>(std::move(write), compress);
}

}  // namespace sonde::output
