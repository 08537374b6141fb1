#include "output/matrix.hpp"

#include "output/table.hpp"

namespace sonde::output {
namespace {

constexpr std::size_t any_width = 80;

std::string whole_matrix(const model::Sheet& sheet) {
  std::vector<Heading> headings{{"From \\ To"}};
  std::vector<Line> lines;
  for (int from = 0; from < sheet.job_size; ++from) {
    headings.push_back({std::to_string(from)});
    Line& line = lines.emplace_back(Line{0, {std::to_string(from)}});
    for (int to = 0; to < sheet.job_size; ++to) {
      const auto pair = sheet.traffic.find({from, to});
      line.cells.push_back(pair == sheet.traffic.end() ? "" : std::to_string(pair->second.bytes));
    }
  }
  return "\nBytes from rank to rank:\n" + format_table(headings, std::move(lines), any_width);
}

std::string heaviest_pairs(const model::Sheet& sheet) {
  std::vector<std::pair<std::pair<int, int>, model::Amounts>> pairs(sheet.traffic.begin(),
                                                                    sheet.traffic.end());
  std::ranges::stable_sort(pairs, std::greater{}, [](const auto& p) { return p.second.bytes; });
  pairs.resize(std::min<std::size_t>(pairs.size(), 20));
  std::vector<Line> lines;
  lines.reserve(pairs.size());
  for (const auto& [ends, amounts] : pairs) {
    lines.push_back({0,
                     {std::to_string(ends.first), std::to_string(ends.second),
                      std::to_string(amounts.count), std::to_string(amounts.bytes)}});
  }
  return "\nThe heaviest traffic from rank to rank; sonde-profile has all:\n" +
         format_table({{"From"}, {"To"}, {"Messages"}, {"Bytes"}}, std::move(lines), any_width);
}

}  // namespace

std::string matrix_table(const model::Sheet& sheet) {
  if (sheet.caveats.unmeasured.contains(model::need::mpi)) return "";
  const auto size = static_cast<std::size_t>(sheet.job_size);
  return size * size <= model::Sheet::most_pairs ? whole_matrix(sheet) : heaviest_pairs(sheet);
}

}  // namespace sonde::output
