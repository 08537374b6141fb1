// Hands the GPU's work over to the core.
#pragma once

#include "core/collector.hpp"
#include "sources/gpu/attribution.hpp"

namespace sonde::gpu {

/// What a collector needs of a vendor. Any thread may call each function.
struct Vendor {
  std::string library;          ///< the name of the tracing library, for messages
  model::SourceStatus failure;  ///< why the library did not start, if it did not
  /// Why there is no GPU, as far as is known without starting the driver, or an empty string. More
  /// is known once the program `has_run`.
  std::string (*absence)(bool has_run);
  void (*listening_begins)();
  void (*hurry)();  ///< records should not wait long for other records from now on
  /// Passes the records of finished work to the attribution. A final drain waits for the GPU first.
  void (*drain)(bool is_final);
  void (*add_omissions)(model::Omissions& omissions);
};

/// For one recording; the caller owns the collector. The arguments must outlive it.
core::Collector* open_collector(const Vendor& vendor, Attribution& attribution);

}  // namespace sonde::gpu
