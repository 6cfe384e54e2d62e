#include "fluid/readers/athenak_dump.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "fluid/readers/athenak_deck.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// The pieces are the ranks' folders with a newline after each, the name of the field's files, and then each file's
/// text and heads.
constexpr std::string_view kSkeletonLabel = "AthenaK skeleton\n";
constexpr const char* kCopyAgain = "Copy the dump again, or wait for it, or move it out of the folder.";

bool is_rank_folder(std::string_view name) {
  constexpr std::string_view kPrefix = "rank_";
  return name.size() == kPrefix.size() + 8 && name.starts_with(kPrefix) &&
         name.find_first_not_of("0123456789", kPrefix.size()) == std::string_view::npos;
}

bool has_field(const AthenakFile& file) {
  return std::ranges::any_of(file.variables(),
                             [](const std::string& name) { return name == "bcc1" || name == "bcc1_1st"; });
}

/// The ghost zones that are stored at each end of a block. Throws unless the file has whole blocks.
Index3 stored_ghosts(const AthenakFile& file, const InputDeck& deck) {
  const Index3 size = athenak_cells(deck, "meshblock", file.coarsening());
  const Index3 stored = file.head(0).stored_size();
  Index3 ghosts{};
  for (int axis = 0; axis < 3; ++axis) {
    if (stored[axis] == 1 && size[axis] > 1) {
      throw slice_of_a_mesh(fmt::format("its blocks have {} cells", fmt::join(stored, " x ")));
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    ghosts[axis] = (stored[axis] - size[axis]) / 2;
    if (stored[axis] != size[axis] + 2 * ghosts[axis] || ghosts[axis] < 0 || ghosts[axis] > 64) {
      throw FileFault(
          fmt::format(
              "its first block is not one of {} cells, as in a damaged file, or one written before 23 November 2022",
              fmt::join(size, " x ")),
          "Copy it again, or write it again with a later AthenaK.");
    }
  }
  return ghosts;
}

/// The files of all ranks that have this name.
std::vector<AthenakFile> open_series(const fs::path& folder, const std::vector<std::string>& ranks,
                                     const std::string& name, const InputDeck& deck, bool is_only_file) {
  std::vector<AthenakFile> files;
  for (const std::string& rank : ranks.empty() ? std::vector<std::string>(1) : ranks) {
    const fs::path path = folder / rank / name;
    if (!fs::exists(path)) {
      throw FileFault(fmt::format("the file of one of its ranks, '{}', is missing", path.string()), kCopyAgain);
    }
    try {
      if (AthenakFile& file = files.emplace_back(path); file.block_count() > 0) {
        stored_ghosts(file, deck);
        file.read_heads();
      }
    } catch (const NotADump&) {
      throw;
    } catch (const FileFault& cause) {
      throw FileFault(is_only_file ? cause.what() : fmt::format("in '{}', {}", path.string(), cause.what()),
                      cause.remedy);
    }
  }
  return files;
}

/// The deck names the output of the field, and says how far its numbers had come.
std::string find_field_file(const fs::path& path, const AthenakFile& fluid, const InputDeck& deck) {
  const std::string base = path.stem().stem().stem().string();
  const std::string extension = path.extension().string();
  std::vector<std::string> names{base + ".mhd_bcc" + path.stem().extension().string() + extension};
  for (const auto& [key, value] : deck.entries()) {
    if (const std::string block = key.substr(0, key.find('/')); key.ends_with("/variable") && value == "mhd_bcc") {
      const std::string series = base + "." + deck.word(block + "/id", value);
      const double next = deck.number(block + "/file_number", 0);
      for (const std::string& number :
           {path.stem().extension().string(), fmt::format(".{:05.0f}", next - 1), fmt::format(".{:05.0f}", next)}) {
        names.push_back(fmt::format("{}{}{}", series, number, extension));
      }
    }
  }
  for (const std::string& name : names) {
    std::error_code too_long;
    if (name.find('/') != std::string::npos || !fs::is_regular_file(path.parent_path() / name, too_long)) {
      continue;
    }
    if (const AthenakFile field(path.parent_path() / name); field.cycle() == fluid.cycle() && has_field(field)) {
      return name;
    }
  }
  throw NotADump(
      fmt::format("it lacks the magnetic field, and no file of `mhd_bcc` beside it, such as '{}', has its time",
                  names[0]),
      "Put that file beside it, or move it out of the folder. A run can write both as `mhd_w_bcc`.",
      NotADump::kWithoutField);
}

void require_in_place(const BlockHead& head, const Simulation& simulation) {
  const BlockMesh& mesh = *simulation.mesh;
  for (std::size_t face = 0; face < head.bounds.size(); ++face) {
    const auto axis = static_cast<int>(face / 2);
    const int cell = (head.location[axis] + static_cast<int>(face % 2)) * mesh.block_size()[axis];
    const double expected = simulation.centre(axis, mesh.face(axis, head.level, cell) - 0.5);
    const double slack = 0.1 * std::ldexp(simulation.step[axis], -head.level) + 1e-6 * simulation.outer_radius();
    if (!(std::abs(head.bounds[face] - expected) <= slack)) {
      throw FileFault(fmt::format("a block has a face at {} = {:g}, where its level and position put it at {:g}",
                                  "xyz"[axis], head.bounds[face], expected));
    }
  }
}

/// Those of all ranks. Throws unless the files are of one state and one output.
std::vector<BlockHead> heads_of(const std::vector<AthenakFile>& files, const AthenakFile& first) {
  std::vector<BlockHead> heads;
  for (const AthenakFile& file : files) {
    if (file.cycle() != first.cycle() || file.time_tg() != first.time_tg() || file.coarsening() != first.coarsening() ||
        file.variables() != files[0].variables() || file.value_bytes() != files[0].value_bytes()) {
      throw FileFault(fmt::format("'{}' has another time or other variables", file.path().string()), kCopyAgain);
    }
    for (std::size_t block = 0; block < file.block_count(); ++block) {
      heads.push_back(file.head(block));
      if (heads.back().range != heads.front().range) {
        throw FileFault("its blocks differ in size, as when the file is damaged, or not yet written to its end",
                        kCopyAgain);
      }
    }
  }
  if (heads.empty()) {
    throw FileFault("the truncated file has no blocks");
  }
  return heads;
}

std::shared_ptr<const BlockMesh> mesh_of(const AthenakDump& dump, const std::vector<BlockHead>& heads,
                                         const InputDeck& deck) {
  const int coarsening = dump.series[0][0].coarsening();
  std::vector<LeafBlock> leaves(heads.size());
  std::ranges::transform(heads, leaves.begin(),
                         [](const BlockHead& head) { return LeafBlock{head.level, head.location}; });
  try {
    return std::make_shared<BlockMesh>(athenak_cells(deck, "mesh", coarsening),
                                       athenak_cells(deck, "meshblock", coarsening), std::move(leaves));
  } catch (const MeshOverlap& overlap) {
    throw FileFault(
        overlap.what(),
        dump.ranks.empty() ? nullptr : "After a restart on fewer ranks, move the older files of the other ranks away.");
  } catch (const MeshGap&) {
    const auto names_a_block = [](const auto& entry) {
      return entry.first.ends_with("/gid") && !entry.second.starts_with('-');
    };
    if (heads.size() == 1 && std::ranges::any_of(deck.entries(), names_a_block)) {
      throw slice_of_a_mesh("it has one block");
    }
    if (!dump.ranks.empty()) {
      throw FileFault(
          fmt::format("the files of its {} leave a gap in its grid, so a rank's file is missing or truncated",
                      counted(dump.ranks.size(), "rank")),
          kCopyAgain);
    }
    throw FileFault(
        "its blocks leave a gap in its grid, so it is truncated, or is the file of one rank without the others",
        "Copy it again. The files of ranks must stay in their folders, `rank_00000000` and so on.");
  }
}

}  // namespace

