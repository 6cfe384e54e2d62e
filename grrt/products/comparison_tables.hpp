#pragma once

#include "base/table.hpp"
#include "grrt/products/comparison.hpp"

namespace slowlight {

/// A row for each model, frequency, blur and variant. For people, an error that may be noise is marked; for programs,
/// each floor has a column.
Table error_table(std::span<const Comparison> comparisons, bool for_programs);
/// Each archive's errors over those of each cadence, as in the DDC paper.
Table ratio_table(std::span<const Comparison> comparisons);
std::string comparison_json(std::span<const Comparison> comparisons);

/// One line that names the smallest variant whose errors are all within the tolerance.
std::string verdict(const Comparison& comparison);

}  // namespace slowlight
