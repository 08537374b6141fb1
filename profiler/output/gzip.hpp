#pragma once

#include <zlib.h>

#include <new>
#include <string>
#include <string_view>

namespace sonde::output {

/// One gzip stream, at the fastest setting.
class Gzip {
 public:
  Gzip() {
    constexpr int with_gzip_header = 16;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + with_gzip_header, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { deflateEnd(&stream_); }

  /// The next bytes of the stream, which may be none.
  std::string compress(std::string_view text, bool is_last) {
    constexpr uInt step = 1U << 16U;
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
    stream_.avail_in = static_cast<uInt>(text.size());
    std::string bytes;
    do {
      bytes.resize(bytes.size() + step);
      stream_.next_out = reinterpret_cast<Bytef*>(&bytes[bytes.size() - step]);
      stream_.avail_out = step;
      deflate(&stream_, is_last ? Z_FINISH : Z_NO_FLUSH);
    } while (stream_.avail_out == 0);
    bytes.resize(bytes.size() - stream_.avail_out);
    return bytes;
  }

 private:
  z_stream stream_{};
};

inline std::string gzipped(std::string_view text) {
  constexpr std::size_t piece = std::size_t{1} << 24U;
  Gzip gzip;
  std::string bytes;
  for (; text.size() > piece; text.remove_prefix(piece))
    bytes += gzip.compress(text.substr(0, piece), false);
  return bytes + gzip.compress(text, true);
}

}  // namespace sonde::output
