// A job whose ranks are threads of one process; or calls one after another, since sends never wait.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "model/ranks.hpp"

struct Mailboxes {
  explicit Mailboxes(int ranks) : size(ranks) {}
  int size;
  std::mutex mutex;
  std::condition_variable delivered;
  std::map<std::pair<int, int>, std::deque<std::string>> messages;  ///< by sender and receiver
};

class ThreadedRanks final : public sonde::model::Ranks {
 public:
  ThreadedRanks(Mailboxes& boxes, int rank) : boxes_(boxes), rank_(rank) {}
  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return boxes_.size; }

  void send(int to, std::string_view bytes) override {
    const std::scoped_lock lock(boxes_.mutex);
    boxes_.messages[{rank_, to}].emplace_back(bytes);
    boxes_.delivered.notify_all();
  }

  std::string receive(int from) override {
    std::unique_lock lock(boxes_.mutex);
    boxes_.delivered.wait(lock, [&] { return boxes_.messages.contains({from, rank_}); });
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
  Mailboxes& boxes_;
  int rank_;
};
