// One whole run of a lookup miniapp on any backend and any ranks: set-up, timing and verification.
#pragma once

#include "miniapps/common/result.hpp"
#include "miniapps/lookup/backend.hpp"
#include "miniapps/lookup/options.hpp"
#include "miniapps/lookup/reference.hpp"

namespace lookup {

/// The least that any variant must do, so that all stand on one roofline.
struct Work {
  double table_bytes;       ///< read once in a run, however many lookups there are
  double bytes_per_lookup;  ///< a few lookups read only this much each, and not the whole table
  double flops_per_lookup;
};

/// What the driver needs of a miniapp.
class Miniapp {
 public:
  virtual ~Miniapp() = default;

  /// Every rank calls this, before the others.
  virtual void make_data() = 0;

  virtual std::unique_ptr<Backend> make_backend(const Plan& plan) = 0;
  [[nodiscard]] virtual Reference reference() const = 0;

  [[nodiscard]] virtual Work work() const = 0;

  /// The original program's checksum for this problem, if it is on record.
  [[nodiscard]] virtual std::optional<std::uint64_t> known_checksum() const = 0;

  /// Such as "XSBench 20".
  [[nodiscard]] virtual std::string original() const = 0;
};

/// The same on every rank.
struct Outcome {
  miniapp::Timing timing;     ///< of the slowest rank
  std::uint64_t lookups = 0;  ///< of all ranks
  double rate = 0;
  std::uint64_t checksum = 0;
  miniapp::Verdict verdict = miniapp::Verdict::unverified;
  std::string explanation;  ///< of the verdict, if it needs one
};

/// Throws on every rank if, on any, a data set of `data_bytes` and the lookups do not fit.
void require_memory_for(const Options& options, const Plan& plan, std::uint64_t data_bytes,
                        const std::string& hint);

Outcome run(Miniapp& app, const Options& options, const Plan& plan);

}  // namespace lookup
