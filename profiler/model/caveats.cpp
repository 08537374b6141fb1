#include "model/caveats.hpp"

namespace sonde::model {

const SourceStatus& Caveats::of(std::string_view source) const {
  static const SourceStatus* const none = new SourceStatus;
  const auto found = sources.find(source);
  return found != sources.end() ? found->second : *none;
}

void Caveats::merge(const Caveats& other) {
  for (const auto& [name, more] : other.sources) {
    SourceStatus& status = sources[name];
    // A rank without a GPU must not hide the figures of a rank with one; its reason is still told.
    if (status.state != SourceStatus::measured && more.state != SourceStatus::unreported)
      status.state = more.state;
    if (status.reason.empty()) status.reason = more.reason;
    status.losses.dropped += more.losses.dropped;
    status.losses.invalid += more.losses.invalid;
    status.losses.unmatched += more.losses.unmatched;
    add_to(status.omissions, more.omissions);
  }
  if (mismatched_ends == 0) first_mismatch = other.first_mismatch;
  mismatched_ends += other.mismatched_ends;
  knows_gpu_gaps = knows_gpu_gaps || other.knows_gpu_gaps;
}

}  // namespace sonde::model
