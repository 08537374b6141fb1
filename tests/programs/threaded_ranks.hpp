// A job whose ranks are threads of one process; or calls one after another, since sends never wait.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "model/ranks.hpp"

struct Mailboxes {
  explicit Mailboxes(int ranks) : size(ranks), delivered(ranks) {}
  int size;
  std::mutex mutex;
  std::vector<std::condition_variable> delivered;                   ///< by receiver
  std::map<std::pair<int, int>, std::deque<std::string>> messages;  ///< by sender and receiver
};

class ThreadedRanks final : public sonde::model::Ranks {
 public:
  ThreadedRanks(Mailboxes& boxes, int rank) : boxes_(boxes), rank_(rank) {}
  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return boxes_.size; }

  void send(int to, std::string_view bytes) override { put(rank_, to, std::string(bytes)); }
  void post(int to, std::string bytes) override { put(anybody, to, std::move(bytes)); }
  std::string take() override { return receive(anybody); }

  std::string receive(int from) override {
    std::unique_lock lock(boxes_.mutex);
    boxes_.delivered[rank_].wait(lock, [&] { return boxes_.messages.contains({from, rank_}); });
    const auto box = boxes_.messages.find({from, rank_});
    std::string bytes = std::move(box->second.front());
    box->second.pop_front();
    if (box->second.empty()) boxes_.messages.erase(box);
    ++messages_received;
    bytes_received += bytes.size();
    return bytes;
  }

  std::size_t messages_received = 0;
  std::size_t bytes_received = 0;

 private:
  static constexpr int anybody = -1;

  void put(int from, int to, std::string bytes) {
    const std::scoped_lock lock(boxes_.mutex);
    boxes_.messages[{from, to}].push_back(std::move(bytes));
    boxes_.delivered[to].notify_all();
  }

  Mailboxes& boxes_;
  int rank_;
};
