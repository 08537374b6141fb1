// Collective steps over a binomial tree: no rank talks to more than log2(ranks) others.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "job/wire.hpp"
#include "model/ranks.hpp"
#include "support/errors.hpp"

namespace sonde::job {

using model::Ranks;

/// One rank's place in the tree.
struct Place {
  Place(const Ranks& ranks, int root) {
    const int size = ranks.size();
    const int own = (ranks.rank() - root + size) % size;
    for (int step = 1; step < size; step *= 2) {
      if ((own & step) != 0) {
        parent = (own - step + root) % size;
        break;
      }
      if (own + step < size) children.push_back((own + step + root) % size);
    }
  }

  std::optional<int> parent;
  std::vector<int> children;  ///< their subtrees hold the following ranks, in order
};

namespace detail {

inline std::string failure_of(const Ranks& ranks, const std::exception& error) {
  return "rank " + std::to_string(ranks.world_rank()) + ": " + support::reason_of(error);
}

/// Does one step unless an earlier one has failed, here or on another rank. The messages go on
/// regardless, so that no rank is left waiting.
void attempt(const Ranks& ranks, std::string& failure, auto step) {
  try {
    if (failure.empty()) step();
  } catch (const std::exception& error) {
    failure = failure_of(ranks, error);
  }
}

/// A message is a value, or the reason why there is none; its last byte tells which.
void send(Ranks& ranks, int to, const auto& value, std::string& failure) {
  std::string bytes;
  attempt(ranks, failure, [&] { bytes = pack(value) + 'v'; });
  if (!failure.empty()) bytes = failure + 'f';
  ranks.send(to, bytes);
}

template <class T, class Use>
void receive(Ranks& ranks, int from, std::string& failure, Use use) {
  std::string bytes;
  try {
    bytes = ranks.receive(from);
  } catch (const std::bad_alloc&) {
    return attempt(ranks, failure, [] { throw std::bad_alloc(); });
  }
  if (failure.empty() && bytes.ends_with('f')) failure = bytes.substr(0, bytes.size() - 1);
  attempt(ranks, failure, [&] { use(unpack<T>(bytes)); });
}

/// Returns what went wrong in this rank's subtree, if anything did.
template <class T, class Combine>
std::string climb(Ranks& ranks, const Place& place, T& value, Combine combine) {
  std::string failure;
  for (const int child : place.children)
    receive<T>(ranks, child, failure, [&](T&& other) { combine(value, std::move(other)); });
  if (place.parent) send(ranks, *place.parent, value, failure);
  return failure;
}

}  // namespace detail

/// `combine(value, other)` takes in the value of the ranks that follow. Only the root has them all,
/// and only the root throws, whichever rank failed.
template <class T, class Combine>
T reduce(Ranks& ranks, int root, T value, Combine combine) {
  const Place place(ranks, root);
  const std::string failure = detail::climb(ranks, place, value, combine);
  if (!place.parent && !failure.empty()) throw std::runtime_error(failure);
  return value;
}

/// As reduce(), and every rank gets the result or the failure.
template <class T, class Combine>
T agree(Ranks& ranks, T value, Combine combine) {
  const Place place(ranks, 0);
  std::string failure = detail::climb(ranks, place, value, combine);
  if (place.parent)
    detail::receive<T>(ranks, *place.parent, failure, [&](T all) { value = std::move(all); });
  for (const int child : place.children) detail::send(ranks, child, value, failure);
  if (!failure.empty()) throw std::runtime_error(failure);
  return value;
}

}  // namespace sonde::job
