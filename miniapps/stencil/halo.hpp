// The schedules of a time step over ranks.
#pragma once

#include "miniapps/common/world.hpp"
#include "miniapps/stencil/fields.hpp"

namespace stencil {

class Halo {
 public:
  using Update = std::function<void(const Box&)>;

  /// Both must outlive this.
  Halo(const HaloPlan& plan, Fields& fields) : plan_(plan), fields_(fields) {}

  /// Brings the halo of the current level up to date, and calls `update` with boxes that cover the
  /// rank's points, each once the values that it reads are in place.
  void exchange_and(const Update& update);
  /// Only the first of those.
  void exchange();

 private:
  void pack(const Round& round);
  void send(const Round& round);
  void receive(const Round& round);
  void update_interior(const Update& update);

  const HaloPlan& plan_;
  Fields& fields_;
  miniapp::world::Messages messages_;
};

}  // namespace stencil
