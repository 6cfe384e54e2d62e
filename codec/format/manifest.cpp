#include "codec/format/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/ranges.hpp"
#include "base/text.hpp"
#include "codec/format/byte_io.hpp"
#include "fluid/dumps/mesh_part.hpp"

namespace slowlight {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormatName = "slowlight-ddc";
constexpr int kNewestVersion = 2;
constexpr std::array<std::string_view, 3> kTypeNames{"float32", "float64", "int32"};

/// The last line holds the checksum of all before it.
std::string closing_line(std::string_view body) {
  return fmt::format("\"checksum\": \"{:016x}\"}}\n", checksum(bytes_of(body)));
}

Json to_json(const CodecSettings& settings) {
  Json json{{"profile", settings.profile}, {"gop", settings.gop}};
  if (settings.is_adaptive()) {
    json["bound"] = settings.bound;
    json["cadence_share"] = settings.cadence_share;
    return json;
  }
  for (std::size_t field = 0; field < kPaperFields.size(); ++field) {
    json[kPaperFields[field]] = {{"bits", settings.quantizers[field].bits},
                                 {"percentile", settings.quantizers[field].percentile}};
  }
  json["u_tile"] = settings.u_tile;
  return json;
}

Json to_json(const Simulation& simulation) {
  Json json{{"coordinates", name_of(simulation.coordinates.system)}, {"cells", simulation.cells}};
  for (const auto& [name, value] : simulation.named_values()) {
    json[name] = value;
  }
  return json;
}

Json to_json(const DumpLayout& layout) {
  const BlockLayout& blocks = layout.blocks;
  Json json{{"block_counts", blocks.counts},
            {"block_at", blocks.block_at},
            {"ghosts", blocks.ghosts},
            {"refined", blocks.refined}};
  for (const FieldLayout& field : layout.fields) {
    json["fields"].push_back({{"dataset", field.dataset},
                              {"type", kTypeNames[static_cast<int>(field.type)]},
                              {"components", field.components},
                              {"block_size", field.block_size},
                              {"block_stride", field.block_stride},
                              {"component_stride", field.component_stride},
                              {"cell_strides", field.cell_strides}});
  }
  json["primitives"] = transformed(layout.primitives, [](ChannelPlace at) { return Json{at.field, at.component}; });
  return json;
}

Json to_json(const std::vector<FileEntry>& files) {
  return transformed(files, [](const FileEntry& file) {
    return Json{file.bytes, fmt::format("{:016x}", file.header_checksum), file.largest_fluid_unit};
  });
}

std::size_t whole(const Json& json, std::size_t least, std::size_t most) {
  expect(json.is_number_unsigned() && json.get<std::size_t>() >= least && json.get<std::size_t>() <= most,
         "a number in it is out of range");
  return json.get<std::size_t>();
}

int small(const Json& json, int least, int most) { return static_cast<int>(whole(json, least, std::max(most, 0))); }

Index3 triple(const Json& json, int least, int most = 1 << 20) {
  return {small(json.at(0), least, most), small(json.at(1), least, most), small(json.at(2), least, most)};
}

CodecSettings read_settings(const Json& json) {
  CodecSettings settings{.profile = json.at("profile").get<std::string>(),
                         .gop = small(json.at("gop"), 1, kLongestGop)};
  if (settings.is_adaptive()) {
    json.at("bound").get_to(settings.bound);
    json.at("cadence_share").get_to(settings.cadence_share);
  } else {
    for (std::size_t field = 0; field < kPaperFields.size(); ++field) {
      const Json& quantizer = json.at(kPaperFields[field]);
      settings.quantizers[field] = {small(quantizer.at("bits"), 0, 64), quantizer.at("percentile").get<double>()};
    }
    settings.u_tile = triple(json.at("u_tile"), 0);
  }
  expect(!find_fault(settings), "its settings are impossible");
  return settings;
}

std::string read_format_name(const Json& json, const std::filesystem::path& archive) {
  const DumpFormat* format = dump_format_named(json.get<std::string>());
  if (format == nullptr) {
    throw InputError(
        fmt::format("cannot read '{}': its dumps have the format {}, and this slowlight reads only {} dumps. Use a "
                    "newer slowlight.",
                    archive.string(), json.dump(), list_dump_formats()));
  }
  return format->name;
}

Simulation read_simulation(const Json& json) {
  const auto system = coordinate_system_named(json.at("coordinates").get<std::string>());
  expect(system.has_value(), "its coordinates are unknown");
  Simulation simulation{.coordinates = {.system = system.value_or(CoordinateSystem::kEks)},
                        .cells = triple(json.at("cells"), 1)};
  for (const auto& [name, value] : simulation.named_values()) {
    json.at(name).get_to(*value);
  }
  expect(!find_fault(simulation), "its simulation is impossible");
  return simulation;
}

FieldLayout read_field(const Json& json, const BlockLayout& blocks) {
  const auto* const type = std::ranges::find(kTypeNames, json.at("type").get<std::string>());
  expect(type != kTypeNames.end(), "the type of a field is unknown");
  FieldLayout field{json.at("dataset").get<std::string>(), static_cast<ValueType>(type - kTypeNames.begin()),
                    small(json.at("components"), 1, 256), triple(json.at("block_size"), 1, 1 << 17)};
  double padded_cells = 1;
  for (int axis = 0; axis < 3; ++axis) {
    padded_cells *= static_cast<double>(field.block_size[axis]) * blocks.counts[axis] + (axis < 2 ? 7 : 0);
    expect(field.block_size[axis] > 2 * blocks.ghosts[axis], "a block is all ghost zones");
  }
  expect(padded_cells < 1.5 * kMostCells, "a field is too large");
  const std::size_t values = blocks.block_at.size() * field.components * volume(field.block_size);
  field.block_stride = whole(json.at("block_stride"), 0, values);
  field.component_stride = whole(json.at("component_stride"), 0, values);
  std::size_t last =
      (blocks.block_at.size() - 1) * field.block_stride + (field.components - 1) * field.component_stride;
  for (int axis = 0; axis < 3; ++axis) {
    field.cell_strides[axis] = whole(json.at("cell_strides").at(axis), 1, values);
    last += (field.block_size[axis] - 1) * field.cell_strides[axis];
  }
  expect(last < values, "the strides of a field reach outside it");
  return field;
}

DumpLayout read_layout(const Json& json, const Simulation& simulation) {
  DumpLayout layout{
      {triple(json.at("block_counts"), 1), {}, triple(json.at("ghosts"), 0, 64), json.at("refined").get<bool>()}};
  const Json& block_at = json.at("block_at");
  expect(block_at.size() == volume(layout.blocks.counts) && block_at.size() <= 1 << 20,
         "its blocks do not fill its grid");
  for (const Json& block : block_at) {
    layout.blocks.block_at.push_back(small(block, 0, static_cast<int>(block_at.size()) - 1));
  }
  expect(!json.at("fields").empty() && json.at("fields").size() <= 1024, "it has too many fields, or none");
  layout.fields = transformed(json.at("fields"), [&](const Json& field) { return read_field(field, layout.blocks); });
  for (int channel = 0; channel < kChannels; ++channel) {
    const Json& place = json.at("primitives").at(channel);
    const int field = small(place.at(0), 0, static_cast<int>(layout.fields.size()) - 1);
    layout.primitives[channel] = {field, small(place.at(1), 0, layout.fields[field].components - 1)};
    expect(layout.fields[field].block_size == layout.fields[layout.primitives[0].field].block_size,
           "its primitives differ in shape");
  }
  expect(layout.blocks.refined || mesh_parts(layout)[0].tiling.cells == simulation.cells,
         "its blocks do not fill its grid");
  return layout;
}

std::vector<FileEntry> read_files(const Json& json, std::size_t count) {
  expect(json.size() == count, "it lists the wrong number of files");
  return transformed(json, [](const Json& file) -> FileEntry {
    const std::size_t bytes = whole(file.at(0), 0, std::size_t{1} << 44);
    return {bytes, std::strtoull(file.at(1).get<std::string>().c_str(), nullptr, 16), whole(file.at(2), 0, bytes)};
  });
}

void read_states(const Json& json, Manifest& manifest) {
  json.at("times").get_to(manifest.times_tg);
  const std::vector<double>& times = manifest.times_tg;
  expect(!times.empty() && std::ranges::adjacent_find(times, std::greater_equal()) == times.end(),
         "its times do not rise");
  std::vector<int>& anchors = manifest.anchor_states;
  for (const Json& state : json.at("anchor_states")) {
    anchors.push_back(anchors.empty() ? small(state, 0, 0)
                                      : small(state, anchors.back() + 1, anchors.back() + manifest.settings.gop));
  }
  expect(!anchors.empty() && anchors.back() + 1 == std::ssize(times), "its last state is no anchor");
  manifest.anchors = read_files(json.at("anchor_files"), anchors.size());
  manifest.groups = read_files(json.at("group_files"), anchors.size() - 1);
}

}  // namespace

