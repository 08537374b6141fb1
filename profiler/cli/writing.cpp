#include "cli/writing.hpp"

#include <fmt/core.h>

#include "cli/errors.hpp"
#include "output/gzip.hpp"
#include "support/whole_file.hpp"

namespace sonde::cli {

void protect(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing) &&
      std::filesystem::is_regular_file(input)) {
    throw BadInput(fmt::format("'{}' is the input, and would be overwritten; name another output",
                               output.string()));
  }
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  }
}

void put(const std::filesystem::path& output, std::string_view content) {
  if (output == "-") return print(content);
  support::replace_file(output, output.extension() == ".gz" ? output::gzipped(content) : content);
}

}  // namespace sonde::cli
