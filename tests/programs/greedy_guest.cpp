// Programs that need most of the memory or the disk for themselves.

#include <thread>

#include "tests/programs/managed.hpp"

namespace {

std::size_t number(std::size_t index) { return std::stoul(arguments.at(index)); }

void visit_paths(std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) SONDE_SCOPE("path " + std::to_string(index));
}

void make_events(std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) SONDE_SCOPE("event");
}

/// Arguments: the paths, the threads that visit them, and the bytes that it then allocates.
void memory() {
  std::vector<std::jthread> team(number(1));
  for (std::jthread& thread : team) thread = std::jthread(visit_paths, number(0));
  visit_paths(number(0));
  team.clear();
  [[maybe_unused]] static void* volatile kept = ::operator new(number(2));
  std::puts("result");
}

/// Arguments: the paths, the events, and the bytes of the file `result`, which it leaves to exit()
/// to write.
void disk() {
  visit_paths(number(0));
  make_events(number(1));
  std::this_thread::sleep_for(std::chrono::milliseconds(30));  // for an interim profile
  std::FILE* file = std::fopen("result", "w");
  std::setvbuf(file, new char[number(2) + 4096], _IOFBF, number(2) + 4096);
  for (std::size_t count = number(2); count > 0; --count) std::fputc('r', file);
  std::puts("result");
}

/// Arguments: the events before and after each piece of the file `result`, the pieces, and their
/// bytes.
void growing_file() {
  std::FILE* file = std::fopen("result", "w");
  const std::string piece(number(2), 'r');
  for (std::size_t count = number(1); count > 0; --count) {
    make_events(number(0));
    if (std::fputs(piece.c_str(), file) < 0 || std::fflush(file) != 0) std::exit(1);
  }
  std::puts("result");
}

/// Its stdin stays locked by a thread that waits for a line.
void reading_at_exit() {
  std::thread([] { std::getchar(); }).detach();
  while (::ftrylockfile(stdin) == 0) ::funlockfile(stdin);
  make_events(1);
  std::puts("result");
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"memory", memory},
               {"disk", disk},
               {"growing_file", growing_file},
               {"reading_at_exit", reading_at_exit}},
              argc, argv);
}