std::size_t total_bytes(const std::vector<FileEntry>& files) { return total_of(files, &FileEntry::bytes); }

int Manifest::version() const {
  return skipped_numbers.empty() && !layout.blocks.refined && simulation.coordinates.system <= CoordinateSystem::kWks
             ? 1
             : 2;
}

int Manifest::longest_gop() const {
  int longest = 1;
  for (int group = 0; group < group_count(); ++group) {
    longest = std::max(longest, states_of(group).count() - 1);
  }
  return longest;
}

int Manifest::file_number(int anchor) const {
  for (const int skipped : skipped_numbers) {
    anchor += skipped <= anchor ? 1 : 0;
  }
  return anchor;
}

std::vector<Gap> Manifest::gaps(std::span<const double> later_times_tg) const {
  std::vector<double> times = times_tg;
  times.insert(times.end(), later_times_tg.begin(), later_times_tg.end());
  std::vector<bool> is_suspect(times.size());
  for (int group = 0; group < group_count() && settings.gop > 1; ++group) {
    is_suspect[anchor_states[group]] = groups[group].bytes == 0;
  }
  return find_gaps(times, is_suspect);
}

void Manifest::append(const FileEntry& group, const FileEntry& anchor, std::span<const double> new_times_tg) {
  if (!anchors.empty()) {
    groups.push_back(group);
  }
  anchors.push_back(anchor);
  times_tg.insert(times_tg.end(), new_times_tg.begin(), new_times_tg.end());
  anchor_states.push_back(static_cast<int>(times_tg.size()) - 1);
}

