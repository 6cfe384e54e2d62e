#include "bench/bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "base/files.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace slowlight {
namespace {

std::string processor_name() {
  std::ifstream table("/proc/cpuinfo");
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with("model name")) {
      return std::string(trimmed(std::string_view(line).substr(line.find(':') + 1)));
    }
  }
  return "unknown";
}

std::string cell_text(const BenchReport& value) {
  if (value.is_number_float()) {
    const double number = value.get<double>();
    return number >= 100 ? fmt::format("{:.0f}", number) : fmt::format("{:.3g}", number);
  }
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "-" : value.dump();
}

}  // namespace

BenchReport run_bench(const BenchOptions& options, Reporter& reporter) {
  ScratchFolder scratch(options.folder, "slowlight-bench-");
  if (options.keeps_files) {
    scratch.keep();
    reporter.note(fmt::format("The generated files stay in '{}'.", scratch.path().string()));
  }
  const Device device(choose_backend(options.device), options.threads);
  const SyntheticFlow flow(options.size.cells, device.threads());
  const BenchInput input(scratch.path(), flow, device.threads(), reporter);
  BenchReport report{
      {"benchmark", options.name},      {"version", SLOWLIGHT_VERSION},
      {"processor", processor_name()},  {"threads", device.threads()},
      {"device", device.description()}, {"cells", fmt::format("{}", fmt::join(flow.simulation().cells, " x "))}};
  const auto run = options.name == "paper"     ? bench_paper
                   : options.name == "movie"   ? bench_movie
                   : options.name == "lanes"   ? bench_lanes
                   : options.name == "mesh"    ? bench_mesh
                   : options.name == "capture" ? bench_capture
                                               : bench_codec;
  run({options, scratch.path(), input, reporter}, report);
  return report;
}

std::string bench_table(const BenchReport& report) {
  std::string text;
  for (const auto& entry : report.items()) {
    if (entry.key() != "results") {
      text += fmt::format("{:22} {}\n", entry.key(), cell_text(entry.value()));
    }
  }
  const BenchReport& rows = report.at("results");
  Table table{{}, std::vector<std::vector<Table::Cell>>(rows.size())};
  for (const auto& column : rows.front().items()) {
    table.heading.push_back(column.key());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const BenchReport& value = rows[row].at(column.key());
      table.rows[row].push_back(value.is_string() ? Table::Cell(cell_text(value))
                                                  : Table::Cell::figure(cell_text(value)));
    }
  }
  return text + "\n" + table.plain();
}

}  // namespace slowlight