std::vector<std::string> rank_folders(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (is_rank_folder(entry.path().filename().native())) {
      names.push_back(entry.path().filename());
    }
  }
  std::ranges::sort(names);
  return names;
}

AthenakDump AthenakDump::open(const fs::path& path) {
  const AthenakFile named(path);
  const InputDeck deck(named.deck_text());
  refuse_other_spacetimes(deck);
  athenak_primitives(named.variables());
  AthenakDump dump;
  fs::path folder = path.parent_path();
  if (const fs::path whole = fs::absolute(path).lexically_normal().parent_path();
      is_rank_folder(whole.filename().native())) {
    folder = is_rank_folder(folder.filename().native()) ? folder.parent_path() : whole.parent_path();
    dump.ranks = rank_folders(folder);
    // A run that was restarted with more ranks has no earlier dumps in the last folders.
    while (dump.ranks.size() > 1 && !fs::exists(folder / dump.ranks.back() / path.filename())) {
      dump.ranks.pop_back();
    }
  }
  dump.series.push_back(open_series(folder, dump.ranks, path.filename(), deck, dump.ranks.empty()));
  if (!has_field(named)) {
    dump.field_file_name = find_field_file(path, named, deck);
    dump.series.push_back(open_series(folder, dump.ranks, dump.field_file_name, deck, false));
  }
  return dump;
}