void Manifest::keep_first(std::size_t anchor_count) {
  anchors.resize(anchor_count);
  anchor_states.resize(anchor_count);
  groups.resize(anchors.empty() ? 0 : anchor_count - 1);
  times_tg.resize(anchors.empty() ? 0 : anchor_states.back() + 1);
}

std::string manifest_text(const Manifest& manifest) {
  Json json{{"format", kFormatName},
            {"version", manifest.version()},
            {"settings", to_json(manifest.settings)},
            {"dump_format", lower_case(manifest.dump_format)},
            {"simulation", to_json(manifest.simulation)},
            {"layout", to_json(manifest.layout)},
            {"dropped", manifest.dropped},
            {"times", manifest.times_tg},
            {"anchor_states", manifest.anchor_states},
            {"anchor_files", to_json(manifest.anchors)},
            {"group_files", to_json(manifest.groups)}};
  if (manifest.version() > 1) {
    json["skipped_numbers"] = manifest.skipped_numbers;
  }
  std::string body = "{";
  for (const auto& entry : json.items()) {
    body += fmt::format("\"{}\": {},\n", entry.key(), entry.value().dump());
  }
  return body + closing_line(body);
}

bool has_manifest_checksum(std::string_view text) {
  return text.ends_with(closing_line(text.substr(0, text.size() - std::min(text.size(), closing_line("").size()))));
}

Manifest parse_manifest(const std::string& text, const std::filesystem::path& archive) {
  try {
    const Json json = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
      expect(depth < 16, "it is nested too deeply");
      return true;
    });
    expect(json.at("format").get<std::string>() == kFormatName, "it is not the manifest of a slowlight archive");
    const int version = small(json.at("version"), 1, 1 << 30);
    if (version > kNewestVersion) {
      throw InputError(fmt::format(
          "cannot read '{}': its {} says format version {}, and this slowlight reads up to version {}. Use a "
          "newer slowlight{}.",
          archive.string(), kManifestName, version, kNewestVersion,
          has_manifest_checksum(text) ? "" : "; or, if the file is damaged, run `slowlight repair`"));
    }
    expect_checksum(has_manifest_checksum(text), "its checksum does not match");
    Manifest manifest{read_settings(json.at("settings")), read_format_name(json.at("dump_format"), archive),
                      read_simulation(json.at("simulation"))};
    manifest.layout = read_layout(json.at("layout"), manifest.simulation);
    manifest.version_as_read = version;
    json.at("dropped").get_to(manifest.dropped);
    read_states(json, manifest);
    for (std::vector<int>& skipped = manifest.skipped_numbers;
         const Json& number : version > 1 ? json.at("skipped_numbers") : Json()) {
      skipped.push_back(small(number, skipped.empty() ? 0 : skipped.back() + 1, kMostFileNumbers));
    }
    return manifest;
  } catch (const Json::exception&) {
    throw Damage("it is not the JSON that a manifest must be");
  }
}

}  // namespace slowlight
