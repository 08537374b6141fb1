// A mutator for the readers. Changing bytes seldom leaves a file well-formed, so every other
// mutation instead puts an extreme in the place of one number.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  static constexpr std::array extremes{"0",
                                       "1",
                                       "2",
                                       "3",
                                       "-1",
                                       "65536",
                                       "2147483647",
                                       "-2147483648",
                                       "4294967296",
                                       "9223372036854775807",
                                       "-9223372036854775808",
                                       "18446744073709551615",
                                       "9e9",
                                       "1e308",
                                       "-1e308",
                                       "1e-320",
                                       "nan",
                                       "inf",
                                       "null"};
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  const std::size_t digit = text.find_first_of("0123456789", random() % (size + 1));
  if (digit == text.npos || random() % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  const char* const number = "0123456789.-";
  const std::size_t from = text.find_last_not_of(number, digit) + 1;
  text.replace(from, text.find_first_not_of(number, digit) - from,
               extremes[random() % extremes.size()]);
  text.resize(std::min(text.size(), room));
  std::ranges::copy(text, data);
  return text.size();
}
