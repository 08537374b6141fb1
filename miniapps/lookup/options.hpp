// The options that XSBench and rsbench share.
#pragma once

#include "miniapps/common/simd.hpp"
#include "miniapps/lookup/workload.hpp"

namespace lookup {

inline const std::vector<std::string> mode_names{"history", "event"};

struct Options {
  miniapp::CommonOptions common;
  Workload work;
  int variant = 0;
  std::uint64_t batch = largest_batch;
  bool is_split = false;
  bool is_async = false;
  miniapp::Simd simd = miniapp::Simd::automatic;
  std::vector<std::string> remarks;  ///< on options that were given and do not apply
};

/// Declares them, and settles them once the line is parsed.
class OptionReader {
 public:
  /// `history` has the default particles and lookups for each; in event mode, their product is the
  /// default. `variants` describes -k.
  OptionReader(miniapp::CommandLine& line, Workload history, const std::string& variants);
  OptionReader(const OptionReader&) = delete;
  OptionReader& operator=(const OptionReader&) = delete;

  /// As CommandLine::parse().
  std::optional<Options> parse(int argc, char** argv, std::string_view variants);

  [[nodiscard]] bool has_lookups() const { return lookups_.has_value(); }

 private:
  miniapp::CommandLine& line_;
  Options options_;
  std::optional<std::uint64_t> particles_;
  std::optional<std::uint64_t> lookups_;
  std::optional<std::uint64_t> variant_;
  std::optional<std::uint64_t> batch_;
};

/// Falls back to plain history mode, with a remark, where the device has no other.
void settle_variant(Options& options, const miniapp::Device& device);

/// This rank's lookups or particles.
Batch share_of(const Options& options);

/// Throws BadInput if the device's backend lacks that strategy.
Plan make_plan(const Options& options, int strategy, const miniapp::Device& device);

}  // namespace lookup
