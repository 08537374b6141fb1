#include "support/source_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "support/whole_file.hpp"

namespace sonde::support {
namespace {

constexpr off_t most_megabytes = 32;
constexpr std::size_t longest_line = 300;

/// Keeps the wanted lines of a text that comes byte by byte.
class LinePicker {
 public:
  LinePicker(const std::set<std::uint32_t>& wanted, std::map<std::uint32_t, std::string>& found)
      : next_(wanted.upper_bound(0)), end_(wanted.end()), found_(found) {}

  [[nodiscard]] bool is_done() const { return next_ == end_; }

  void take(char byte) {
    if (is_done() || (std::exchange(last_, byte) == '\r' && byte == '\n')) return;
    if (byte == '\n' || byte == '\r') return end_line();
    if (*next_ == number_ && line_.size() <= longest_line) line_ += byte;
  }

  /// The last line of a file may lack its end.
  void finish() {
    if (!line_.empty()) end_line();
  }

 private:
  void end_line() {
    if (*next_ != number_++) return;
    if (line_.size() > longest_line) {
      std::size_t cut = longest_line;  // not within a character of UTF-8, of at most four bytes
      while (cut > longest_line - 3 && (static_cast<unsigned char>(line_[cut]) & 0xC0U) == 0x80U)
        --cut;
      line_.replace(cut, line_.npos, "…");
    }
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (*next_ == 1 && line_.starts_with(byte_order_mark)) line_.erase(0, byte_order_mark.size());
    found_[*next_++] = std::exchange(line_, {});
  }

  std::set<std::uint32_t>::const_iterator next_;
  std::set<std::uint32_t>::const_iterator end_;
  std::map<std::uint32_t, std::string>& found_;
  std::uint32_t number_ = 1;
  std::string line_;
  char last_ = 0;
};

struct OpenFile {
  explicit OpenFile(const std::string& path)
      : fd(above_standard_streams(
            ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC))) {}
  OpenFile(const OpenFile&) = delete;
  ~OpenFile() {
    if (fd >= 0) ::close(fd);
  }

  int fd;
};

/// Returns the problem, if there is one.
std::string read_into(const std::string& path, LinePicker& picker, std::time_t& modified) {
  const auto reason = [] { return std::generic_category().message(errno); };
  constexpr const char* irregular = "Not a regular file";
  // Opening a device or a FIFO has effects, so the name is looked at first, and the file again.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return reason();
  if (!S_ISREG(status.st_mode) || path.find('\0') != path.npos) return irregular;
  const OpenFile file(path);
  if (file.fd < 0 || ::fstat(file.fd, &status) != 0) return reason();
  if (!S_ISREG(status.st_mode)) return irregular;
  modified = status.st_mtime;

  // The files of /proc pass for regular ones, but have the size 0, so nothing of them is read.
  const off_t size = std::min(status.st_size, most_megabytes * 1'000'000);
  std::vector<char> block(std::size_t{1} << 16U);
  for (off_t done = 0; done < size && !picker.is_done();) {
    const auto wanted = std::min(block.size(), static_cast<std::size_t>(size - done));
    const ssize_t count = ::read(file.fd, block.data(), wanted);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return reason();
    if (count == 0) break;
    std::for_each_n(block.begin(), count, [&](char byte) { picker.take(byte); });
    done += count;
  }
  if (size < status.st_size && !picker.is_done())
    return fmt::format("Only the first {} MB of a file are read", most_megabytes);
  picker.finish();
  return "";
}

}  // namespace

SourceExcerpt read_source_lines(const std::string& path, const std::set<std::uint32_t>& wanted) {
  SourceExcerpt excerpt;
  LinePicker picker(wanted, excerpt.lines);
  excerpt.problem = read_into(path, picker, excerpt.modified);
  return excerpt;
}

}  // namespace sonde::support
