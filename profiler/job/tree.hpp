// Collective steps over a binomial tree: no rank talks to more than log2(ranks) others.
#pragma once

#include <algorithm>

#include "job/wire.hpp"
#include "model/ranks.hpp"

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

/// `combine(value, other)` takes in the value of the ranks that follow. Only the root has them all.
template <class T, class Combine>
T reduce(Ranks& ranks, int root, T value, Combine combine) {
  const Place place(ranks, root);
  for (const int child : place.children) combine(value, unpack<T>(ranks.receive(child)));
  if (place.parent) ranks.send(*place.parent, pack(value));
  return value;
}

/// As reduce(), and every rank gets the result.
template <class T, class Combine>
T agree(Ranks& ranks, T value, Combine combine) {
  value = reduce(ranks, 0, std::move(value), combine);
  const Place place(ranks, 0);
  if (place.parent) value = unpack<T>(ranks.receive(*place.parent));
  for (const int child : place.children) ranks.send(child, pack(value));
  return value;
}

}  // namespace sonde::job
