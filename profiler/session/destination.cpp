#include "session/destination.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <cstdlib>
#include <random>
#include <utility>

#include "config/grammar.hpp"
#include "output/gzip.hpp"
#include "session/run.hpp"
#include "support/draft_directory.hpp"
#include "support/errors.hpp"
#include "support/name_pattern.hpp"
#include "support/paths.hpp"

namespace sonde::session {
namespace {

namespace fs = std::filesystem;
using core::streams::Stream;

bool has_room(Stream stream, std::uint64_t taken, std::uint64_t more) {
  return support::has_room(core::streams::descriptor_of(stream), Destination::headroom(), taken,
                           more);
}

/// As Caliper makes them.
std::string unique_name() {
  constexpr std::string_view letters =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string name =
      fmt::format("{:%y%m%d-%H%M%S}_{}_", fmt::localtime(std::time(nullptr)), ::getpid());
  std::random_device random;
  for (int count = 0; count < 12; ++count) name += letters[random() % letters.size()];
  return name;
}

void tell_if_renamed(const fs::path& wanted, const fs::path& used, std::string_view because) {
  if (used == wanted) return;
  core::warn(fmt::format("'{}' {} and is kept; this report is in '{}'", wanted.string(), because,
                         used.string()));
}

/// An OTF2 archive is `name/`, `name.def` and the anchor `name.otf2`, which comes last.
std::array<fs::path, 3> parts_of(const fs::path& anchor) {
  return {fs::path(anchor).replace_extension(), fs::path(anchor).replace_extension(".def"), anchor};
}

}  // namespace

support::Headroom Destination::headroom() {
  constexpr std::uint64_t kib = 1024;
  constexpr std::uint64_t mib = kib * kib;
  if (stage_ == Stage::beside_program) return {mib, 7, 1024 * mib};
  // The destructors of libraries, and other ranks, may still write.
  return stage_ == Stage::at_exit ? support::Headroom{8 * kib, 1, 256 * mib} : support::Headroom{};
}

Destination::Destination(const config::Report& report)
    : pattern_(report.settings.output),
      extension_(report.settings.extension),
      append_(report.settings.append) {
  if (pattern_.empty() || standard_stream()) return;
  if (fs::path(pattern_).stem() == config::unique_stem) pattern_ = unique_name();
  if (!append_ && !extension_.empty() && extension_ != ".otf2" && is_compressed())
    extension_ = ".gz";
  pattern_ = support::joined(report.settings.directory, pattern_);
  if (fs::path(pattern_).is_absolute()) return;
  directory_ = this_run().directory.empty() ? fs::current_path() : this_run().directory;
}

std::optional<Stream> Destination::standard_stream() const {
  if (pattern_ == "stdout" || pattern_ == "/dev/stdout") return Stream::out;
  if (pattern_ == "stderr" || pattern_ == "/dev/stderr") return Stream::error;
  return std::nullopt;
}

void Destination::keep_streams() const {
  core::streams::keep(Stream::error);
  if (standard_stream() == Stream::out) core::streams::keep(Stream::out);
}

fs::path Destination::path_of(const std::string& name) const {
  fs::path path = directory_ / name;
  if (path.has_filename() && path.extension() != extension_ && !support::is_stream(path))
    path += extension_;
  return path;
}

/// The values of %keys% are not known yet: this is in the directory that comes before the first.
fs::path Destination::first_known_path() const {
  return path_of(support::name_before_keys(pattern_));
}

fs::path Destination::directory() const {
  if (pattern_.empty() || standard_stream() || support::is_stream(first_known_path())) return {};
  return first_known_path().parent_path();
}

void Destination::check() const {
  if (extension_ == ".otf2") {
    if (constexpr bool has_otf2 = SONDE_WITH_OTF2; !has_otf2) {
      throw config::ConfigError(
          "this build of Sonde has no OTF2: install libotf2 3 and build it again");
    }
    if (directory().empty())
      throw config::ConfigError("an OTF2 archive needs a path, not " + pattern_);
  }
  if (!pattern_.empty() && !standard_stream()) support::check_writable(first_known_path());
}

fs::path Destination::path(const model::Metadata& metadata) const {
  if (standard_stream()) return {};
  return path_of(support::expand_name(pattern_, metadata, [](const std::string& /*unknown*/) {}));
}

void Destination::put(const std::string& content, const model::Metadata& metadata) const {
  if (append_ && !standard_stream())
    return support::append_to_file(path(metadata), content, headroom());
  stream(producer_of(content), metadata);
}

support::Producer Destination::producer_of(const std::string& content) const {
  return [&](const auto& write) {
    extension_ == ".gz" ? write(output::gzipped(content)) : write(content);
  };
}

fs::path Destination::supersede(const fs::path& wanted, const support::Producer& produce) const {
  if (!interim_->used.empty() && wanted == interim_->wanted) {
    support::stream_beside_newer(interim_->used, produce,
                                 std::chrono::system_clock::time_point::max(), headroom());
    return std::exchange(interim_->used, {});
  }
  fs::path used = support::stream_beside_newer(wanted, produce, this_run().start, headroom());
  tell_if_renamed(wanted, used, "was written during this run");
  remove_interim();
  return used;
}

void Destination::write_interim(const std::string& content, const model::Metadata& metadata,
                                std::optional<int> rank) const {
  const fs::path wanted =
      rank ? support::tagged(path(metadata), fmt::format("rank-{}", *rank)) : path(metadata);
  interim_->used = supersede(wanted, producer_of(content));
  interim_->wanted = wanted;
}

void Destination::warn_of_interim(const std::exception& error) const {
  if (!std::exchange(interim_->has_warned, true))
    core::warn(
        fmt::format("flush.interval: {}; it is tried again each time", support::reason_of(error)));
}

void Destination::remove_interim() const {
  std::error_code ignored;
  if (!interim_->used.empty()) fs::remove(std::exchange(interim_->used, {}), ignored);
}

void Destination::write(const std::string& content, const model::Metadata& metadata) const try {
  put(content, metadata);
} catch (const std::exception& error) {
  if (!has_room(Stream::error, 0, content.size())) throw;
  core::warn(fmt::format("{}; the report follows here instead", support::reason_of(error)));
  core::streams::write(Stream::error, content);
}

void Destination::stream(const support::Producer& produce, const model::Metadata& metadata) const {
  if (const auto standard = standard_stream()) {
    std::uint64_t taken = 0;
    return produce([&](std::string_view piece) {
      if (!has_room(*standard, taken, piece.size()))
        throw std::runtime_error(
            fmt::format("cannot write to {}: {}", pattern_, support::too_little_disk_space));
      taken += piece.size();
      if (!core::streams::write(*standard, piece))
        throw std::runtime_error("cannot write to " + pattern_);
    });
  }
  supersede(path(metadata), produce);
}

void Destination::write_archive(
    const std::function<void(const std::string&, const std::string&)>& produce,
    const model::Metadata& metadata) const {
  const fs::path wanted = path(metadata);
  support::check_writable(wanted);
  const support::DraftDirectory draft(wanted.parent_path());
  produce(draft.path(), "trace");
  const auto made = parts_of(fs::path(draft.path()) / "trace.otf2");

  // Making the directory claims the name.
  auto parts = parts_of(wanted);
  const auto exists = [](const fs::path& part) { return fs::exists(fs::symlink_status(part)); };
  for (int number = 1; std::ranges::any_of(parts, exists) || !fs::create_directory(parts[0]);)
    parts = parts_of(support::numbered(wanted, number++));
  try {
    support::rename_all(made, parts);
  } catch (...) {
    ::rmdir(parts[0].c_str());
    throw;
  }
  tell_if_renamed(wanted, parts.back(), "or its directory is there already");
}

}  // namespace sonde::session
