#pragma once

#include "grrt/pipeline/sweep.hpp"

namespace slowlight {

using Jobs = std::span<const Job* const>;

/// A row for each frequency of each model that is done.
Table survey_table(Jobs jobs, bool is_brief);

enum class LibraryForm : std::uint8_t {
  kColumns,   ///< four for each range
  kCells,     ///< one for each range, for a paper
  kVerdicts,  ///< none
};

/// A row for each model. One without a verdict has failed to reach its flux.
Table library_table(Jobs jobs, const Constraints& constraints, LibraryForm form);
/// What its cells mean.
std::string library_caption(const Constraints& constraints);

}  // namespace slowlight
