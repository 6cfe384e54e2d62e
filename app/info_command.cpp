#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "base/table.hpp"
#include "codec/format/archive.hpp"
#include "grrt/pipeline/capture/capture_run.hpp"
#include "grrt/products/capture/capture_reader.hpp"
#include "grrt/products/ipole_image.hpp"

namespace slowlight {
namespace {

using Json = nlohmann::ordered_json;

Json describe_fluid(std::string_view kind, std::string_view format, const Simulation& simulation,
                    const DumpLayout& layout, const std::vector<double>& times_tg) {
  Json json{{"kind", kind},
            {"dump_format", format},
            {"states", times_tg.size()},
            {"first_time_M", times_tg.front()},
            {"last_time_M", times_tg.back()}};
  if (times_tg.size() > 1) {
    json["mean_cadence_M"] = (times_tg.back() - times_tg.front()) / static_cast<double>(times_tg.size() - 1);
  }
  const GivenParameters known = known_parameters(simulation);
  const int levels = simulation.mesh ? simulation.mesh->finest_level() + 1 : 1;
  json.update(
      Json{{"cells", simulation.cells},
           {"blocks", layout.blocks.block_at.size()},
           {"block_cells", mesh_parts(layout)[0].block_size},
           {"refined", simulation.mesh ? levels > 1 : layout.blocks.refined},
           {"levels", levels},
           {"coordinates", name_of(simulation.coordinates.system)},
           {"spin", known.spin ? Json(*known.spin) : Json()},
           {"gamma", known.gamma ? Json(*known.gamma) : Json()},
           {"r_in_M", simulation.inner_radius()},
           {"r_out_M", simulation.outer_radius()},
           {"fields", layout.datasets()},
           {"precision", layout.fields[layout.primitives[0].field].type == ValueType::kFloat64 ? "double" : "single"}});
  if (!simulation.obstacle.empty()) {
    json["cannot_be_rendered"] = simulation.obstacle;
  }
  return json;
}

Json describe_dumps(const DumpSeries& series, bool is_folder) {
  Json json = describe_fluid(is_folder ? "folder of dumps" : "dump", series.first.format, series.first.simulation,
                             series.first.layout, times_of(series.dumps));
  if (std::ranges::any_of(series.dumps, [&](const DumpEntry& dump) {
        return !is_same_mesh(dump.mesh, series.first.simulation.mesh);
      })) {
    json["mesh_changes"] = true;
  }
  json["bytes"] = series.stored_bytes;
  return json;
}

Json describe_archive(const Archive& archive) {
  const Manifest& manifest = archive.manifest();
  std::size_t state_bytes = 0;
  std::size_t state_values = 0;
  for (const FieldLayout& field : manifest.layout.fields) {
    state_bytes += manifest.layout.bytes_of(field);
    state_values += manifest.layout.bytes_of(field) / size_of(field.type);
  }
  Json json = describe_fluid("archive", manifest.dump_format, manifest.simulation, manifest.layout, manifest.times_tg);
  json.update(Json{{"dropped_fields", manifest.dropped},
                   {"format_version", manifest.version_as_read},
                   {"profile", manifest.settings.profile},
                   {"settings", describe(manifest.settings)},
                   {"anchors", manifest.anchors.size()},
                   {"bytes", archive.stored_bytes()},
                   {"decoded_bytes", state_bytes * manifest.times_tg.size()}});
  const auto add_sizes = [&](const std::string& name, const std::vector<FileEntry>& files, std::size_t states) {
    json[name + "_bytes"] = total_bytes(files);
    if (states > 0) {
      json["bits_per_" + name + "_value"] =
          8 * static_cast<double>(total_bytes(files)) / static_cast<double>(states * state_values);
    }
  };
  add_sizes("anchor", manifest.anchors, manifest.anchors.size());
  add_sizes("coded", manifest.groups, manifest.times_tg.size() - manifest.anchors.size());
  return json;
}

Json describe_image(const StoredImage& image) {
  const auto [i, q, u, v] = image.flux_jy();
  Json json{{"kind", image.is_polarized ? "image" : "unpolarized image"},
            {"pixels", {image.width, image.height}},
            {"fov_uas", image.fov_uas},
            {"frequency_Hz", image.frequency_hz},
            {"time_M", image.time_tg},
            {"I_Jy", i}};
  if (image.is_polarized) {
    json.update(Json{{"Q_Jy", q}, {"U_Jy", u}, {"V_Jy", v}});
  }
  return json;
}

Json describe_capture(const std::filesystem::path& path) {
  const CaptureReader reader(path);
  const CaptureRows columns = reader.read({});
  Json json{{"kind", "capture"},
            {"capture_version", kCaptureVersion},
            {"frames", reader.header().times_tg.size()},
            {"rays", reader.ray_count()},
            {"rows", reader.row_count()},
            {"bytes", std::filesystem::file_size(path)},
            {"input_digest", reader.header().input_digest}};
  std::ranges::for_each(columns.integers, [&](const auto& column) { json["columns"].push_back(column.first); });
  std::ranges::for_each(columns.reals, [&](const auto& column) { json["columns"].push_back(column.first); });
  return json;
}

std::string plain(const Json& value) {
  return value.is_string()         ? value.get<std::string>()
         : value.is_number_float() ? fmt::format("{:.8g}", value.get<double>())
                                   : value.dump();
}

Table table_of(const Json& json) {
  Table table{{"kind", plain(json["kind"])}};
  for (const auto& entry : json.items()) {
    const Json& value = entry.value();
    std::vector<std::string> words;
    std::transform(value.begin(), value.end(), std::back_inserter(words), plain);
    if (entry.key().ends_with("bytes")) {
      words[0] += " (" + format_bytes(value.get<std::size_t>()) + ")";
    }
    if (!words.empty() && entry.key() != "kind") {
      table.rows.push_back({entry.key(), fmt::to_string(fmt::join(words, value.front().is_number() ? " x " : ", "))});
    }
  }
  return table;
}

/// What a dump, a folder of dumps, an archive, an image or a capture holds, as a table or as JSON.
std::string describe_path(const std::filesystem::path& path, bool as_json, Reporter& reporter) {
  const Json json = looks_like_archive(path) ? describe_archive(open_archive(path, reporter))
                    : is_capture_file(path)  ? describe_capture(path)
                    : is_image_file(path)    ? describe_image(read_image(path))
                                             : describe_dumps(find_dumps(path, reporter, {.lets_mesh_change = true}),
                                                              std::filesystem::is_directory(path));
  return as_json ? json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n" : table_of(json).plain();
}

}  // namespace

void add_info_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string path;
    bool json = false;
    std::vector<int> ray;
    int frame = 0;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("info", "Say what a dump, folder of dumps, archive, image or capture holds");
  command->add_option("PATH", arguments->path, "The file or folder")->required();
  CLI::Option* json = command->add_flag("--json", arguments->json, "Print JSON");
  CLI::Option* ray = command->add_option("--ray", arguments->ray, "Print the rows of a capture's pixel, as CSV")
                         ->expected(2)
                         ->type_name("X Y")
                         ->excludes(json);
  command->add_option("--frame", arguments->frame, "The frame of that ray (0)")->needs(ray);
  command->callback([arguments, &reporter] {
    fmt::print("{}", arguments->ray.empty()
                         ? describe_path(arguments->path, arguments->json, reporter)
                         : ray_csv(arguments->path, arguments->frame, arguments->ray[0], arguments->ray[1]));
  });
}

}  // namespace slowlight
