#include "base/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace slowlight {
namespace {

using Cell = Table::Cell;

/// Replaces some characters, and makes a space of control characters.
std::string escaped(const std::string& text, const std::map<char, std::string>& replacements) {
  std::string result;
  for (const char letter : text) {
    const auto found = replacements.find(letter);
    result += found != replacements.end() ? found->second : std::string(1, letter >= 0 && letter < ' ' ? ' ' : letter);
  }
  return result;
}

std::string with_backslashes(const std::string& text, std::string_view special, std::map<char, std::string> others) {
  for (const char letter : special) {
    others[letter] = {'\\', letter};
  }
  return escaped(text, others);
}

/// The heading and the rows, each as one line of its cells.
template <class Show>
std::vector<std::string> lines_of(const Table& table, std::string_view separator, const Show& show) {
  std::vector<std::string> lines;
  const auto add = [&](const auto& cells) {
    std::vector<std::string> words(cells.size());
    for (std::size_t column = 0; column < cells.size(); ++column) {
      words[column] = show(Cell(cells[column]), column);
    }
    lines.push_back(fmt::format("{}", fmt::join(words, separator)));
  };
  add(table.heading);
  std::ranges::for_each(table.rows, add);
  return lines;
}

bool holds_numbers(const Table& table, std::size_t column) {
  return std::ranges::any_of(table.rows, [&](const std::vector<Cell>& row) { return row[column].is_number; });
}

}  // namespace

Table::Cell::Cell(double value, int digits)
    : shown(std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "undefined"),
      is_number(true),
      exact(std::isfinite(value) ? fmt::format("{:.12g}", value) : "nan") {}

Table::Cell Table::Cell::figure(const std::string& text) {
  Cell cell(text);
  cell.is_number = true;
  cell.exact = text;
  return cell;
}

std::string Table::plain() const {
  std::vector<std::size_t> widths(heading.size());
  lines_of(*this, "", [&](const Cell& cell, std::size_t column) {
    widths[column] = std::max(widths[column], cell.shown.size());
    return "";
  });
  std::vector<std::string> lines = lines_of(*this, "  ", [&](const Cell& cell, std::size_t column) {
    return holds_numbers(*this, column) ? fmt::format("{:>{}}", cell.shown, widths[column])
                                        : fmt::format("{:<{}}", escaped(cell.shown, {}), widths[column]);
  });
  std::ranges::for_each(lines, [](std::string& line) { line.erase(line.find_last_not_of(' ') + 1); });
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string Table::csv() const {
  const auto show = [](const Cell& cell, std::size_t /*column*/) {
    if (cell.is_number) {
      return cell.exact;
    }
    // A spreadsheet would run text that begins like a formula.
    const std::string text =
        fmt::format("{}{}", cell.shown.find_first_of("=+-@") == 0 ? "'" : "", escaped(cell.shown, {{'"', "\"\""}}));
    return text.find_first_of(",\"") == std::string::npos ? text : fmt::format("\"{}\"", text);
  };
  return fmt::format("{}\n", fmt::join(lines_of(*this, ",", show), "\n"));
}

std::string Table::markdown() const {
  std::vector<std::string> lines = lines_of(*this, " | ", [](const Cell& cell, std::size_t /*column*/) {
    return with_backslashes(cell.shown, "\\|*_`[]<>&~$", {});
  });
  std::vector<std::string_view> rule(heading.size());
  for (std::size_t column = 0; column < rule.size(); ++column) {
    rule[column] = holds_numbers(*this, column) ? "--:" : "---";
  }
  lines.insert(lines.begin() + 1, fmt::format("{}", fmt::join(rule, " | ")));
  return fmt::format("| {} |\n", fmt::join(lines, " |\n| "));
}

std::string Table::latex() const {
  std::vector<std::string> lines = lines_of(*this, " & ", [](const Cell& cell, std::size_t /*column*/) {
    return with_backslashes(cell.shown, "&%$#_{}",
                            {{'\\', "\\textbackslash{}"},
                             {'~', "$\\sim$"},
                             {'^', "\\^{}"},
                             {'<', "$<$"},
                             {'>', "$>$"},
                             {'|', "$|$"},
                             {'[', "{[}"},
                             {'*', "{*}"}});
  });
  std::string alignment;
  for (std::size_t column = 0; column < heading.size(); ++column) {
    alignment += holds_numbers(*this, column) ? 'r' : 'l';
  }
  std::string text = fmt::format("\\begin{{tabular}}{{{}}}\n\\hline\n{} \\\\\n\\hline\n", alignment, lines[0]);
  std::for_each(lines.begin() + 1, lines.end(), [&](const std::string& line) { text += line + " \\\\\n"; });
  return text + "\\hline\n\\end{tabular}\n";
}

}  // namespace slowlight
