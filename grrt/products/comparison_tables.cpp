#include "grrt/products/comparison_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.hpp"

namespace slowlight {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// One block of rows.
struct Setup {
  const Comparison& model;
  std::size_t frequency;
  double blur_uas;

  const Differences& of(const VariantResult& variant) const {
    return (blur_uas > 0 ? variant.blurred : variant.sharp)[frequency];
  }
  std::vector<Table::Cell> cells() const { return {model.name, {model.frequencies_hz[frequency] / 1e9, 6}, blur_uas}; }
};

std::vector<Setup> setups_of(std::span<const Comparison> comparisons) {
  std::vector<Setup> setups;
  for (const Comparison& model : comparisons) {
    for (int is_blurred = 0; is_blurred <= (model.blur_uas > 0 ? 1 : 0); ++is_blurred) {
      for (std::size_t frequency = 0; frequency < model.frequencies_hz.size(); ++frequency) {
        setups.push_back({model, frequency, is_blurred * model.blur_uas});
      }
    }
  }
  return setups;
}

void add_errors(const Setup& setup, const VariantResult& variant, bool for_programs, std::vector<Table::Cell>& row) {
  const Differences& differences = setup.of(variant);
  const StokesErrors errors = differences.pooled();
  const StokesErrors floors = setup.blur_uas > 0 ? Differences().pooled() : variant.floors[setup.frequency].pooled();
  for (std::size_t stokes = 0; stokes < errors.size(); ++stokes) {
    Table::Cell& cell = row.emplace_back(errors[stokes], 3);
    cell.shown = fmt::format("{}{}", errors[stokes] < 2 * floors[stokes] ? "~" : "", cell.shown);
  }
  row.insert(row.end(), {{differences.integrated(), 3}, {differences.worst_image(), 3}});
  if (for_programs) {
    row.insert(row.end(), floors.begin(), floors.end());
  } else {
    row.push_back(setup.blur_uas > 0 ? Table::Cell("") : Table::Cell(largest(floors), 2));
  }
  row.emplace_back(std::round(variant.bytes)).shown = format_bytes(static_cast<std::size_t>(variant.bytes));
  row.emplace_back(variant.seconds, 3);
}

OrderedJson errors_json(const Differences& differences) {
  return {{"pooled", differences.pooled()},
          {"integrated", differences.integrated()},
          {"worst_image", differences.worst_image()},
          {"by_image", differences.by_image()}};
}

OrderedJson variant_json(const Comparison& model, const VariantResult& variant) {
  OrderedJson json{
      {"name", variant.name},
      {"kind", std::array{"reference", "cadence", "archive", "fast_light"}[static_cast<std::size_t>(variant.kind)]},
      {"folder", variant.folder},
      {"cadence_M", variant.cadence_tg},
      {"bytes", std::llround(variant.bytes)},
      {"seconds", variant.seconds}};
  for (std::size_t frequency = 0; frequency < model.frequencies_hz.size(); ++frequency) {
    json["errors"].push_back(errors_json(variant.sharp[frequency]));
    json["errors"].back()["floor"] = variant.floors[frequency].pooled();
    if (model.blur_uas > 0) {
      json["blurred_errors"].push_back(errors_json(variant.blurred[frequency]));
    }
  }
  return json;
}

}  // namespace

Table error_table(std::span<const Comparison> comparisons, bool for_programs) {
  Table table{for_programs ? std::vector<std::string>{"model", "frequency_GHz", "blur_uas", "variant", "I", "Q", "U",
                                                      "V", "I_int", "worst_image", "floor_I", "floor_Q", "floor_U",
                                                      "floor_V", "bytes", "seconds"}
                           : std::vector<std::string>{"Model", "GHz", "Blur", "Variant", "I", "Q", "U", "V", "I_int",
                                                      "Worst", "Floor", "Size", "Seconds"}};
  for (const Setup& setup : setups_of(comparisons)) {
    for (const VariantResult& variant : setup.model.variants) {
      std::vector<Table::Cell>& row = table.rows.emplace_back(setup.cells());
      row.emplace_back(variant.name);
      add_errors(setup, variant, for_programs, row);
    }
  }
  return table;
}

