// What all OpenMP variants have in common.
#pragma once

#include "miniapps/lookup/backend.hpp"

namespace lookup {

class OpenmpBackend : public Backend {
 public:
  void wait() override {}

  void watch(Watch watch) override {
    slots_.resize(watch.capacity);
    seen_ = 0;
    probe_ = {watch, slots_.data(), &seen_};
  }

  std::vector<Observation> observations() override {
    return {slots_.data(), slots_.data() + std::min<std::size_t>(seen_, slots_.size())};
  }

 protected:
  Probe probe_;

 private:
  std::vector<Observation> slots_;
  unsigned long long seen_ = 0;
};

}  // namespace lookup
