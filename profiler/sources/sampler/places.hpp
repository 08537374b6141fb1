// The stack of a sample, as places in files. Both functions need the mutex of Code.
#pragma once

#include "sources/sampler/capture.hpp"
#include "sources/stacks/functions.hpp"

namespace sonde::sampler {

using Places = std::pmr::vector<stacks::Place>;  ///< the innermost first

inline Places places_of(const Sample& sample, stacks::Code& code) {
  Places places(&code.memory);
  for (const std::uintptr_t address : std::span(sample.addresses).first(sample.depth))
    places.push_back(code.map.place_of(address));
  return places;
}

/// A long run can have any number of stacks. Beyond these, they are kept whole only with
/// `callpath`.
constexpr std::size_t most_whole_stacks = 20'000;

/// Keeps what names the sample: the places up to the innermost that is Python's or the user's, or
/// up to the caller of the MPI or CUDA call that it is in.
inline void keep_inner_end(Places& places, stacks::CodeMap& map) {
  const auto is_of = [&](stacks::Origin origin) {
    return [&, origin](stacks::Place place) {
      return place.is_python() ? origin == stacks::Origin::user
                               : place.has_file() && map.file(place.file).origin == origin;
    };
  };
  const auto call = std::find_if(places.rbegin(), places.rend(), is_of(stacks::Origin::runtime));
  const auto user = std::find_if(call.base(), places.end(), is_of(stacks::Origin::user));
  if (places.end() - user <= 1) return;
  places.erase(user + 1, places.end());
  places.push_back({.address = frames_left_out});
}

}  // namespace sonde::sampler
