#include "grrt/pipeline/model_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "grrt/config/config_text.hpp"

namespace slowlight {
namespace {

using Outcome = Score::Outcome;

/// Fills a table whose rows may lack some columns.
class TableBuilder {
 public:
  explicit TableBuilder(Jobs jobs) {
    for (const Key& key : config_keys()) {
      const bool is_listed = std::ranges::any_of(jobs, [&](const Job* job) {
        return std::ranges::count(job->config.choices, key.name, &SurveyChoice::key) > 0;
      });
      if (is_listed && std::ranges::count(listed_keys_, key.name, &Key::name) == 0) {
        listed_keys_.push_back(&key);
      }
    }
  }

  /// With what the model took from the lists.
  void begin_row(const Job& job) {
    table.rows.emplace_back(table.heading.size(), std::string());
    const RenderConfig& config = job.config;
    for (const Key* key : listed_keys_) {
      const auto choice = std::ranges::find(config.choices, key->name, &SurveyChoice::key);
      const std::string_view column = key->survey_column.value_or("");
      add(std::string(column.empty() ? key->leaf() : column),
          choice == config.choices.end() ? std::string() : cell_of(*choice, config));
      if (key->name == "input") {
        add("spin", {job.spin, 6});
      }
    }
  }

  void add(const std::string& name, const Table::Cell& cell) {
    const auto column = static_cast<std::size_t>(std::ranges::find(table.heading, name) - table.heading.begin());
    if (column == table.heading.size()) {
      table.heading.push_back(name);
      std::ranges::for_each(table.rows, [](std::vector<Table::Cell>& row) { row.emplace_back(std::string()); });
    }
    table.rows.back()[column] = cell;
  }

  Table table;

 private:
  static Table::Cell cell_of(const SurveyChoice& choice, const RenderConfig& config) {
    const KeyValue value = key_of(config, choice.key).form.write(config);
    const std::optional<LeadingNumber> number = value.is_users_text ? std::nullopt : leading_number(value.words.at(0));
    const double unit = choice.key == "camera.fov" ? config.black_hole.uas_per_rg() : 1;
    return number ? Table::Cell(number->value * unit, 6) : Table::Cell(choice.label);
  }

  std::vector<const Key*> listed_keys_;
};

std::string words_for(Outcome outcome) {
  constexpr std::array kWords{"passes", "fails", "not measured", "not excluded"};
  return kWords[static_cast<std::size_t>(outcome)];
}

std::string share_text(double share) {
  return std::isnan(share) ? "not measured" : fmt::format("{:.{}g}%", 100 * share, share < 0.995 ? 2 : 4);
}

std::string names_with(Outcome outcome, const Verdict& verdict, const Constraints& constraints) {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < verdict.scores.size(); ++index) {
    if (verdict.scores[index].outcome == outcome) {
      names.emplace_back(constraints.ranges[index].name);
    }
  }
  return fmt::format("{}", fmt::join(names, " "));
}

/// At the frequency nearest that of its fit. An extended run may have drifted from its target.
double mean_flux_jy(const Job& job) {
  const std::vector<double>& hertz = job.config.frequencies_hz;
  const auto nearest = std::ranges::min_element(
      hertz, {}, [&](double each) { return std::abs(std::log(each / job.fit.flux.frequency_hz)); });
  return job.means[nearest - hertz.begin()]["I_Jy"];
}

std::string cell_text(const Score& score) {
  if (score.outcome == Outcome::kNotMeasured) {
    return words_for(score.outcome);
  }
  return fmt::format("{} ({}{})",
                     std::isnan(score.mean) ? "none" : fmt::format("{:.3g} ± {:.2g}", score.mean, score.spread),
                     share_text(score.share), score.outcome == Outcome::kNotExcluded ? ", a lower bound" : "");
}

}  // namespace

Table survey_table(Jobs jobs, bool is_brief) {
  const std::vector<std::string> names = Measures::heading(is_brief);
  TableBuilder builder(jobs);
  for (const Job* job : jobs) {
    for (std::size_t frequency = 0; frequency < job->means.size(); ++frequency) {
      builder.begin_row(*job);
      builder.add("frequency_Hz", job->config.frequencies_hz[frequency]);
      builder.add("mass_unit_g", {job->fit.mass_unit_g, 5});
      std::ranges::for_each(names, [&](const std::string& name) { builder.add(name, job->means[frequency][name]); });
      for (std::size_t stokes = 0; stokes < 4 && !job->errors.empty(); ++stokes) {
        builder.add(fmt::format("error_{}", "IQUV"[stokes]), {job->errors[frequency][stokes], 2});
      }
      if (!is_brief) {
        builder.add("folder", job->config.output.filename().string());
      }
    }
  }
  return builder.table;
}

Table library_table(Jobs jobs, const Constraints& constraints, LibraryForm form) {
  TableBuilder builder(jobs);
  for (const Job* job : jobs) {
    const Verdict verdict = job->verdict.value_or(
        Verdict{.scores = std::vector<Score>(constraints.ranges.size()), .outcome = Outcome::kFails});
    const std::string failed = job->verdict ? names_with(Outcome::kFails, verdict, constraints) : "flux";
    const auto number = [](double value) { return std::isnan(value) ? Table::Cell::figure("not measured") : value; };
    builder.begin_row(*job);
    builder.add("mass_unit_g",
                job->verdict && job->fit.mass_unit_g > 0 ? Table::Cell(job->fit.mass_unit_g, 3) : std::string());
    builder.add("verdict", words_for(verdict.outcome));
    builder.add("inside_all", form == LibraryForm::kColumns ? number(verdict.joint_share)
                                                            : Table::Cell::figure(share_text(verdict.joint_share)));
    if (form != LibraryForm::kCells) {
      builder.add("mean_flux_Jy", number(job->verdict ? mean_flux_jy(*job) : kUnknown));
      builder.add("failed", failed.empty() && verdict.outcome == Outcome::kFails ? "inside_all" : failed);
    }
    for (std::size_t index = 0; index < verdict.scores.size(); ++index) {
      const Constraint& range = constraints.ranges[index];
      const Score& score = verdict.scores[index];
      if (form == LibraryForm::kCells) {
        // The space keeps its column apart from a listed key of the same name.
        builder.add(range.name + (range.is_confirmed ? " " : " (?)"), cell_text(score));
      } else if (form == LibraryForm::kColumns) {
        builder.add(range.name + ":mean", number(score.mean));
        builder.add(range.name + ":spread", number(score.spread));
        builder.add(range.name + ":share", number(score.share));
        builder.add(range.name + ":outcome", words_for(score.outcome));
      }
    }
    if (form == LibraryForm::kColumns) {
      builder.add("folder", job->config.output.filename().string());
    }
  }
  return builder.table;
}

std::string library_caption(const Constraints& constraints) {
  return fmt::format(
      "Each cell has the mean and the standard deviation over the frames, and the share of them inside the range. "
      "Images "
      "are blurred by {:g} uas. (?) marks a range that has not been confirmed against its source.",
      constraints.blur_uas);
}

}  // namespace slowlight
