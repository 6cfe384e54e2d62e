#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/table.hpp"
#include "codec/verify/field_score.hpp"

namespace slowlight {
namespace {

std::string figure(double value, std::string_view format) {
  return std::isnan(value) ? "undefined" : fmt::format(fmt::runtime(format), value);
}

double median(const std::vector<IntervalScore>& intervals, double (IntervalScore::*measure)() const) {
  std::vector<double> values;
  std::ranges::transform(intervals, std::back_inserter(values), std::mem_fn(measure));
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values.empty() ? std::nan("") : (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<Table::Cell> summary_row(const std::string& name, const std::vector<IntervalScore>& intervals) {
  double largest = std::nan("");
  for (const IntervalScore& interval : intervals) {
    largest = std::fmax(largest, interval.worst_ratio());
  }
  return {name,
          Table::Cell::figure(std::to_string(intervals.size())),
          Table::Cell::figure(std::to_string(std::ranges::count_if(intervals, &IntervalScore::passes))),
          Table::Cell::figure(figure(median(intervals, &IntervalScore::storage_ratio), "{:.3f}")),
          Table::Cell::figure(figure(median(intervals, &IntervalScore::worst_ratio), "{:.3f}")),
          Table::Cell::figure(figure(largest, "{:.3f}"))};
}

nlohmann::ordered_json to_json(const IntervalScore& interval) {
  nlohmann::ordered_json json{{"from", interval.from_tg},
                              {"to", interval.to_tg},
                              {"R_worst", interval.worst_ratio()},
                              {"worst_quantity", kQuantityNames[interval.worst_quantity()]},
                              {"R_storage", interval.storage_ratio()},
                              {"passes", interval.passes()},
                              {"archive_bytes", interval.archive_bytes},
                              {"sparse_bytes", interval.sparse_bytes}};
  for (int quantity = 0; quantity < kQuantities; ++quantity) {
    json["nrmse"][kQuantityNames[quantity]] = {{"decoded", interval.decoded_nrmse(quantity)},
                                               {"sparse", interval.sparse_nrmse(quantity)},
                                               {"ratio", interval.ratio(quantity)}};
  }
  return json;
}

/// From zero to a round number past 1 and past every point.
struct Axis {
  double tick;
  int ticks;

  explicit Axis(double largest) {
    const double least_tick = std::max(largest, 1.0) * 1.05 / 6;
    const double decade = std::pow(10, std::floor(std::log10(least_tick)));
    tick = decade * (least_tick <= 2 * decade ? 2 : least_tick <= 5 * decade ? 5 : 10);
    ticks = static_cast<int>(std::ceil(6 * least_tick / tick));
  }
  double share(double value) const { return value / (tick * ticks); }
};

}  // namespace

std::string score_table(const ArchiveScore& score) {
  const IntervalScore& whole = score.sequence;
  Table errors{{"NRMSE", "decoded", "sparse", "ratio"}};
  for (int quantity = 0; quantity < kQuantities; ++quantity) {
    errors.rows.push_back({std::string(kQuantityNames[quantity]),
                           Table::Cell::figure(figure(whole.decoded_nrmse(quantity), "{:.2e}")),
                           Table::Cell::figure(figure(whole.sparse_nrmse(quantity), "{:.2e}")),
                           Table::Cell::figure(figure(whole.ratio(quantity), "{:.3f}"))});
  }
  const Table intervals{
      {"Intervals", "count", "passing", "median R_storage", "median R_worst", "largest R_worst"},
      {summary_row("windows", score.windows), summary_row("blocks", score.blocks), summary_row("sequence", {whole})}};
  return errors.plain() + "\n" + intervals.plain() +
         fmt::format("\nR_worst {} ({})\nR_storage {:.3f}\n", figure(whole.worst_ratio(), "{:.3f}"),
                     kQuantityNames[whole.worst_quantity()], whole.storage_ratio());
}

std::string score_json(const ArchiveScore& score) {
  nlohmann::ordered_json json{{"sequence", to_json(score.sequence)}};
  for (const auto& [name, intervals] : {std::pair{"blocks", &score.blocks}, {"windows", &score.windows}}) {
    for (const IntervalScore& interval : *intervals) {
      json[name].push_back(to_json(interval));
    }
  }
  return json.dump(2) + "\n";
}

std::string score_plot(const ArchiveScore& score) {
  std::vector<IntervalScore> windows = score.windows;
  std::erase_if(windows, [](const IntervalScore& window) { return std::isnan(window.worst_ratio()); });
  double widest = 0;
  double highest = 0;
  for (const IntervalScore& window : windows) {
    widest = std::max(widest, window.storage_ratio());
    highest = std::max(highest, window.worst_ratio());
  }
  const Axis across(widest);
  const Axis up(highest);
  const auto x = [&](double value) { return 70 + 420 * across.share(value); };
  const auto y = [&](double value) { return 380 - 340 * up.share(value); };
  const auto label = [](double left, double top, std::string_view anchor, std::string_view text) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)"
                       "\n",
                       left, top, anchor, text);
  };
  std::string svg =
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="520" height="440" font-family="sans-serif" font-size="14">)"
      "\n"
      R"(<rect width="520" height="440" fill="white"/>)"
      "\n";
  svg += fmt::format(
      R"(<rect x="70" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="#e6f2e6" stroke="#5a8f5a" stroke-dasharray="5 4"/>)"
      "\n",
      y(1), x(1) - 70, 380 - y(1));
  svg += R"(<rect x="70" y="40" width="420" height="340" fill="none" stroke="black"/>)"
         "\n";
  for (int tick = 0; tick <= across.ticks; ++tick) {
    svg += label(x(tick * across.tick), 400, "middle", fmt::format("{:g}", tick * across.tick));
  }
  for (int tick = 0; tick <= up.ticks; ++tick) {
    svg += label(62, y(tick * up.tick) + 5, "end", fmt::format("{:g}", tick * up.tick));
  }
  for (const IntervalScore& window : windows) {
    svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="#1f5fa8" fill-opacity="0.6"/>)"
                       "\n",
                       x(window.storage_ratio()), y(window.worst_ratio()));
  }
  svg += label(280, 26, "middle",
               fmt::format("{} of {} windows beat the sparse dumps in bytes and in error",
                           std::ranges::count_if(windows, &IntervalScore::passes), windows.size()));
  return svg + label(280, 426, "middle", "R_storage") + R"svg(<g transform="rotate(-90)">)svg" +
         label(-210, 24, "middle", "R_worst") + "</g>\n</svg>\n";
}

}  // namespace slowlight
