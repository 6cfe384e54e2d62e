#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/encode_arguments.hpp"
#include "base/text.hpp"

namespace slowlight {
namespace {

/// Calls `assign(quantizer, number)` for words such as "12", which means every field, or "B=12".
template <class Assign>
void assign_by_field(const std::vector<std::string>& words, std::string_view option, CodecSettings& settings,
                     const Assign& assign) {
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    const std::string field = equals == std::string::npos ? "" : word.substr(0, equals);
    const auto number = leading_number(std::string_view(word).substr(equals + 1));
    if (!number || !number->rest.empty() || (!field.empty() && std::ranges::count(kPaperFields, field) == 0)) {
      throw InputError(fmt::format("cannot read `{} {}`. Give a number, or FIELD=number with one of: {}.", option, word,
                                   fmt::join(kPaperFields, ", ")));
    }
    for (std::size_t index = 0; index < kPaperFields.size(); ++index) {
      if (field.empty() || field == kPaperFields[index]) {
        assign(settings.quantizers[index], number->value);
      }
    }
  }
}

double parse_bound(const std::string& text) {
  const auto number = leading_number(text);
  if (!number || (!number->rest.empty() && number->rest != "%")) {
    throw InputError(
        fmt::format("cannot read `--bound {}`. Give a share such as 0.003, or a percentage such as 0.3%.", text));
  }
  // By way of its digits, so that 0.3% is the same bound as 0.003.
  return number->rest.empty() ? number->value : std::stod(fmt::format("{:.12g}", number->value / 100));
}

}  // namespace

void add_set_option(CLI::App& command, std::vector<std::string>& overrides) {
  command.add_option("--set", overrides, "Override a setting, as in --set camera.pixels=128")
      ->type_name("KEY=VALUE")
      ->expected(1)
      ->allow_extra_args(false)
      ->take_all();
}

void add_shard_option(CLI::App& command, std::string& shard) {
  command.add_option("--shard", shard, "Do part i of n, counted from 1, as in a job array")->type_name("I/N");
}

CLI::Validator real_range(double least, double most) {
  const auto refuse_nan = [](const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
  };
  return CLI::Range(least, most) & CLI::Validator(refuse_nan, "");
}

void add_given_options(CLI::App& command, GivenParameters& given) {
  command.add_option("--spin", given.spin, "For dumps that do not record it, as those of Athena++")
      ->check(real_range(-GivenParameters::kMostSpin, GivenParameters::kMostSpin));
  command.add_option("--adiabatic-index", given.gamma, "Likewise")
      ->check(real_range(GivenParameters::kLeastGamma, GivenParameters::kMostGamma));
}

void add_threads_option(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "CPU threads; every core by default")->check(CLI::Range(1, 4096));
}

void add_device_option(CLI::App& command, DeviceChoice& device) {
  const auto choose = [&device](const std::string& name) {
    device = name == "cpu" ? DeviceChoice::kCpu : name == "cuda" ? DeviceChoice::kCuda : DeviceChoice::kAuto;
  };
  command.add_option_function<std::string>("--device", choose, "Where to compute")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
}

void EncodeArguments::add_to(CLI::App& command, const std::string& dumps_help) {
  const auto list = [](CLI::Option* option) { option->delimiter(',')->allow_extra_args(false); };
  command.add_option("DUMPS", dumps, dumps_help)->required();
  command.add_option("ARCHIVE", archive, "A new folder, or an archive to continue")->required();
  command.add_option("--profile", profile_, "adaptive (the default), paper, or q4 to q16");
  command.add_option("--gop", gop_, "Intervals from one exact anchor to the next (25)");
  command.add_option("--bound", bound_, "adaptive: the largest error in any cell (0.3%)");
  command.add_option(
      "--cadence-share", cadence_share_,
      "adaptive: field errors as a share of those of keeping every fifth dump (0.45); 0 leaves only the bound");
  list(command.add_option("--bits", bits_, "Other profiles: bits for all fields, or as in uvec=6,B=14"));
  list(command.add_option("--percentile", percentiles_,
                          "Other profiles: the percentile that sets a scale, in the form of --bits"));
  list(command.add_option("--tile", tile_, "Other profiles: the cells that share a scale of u, as in 32,16,8"));
  list(command.add_option("--fields", fields_, "The datasets to keep beside the primitives; all by default"));
  add_given_options(command, given_);
  add_threads_option(command, threads_);
}

EncodeOptions EncodeArguments::options() const {
  CodecSettings settings = settings_of_profile(profile_).value_or(CodecSettings{.profile = profile_});
  const bool has_paper_options = !bits_.empty() || !percentiles_.empty() || !tile_.empty();
  if (settings.is_adaptive() ? has_paper_options : !bound_.empty() || cadence_share_) {
    throw InputError(
        settings.is_adaptive()
            ? "--bits, --percentile and --tile do not apply to the profile `adaptive`. Use --bound, or choose another "
              "--profile."
            : "--bound and --cadence-share apply only to the profile `adaptive`. Use --bits, or leave out --profile.");
  }
  if (!tile_.empty() && tile_.size() != 3) {
    throw InputError("--tile takes three numbers of cells, along r, theta and phi. Write it like --tile 32,16,8.");
  }
  settings.gop = gop_;
  settings.bound = bound_.empty() ? settings.bound : parse_bound(bound_);
  settings.cadence_share = cadence_share_.value_or(settings.cadence_share);
  std::ranges::copy(tile_, settings.u_tile.begin());
  assign_by_field(bits_, "--bits", settings, [](PaperQuantizer& quantizer, double bits) {
    if (bits != std::floor(bits) || std::abs(bits) > 1e6) {
      throw InputError(fmt::format("cannot use {:g} bits. Give a whole number from 4 to 16.", bits));
    }
    quantizer.bits = static_cast<int>(bits);
  });
  assign_by_field(percentiles_, "--percentile", settings,
                  [](PaperQuantizer& quantizer, double value) { quantizer.percentile = value; });
  return {settings, fields_, threads_, given_};
}

}  // namespace slowlight
