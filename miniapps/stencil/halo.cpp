#include "miniapps/stencil/halo.hpp"

#include <sonde/sonde.hpp>

namespace stencil {

void Halo::pack(const Round& round) {
  SONDE_SCOPE("pack");
  fields_.pack(round.sends);
}

void Halo::send(const Round& round) {
  SONDE_SCOPE("send");
  const Mailbox mailbox = fields_.open_mailbox();
  const std::size_t bytes = fields_.plan().element_bytes;
  const auto space_for = [&](const Parcel& parcel, void* buffer) {
    return std::span(static_cast<std::byte*>(buffer) + parcel.offset * bytes,
                     parcel.box.points() * bytes);
  };
  for (const Parcel& parcel : round.receives) {
    messages_.receive(parcel.peer, parcel.tag, space_for(parcel, mailbox.incoming));
  }
  for (const Parcel& parcel : round.sends) {
    messages_.send(parcel.peer, parcel.tag, space_for(parcel, mailbox.outgoing));
  }
}

void Halo::receive(const Round& round) {
  {
    SONDE_SCOPE("wait");
    messages_.wait();
  }
  SONDE_SCOPE("unpack");
  fields_.unpack(round.receives);
}

void Halo::update_interior(const Update& update) {
  SONDE_SCOPE("interior");
  for (const Box& block : plan_.interior) {
    update(block);
    if (plan_.overlaps() && plan_.mode == HaloMode::full) messages_.poke();
  }
}

void Halo::exchange() {
  for (const Round& round : plan_.rounds) {
    pack(round);
    send(round);
    receive(round);
  }
}

void Halo::exchange_and(const Update& update) {
  if (!plan_.overlaps()) {
    exchange();
    return update_interior(update);
  }
  const Round& round = plan_.rounds.front();
  pack(round);
  if (fields_.packs_on_its_own_stream()) {  // queue the interior before waiting for the parcels
    update_interior(update);
    send(round);
  } else {
    send(round);
    update_interior(update);
  }
  receive(round);
  SONDE_SCOPE("boundary");
  for (const Box& slab : plan_.boundary) update(slab);
}

}  // namespace stencil
