#pragma once

// The results of version 0.1.0 have no checksums. Such a file counts as slowlight's only if all its contents have the
// form that slowlight writes.

#include "base/hdf5/hdf5.hpp"

namespace slowlight {

bool is_unedited_first_release_image(const hdf5::File& file);
/// Whether each line of a table or report has a form that we write under that file name.
bool has_only_our_lines(const std::string& name, std::string_view text, const std::string& last_column);

}  // namespace slowlight
