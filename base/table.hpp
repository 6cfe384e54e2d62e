#pragma once

#include <string>
#include <vector>

namespace slowlight {

/// Rows under a heading, for a terminal, a spreadsheet or a paper. Text stays text in each.
struct Table {
  struct Cell {
    Cell(std::string words) : shown(std::move(words)) {}  // NOLINT(google-explicit-constructor): rows are brace lists
    /// A value that is not finite is undefined.
    Cell(double value, int digits = 4);  // NOLINT(google-explicit-constructor)
    /// A number that has been formatted already.
    static Cell figure(const std::string& text);

    std::string shown;
    bool is_number = false;
    std::string exact;  ///< of a number, for CSV
  };

  std::vector<std::string> heading;
  std::vector<std::vector<Cell>> rows = {};

  std::string plain() const;
  std::string csv() const;
  std::string markdown() const;
  std::string latex() const;
};

}  // namespace slowlight
