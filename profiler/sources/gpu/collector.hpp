// Hands the GPU's work over to the core. The rest of sources/gpu, and each vendor, use none of the
// model's types for GPU work.
#pragma once

#include "core/listeners.hpp"
#include "sources/gpu/attribution.hpp"

namespace sonde::gpu {

/// What a collector needs of a vendor. Any thread may call each function.
struct Vendor {
  model::Needs feature;  ///< the reports that need this feature mention the omissions
  std::string library;   ///< the name of the tracing library, for messages
  std::string failure;   ///< why the library did not start, if it did not
  /// Why nothing can be measured, as far as is known without starting the driver, or an empty
  /// string. More is known once the program `has_run`.
  std::string (*problem)(bool has_run);
  void (*listening_begins)();
  void (*hurry)();  ///< records should not wait long for other records from now on
  /// Passes the records of finished work to the attribution. A final drain waits for the GPU first.
  void (*drain)(bool is_final);
  void (*add_omissions)(Omissions& omissions);
};

using Collector = core::GpuListener;

/// For one recording; the caller owns the collector. The arguments must outlive it.
Collector* open_collector(const Vendor& vendor, Attribution& attribution);

/// What the driver has done on the side, during a call.
enum class StartUp : std::uint8_t { created_context, loaded_module };
/// Counts the time since this thread opened the row as time of start-up.
void add_start_up_time(core::Node* row, StartUp what);

}  // namespace sonde::gpu