Table ratio_table(std::span<const Comparison> comparisons) {
  Table table{{"Model", "GHz", "Blur", "Archive", "dt", "I", "Q", "U", "V", "I_int", "Max"}};
  const auto add_row = [&](const Setup& setup, const VariantResult& archive, const VariantResult& sparse) {
    std::vector<Table::Cell>& row = table.rows.emplace_back(setup.cells());
    row.insert(row.end(), {archive.name, sparse.cadence_tg});
    const Differences& above = setup.of(archive);
    const Differences& below = setup.of(sparse);
    std::vector<double> individual;
    for (std::size_t stokes = 0; stokes < 4; ++stokes) {
      row.emplace_back(share_of(above.pooled()[stokes], below.pooled()[stokes]), 3);
      for (std::size_t image = 0; image < above.by_image().size(); ++image) {
        individual.push_back(share_of(above.by_image()[image][stokes], below.by_image()[image][stokes]));
      }
    }
    row.insert(row.end(), {{share_of(above.integrated(), below.integrated()), 3}, {largest(individual), 3}});
  };
  for (const Setup& setup : setups_of(comparisons)) {
    for (const VariantResult& archive : setup.model.variants) {
      for (const VariantResult& sparse : setup.model.variants) {
        if (archive.kind == VariantKind::kArchive && sparse.kind == VariantKind::kCadence) {
          add_row(setup, archive, sparse);
        }
      }
    }
  }
  return table;
}

std::string comparison_json(std::span<const Comparison> comparisons) {
  OrderedJson json;
  for (const Comparison& model : comparisons) {
    OrderedJson entry{{"name", model.name},
                      {"folder", model.folder},
                      {"input", model.input.string()},
                      {"input_is_archive", model.input_is_archive},
                      {"mass_unit_g", model.mass_unit_g},
                      {"frequencies_Hz", model.frequencies_hz},
                      {"times_M", model.times_tg},
                      {"blur_uas", model.blur_uas},
                      {"tolerance", model.tolerance},
                      {"verdict", verdict(model)}};
    for (const VariantResult& variant : model.variants) {
      entry["variants"].push_back(variant_json(model, variant));
    }
    json["models"].push_back(entry);
  }
  return json.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

std::string verdict(const Comparison& comparison) {
  const auto error_of = [&](const VariantResult& variant) {
    std::vector<double> errors;
    for (const Differences& differences : comparison.blur_uas > 0 ? variant.blurred : variant.sharp) {
      errors.push_back(largest(differences.pooled()));
    }
    return largest(errors);
  };
  const std::span<const VariantResult> others = std::span(comparison.variants).subspan(1);
  if (others.empty() || std::isnan(error_of(others[0]))) {
    return fmt::format("{}: no error is defined, since the reference is dark.", comparison.name);
  }
  const std::string bar =
      fmt::format("within {:g}% in I, Q, U and V{}", 100 * comparison.tolerance,
                  comparison.blur_uas > 0 ? fmt::format(" after a blur of {:g} uas", comparison.blur_uas) : "");
  const VariantResult& best = *std::ranges::min_element(others, {}, [&](const VariantResult& variant) {
    const bool passes = error_of(variant) <= comparison.tolerance;
    return std::pair(!passes, passes ? variant.bytes : error_of(variant));
  });
  const std::string figures = fmt::format("{}, with {:.2g}% in {}", best.name, 100 * error_of(best),
                                          format_bytes(static_cast<std::size_t>(best.bytes)));
  return error_of(best) <= comparison.tolerance
             ? fmt::format("{}: the smallest variant {} is {}.", comparison.name, bar, figures)
             : fmt::format("{}: no variant is {}, so keep the reference. The closest is {}.", comparison.name, bar,
                           figures);
}

}  // namespace slowlight