Bytes AthenakDump::skeleton() const {
  std::string folders;
  std::ranges::for_each(ranks, [&](const std::string& rank) { folders += rank + "\n"; });
  std::vector<Piece> pieces{bytes_of(folders), bytes_of(field_file_name)};
  for (const AthenakFile& file : std::views::join(series)) {
    pieces.insert(pieces.end(), {bytes_of(file.text()), file.heads()});
  }
  return join_pieces(kSkeletonLabel, pieces);
}

std::optional<AthenakDump> AthenakDump::from_skeleton(Piece skeleton) {
  const std::optional<std::vector<Piece>> pieces = split_pieces(kSkeletonLabel, skeleton, 4);
  if (!pieces) {
    return std::nullopt;
  }
  AthenakDump dump{.field_file_name = std::string(text_of((*pieces)[1]))};
  for (const std::string_view rank : split(text_of(pieces->front()), '\n')) {
    if (!rank.empty()) {
      dump.ranks.emplace_back(rank);
    }
  }
  // The names become paths when the dump is written.
  const std::string& name = dump.field_file_name;
  const std::size_t ranks = std::max<std::size_t>(dump.ranks.size(), 1);
  dump.series.resize(name.empty() ? 1 : 2);
  if (!std::ranges::all_of(dump.ranks, is_rank_folder) ||
      name.find_first_of(std::string_view("/\0", 2)) != std::string::npos || name == "." || name == ".." ||
      pieces->size() != 2 + 2 * ranks * dump.series.size()) {
    throw FileFault("its skeleton does not list its files");
  }
  for (std::size_t file = 0; file < ranks * dump.series.size(); ++file) {
    dump.series[file / ranks].emplace_back((*pieces)[2 + 2 * file], (*pieces)[3 + 2 * file]);
  }
  return dump;
}

DumpHeader AthenakDump::header() const {
  const AthenakFile& first = series[0][0];
  const InputDeck deck(first.deck_text());
  DumpHeader header{
      .time_tg = first.time_tg(), .simulation = athenak_simulation(deck, first.coarsening()), .reads_by_block = true};
  Simulation& simulation = header.simulation;
  for (const std::vector<AthenakFile>& files : series) {
    const std::vector<BlockHead> heads = heads_of(files, first);
    const BlockLayout blocks = BlockLayout::listed(
        static_cast<int>(heads.size()), stored_ghosts(*std::ranges::find_if(files, &AthenakFile::block_count), deck));
    const std::shared_ptr<const BlockMesh> mesh = mesh_of(*this, heads, deck);
    if (simulation.mesh && (*mesh != *simulation.mesh || blocks != header.layout.blocks)) {
      throw FileFault(fmt::format("its blocks, or their ghost zones, are not those of '{}'", field_file_name),
                      "Have the run write both as `mhd_w_bcc`.");
    }
    simulation.mesh = mesh;
    header.layout.blocks = blocks;
    std::ranges::for_each(heads, [&](const BlockHead& head) { require_in_place(head, simulation); });
    for (const std::string& name : files[0].variables()) {
      if (std::ranges::count(header.layout.fields, name, &FieldLayout::dataset) > 0) {
        throw FileFault(fmt::format("both it and '{}' have {}", field_file_name, name));
      }
      header.layout.fields.push_back(
          FieldLayout::of_listed_blocks(name, files[0].value_bytes() == 8 ? ValueType::kFloat64 : ValueType::kFloat32,
                                        heads[0].stored_size(), heads.size()));
    }
  }
  header.layout.find_primitives(athenak_primitives(header.layout.datasets()));
  header.clock =
      athenak_clock(first.time_tg(), first.time_digits(), first.cycle(), deck, simulation.mesh->finest_level());
  return header;
}

std::vector<fs::path> AthenakDump::relative_paths(const std::string& name) const {
  std::vector<fs::path> paths;
  for (std::size_t index = 0; index < series.size(); ++index) {
    for (std::size_t rank = 0; rank < series[index].size(); ++rank) {
      paths.push_back(fs::path(ranks.empty() ? "" : ranks[rank]) / (index == 0 ? name : field_file_name));
    }
  }
  return paths;
}

}  // namespace slowlight
