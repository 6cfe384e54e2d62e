#pragma once

#include <span>
#include <string>
#include <utility>

namespace slowlight {

/// The processes that share one job. This base is for those that meet only through files, as in a job array.
class Team {
 public:
  explicit Team(int own_index = 0, int member_count = 1) : index(own_index), count(member_count) {}
  virtual ~Team() = default;

  /// Whether the members run at the same time, so that `sum` and `wait` reach them.
  virtual bool is_connected() const { return false; }
  /// Replaces each value by its sum over the members.
  virtual void sum(std::span<double> /*values*/) {}
  virtual void wait() {}

  /// This member's contiguous part of so many items, as its first and its end.
  std::pair<std::size_t, std::size_t> part_of(std::size_t items) const {
    return {items * index / count, items * (index + 1) / count};
  }

  int index, count;
  /// Names the one command that started all members, if there is such a name.
  std::string launch;
};

}  // namespace slowlight
