#include "output/matrix.hpp"

#include "output/table.hpp"

namespace sonde::output {
namespace {

constexpr std::size_t any_width = 80;

std::string whole_matrix(const model::Summary& summary) {
  std::vector<Heading> headings{{"From \\ To"}};
  for (int to = 0; to < summary.job_size; ++to) headings.push_back({std::to_string(to)});
  TextTable table(headings, any_width);
  for (int from = 0; from < summary.job_size; ++from) {
    Line line{0, {std::to_string(from)}};
    for (int to = 0; to < summary.job_size; ++to) {
      const auto pair = summary.traffic.find({from, to});
      line.cells.push_back(pair == summary.traffic.end() ? "" : std::to_string(pair->second.bytes));
    }
    table.add(line);
  }
  return "\nBytes from rank to rank:\n" + table.text();
}

std::string heaviest_pairs(const model::Summary& summary) {
  std::vector<std::pair<std::pair<int, int>, model::Amounts>> pairs(summary.traffic.begin(),
                                                                    summary.traffic.end());
  std::ranges::stable_sort(pairs, std::greater{}, [](const auto& p) { return p.second.bytes; });
  pairs.resize(std::min<std::size_t>(pairs.size(), 20));
  TextTable table({{"From"}, {"To"}, {"Messages"}, {"Bytes"}}, any_width);
  for (const auto& [ends, amounts] : pairs) {
    table.add({0,
               {std::to_string(ends.first), std::to_string(ends.second),
                std::to_string(amounts.count), std::to_string(amounts.bytes)}});
  }
  return "\nThe heaviest traffic from rank to rank; sonde-profile has all:\n" + table.text();
}

}  // namespace

std::string matrix_table(const model::Summary& summary) {
  if (summary.caveats.has_failed("mpi")) return "";
  const auto size = static_cast<std::size_t>(summary.job_size);
  return size * size <= model::Summary::most_pairs ? whole_matrix(summary)
                                                   : heaviest_pairs(summary);
}

}  // namespace sonde::output
