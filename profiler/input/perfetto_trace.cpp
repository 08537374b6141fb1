#include "input/perfetto_trace.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include "analysis/stored_perfetto.hpp"

namespace sonde::input {
namespace {

namespace own = analysis::stored::perfetto;

enum WireType : std::uint8_t { of_varint, of_64_bits, of_bytes, of_32_bits = 5 };

[[noreturn]] void refuse_damage() { throw BadFile("it is damaged"); }

/// `take(count)` returns so many further bytes, or throws.
std::uint64_t varint(auto& take) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(take(1)[0]);
    value |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) return value;
  }
  refuse_damage();
}

auto taker_of(std::string_view& rest) {
  return [&rest](std::uint64_t count) {
    if (count > rest.size()) refuse_damage();
    rest.remove_prefix(count);
    return std::string_view(rest.data() - count, count);
  };
}

/// Sonde's fields of a TracePacket.
struct Packet {
  std::uint64_t version = 0;
  std::uint64_t track = 0;
  std::uint64_t unpacked_bytes = 0;
  std::uint64_t kind = 0;  ///< the field that `packed` is of
  std::string_view packed;

  explicit Packet(std::string_view rest) {
    const auto take = taker_of(rest);
    while (!rest.empty()) {
      const std::uint64_t key = varint(take);
      const std::uint64_t field = key >> 3U;
      const std::uint64_t type = key & 7U;
      if (type == of_varint) {
        const std::uint64_t value = varint(take);
        if (field == own::version) version = value;
        if (field == own::track) track = value;
        if (field == own::unpacked_bytes) unpacked_bytes = value;
      } else if (type == of_bytes) {
        const std::string_view bytes = take(varint(take));
        if (field != own::header && field != own::events && field != own::ending) continue;
        kind = field;
        packed = bytes;
      } else if (type == of_64_bits || type == of_32_bits) {
        take(type == of_64_bits ? 8 : 4);
      } else {
        refuse_damage();
      }
    }
  }

  [[nodiscard]] std::string unpacked() const {
    constexpr std::uint64_t best_ratio = 1032;  // of deflate
    if (unpacked_bytes > std::min(best_ratio * packed.size(), limit::file_bytes)) refuse_damage();
    std::string bytes(unpacked_bytes, '\0');
    uLongf size = bytes.size();
    const int error = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                                 reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    if (error == Z_MEM_ERROR) throw std::bad_alloc();
    if (error != Z_OK || size != bytes.size()) refuse_damage();
    return bytes;
  }
};

/// Returns whether more is to come.
bool play(const Packet& packet, TracePlayer& player) {
  if (packet.kind == 0) return true;
  const std::string content = packet.unpacked();
  if (packet.kind == own::events) {
    player.turn_to(packet.track);
    std::string_view rest = content;
    const auto take = taker_of(rest);
    for (std::int64_t ns = 0; !rest.empty();) ns = player.decode(ns, [&] { return varint(take); });
    return true;
  }
  const Document document(content);
  if (packet.kind == own::header) {
    player.begin_rank(document.top());
    return true;
  }
  if (const std::uint64_t slices = document.top()["slices"].whole(); slices != player.slices())
    throw BadFile(fmt::format("the file has {} of its {} slices", player.slices(), slices));
  player.finish(document.top());
  return false;
}

}  // namespace

/// Before the name are the keys and lengths of the packet and of its field.
bool is_sonde_perfetto(std::string_view start) {
  constexpr std::size_t before_name = 6;
  return start.size() > before_name && start[0] == '\n' &&
         start.substr(before_name).starts_with(own::format_name);
}

void play_perfetto(File& file, TracePlayer& player) {
  const auto take = [&](std::uint64_t count) {
    if (count > limit::file_bytes) refuse_damage();
    const std::string_view bytes = file.next_bytes(count);
    if (bytes.size() < count) throw BadFile("it ends before its metadata: the file is cut short");
    return bytes;
  };
  for (std::size_t number = 1;; ++number) {
    try {
      if (varint(take) != (own::packet << 3U | of_bytes)) refuse_damage();
      const Packet packet(take(varint(take)));
      if (number == 1) check_version(packet.version, own::latest_version);
      if (!play(packet, player)) return;
    } catch (const BadFile& error) {
      throw BadFile(fmt::format("packet {}: {}", number, error.what()));
    }
  }
}

}  // namespace sonde::input
