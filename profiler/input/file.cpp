#include "input/file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <utility>

namespace sonde::input {
namespace {

[[noreturn]] void cannot_read(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(),
                          fmt::format("cannot read '{}'", path.string()));
}

[[noreturn]] void refuse_size() {
  throw BadFile(
      fmt::format("it has more than {} MiB, which is the limit", limit::file_bytes >> 20U));
}

}  // namespace

File::File(const std::filesystem::path& path)
    : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_ && errno == ENOMEM) throw std::bad_alloc();
  if (!file_) cannot_read(path);
  read_more();
  if (text_.starts_with("\xEF\xBB\xBF")) taken_ = 3;
}

bool File::read_more() {
  constexpr unsigned step = 1U << 20U;
  if (text_.size() > limit::file_bytes) refuse_size();
  const std::size_t before = text_.size();
  text_.resize(before + step);
  const int count = gzread(file_.get(), &text_[before], step);
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_MEM_ERROR) throw std::bad_alloc();
  if (error == Z_ERRNO) cannot_read(path_);
  if (error != Z_OK)
    throw BadFile(
        fmt::format("byte {}: the compressed data is damaged or cut short", gzoffset(file_.get())));
  text_.resize(before + count);
  return count > 0;
}

std::string_view File::rest() {
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path_, no_size);
  if (!no_size && size > limit::file_bytes) refuse_size();
  while (read_more()) continue;
  return start();
}

bool File::next_line(std::string_view& line) {
  std::size_t end = text_.find('\n', taken_);
  while (end == text_.npos) {
    text_.erase(0, std::exchange(taken_, 0));
    const std::size_t searched = text_.size();
    if (!read_more()) break;
    end = text_.find('\n', searched);
  }
  if (taken_ == text_.size()) return false;
  line = start().substr(0, end - taken_);
  taken_ = end == text_.npos ? text_.size() : end + 1;
  return true;
}

std::string_view File::next_bytes(std::size_t count) {
  if (start().size() < count) text_.erase(0, std::exchange(taken_, 0));
  while (start().size() < count && read_more()) continue;
  const std::string_view bytes = start().substr(0, count);
  taken_ += bytes.size();
  return bytes;
}

}  // namespace sonde::input
