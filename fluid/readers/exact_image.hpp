#pragma once

// A skeleton of an HDF5 file from which the very same bytes can be written again. Beside the hollow image, it has the
// file with the fields cut out, and says where each was.

#include "base/hdf5/hdf5.hpp"
#include "fluid/readers/dump_reader.hpp"
#include "fluid/readers/pieces.hpp"

namespace slowlight {

/// Returns the hollow image alone, unless each field is stored in one piece and as it lies in memory.
Bytes with_exact_image(Bytes hollow, const hdf5::File& file, const std::vector<std::string>& fields);
/// Of a skeleton of either kind.
Piece hollow_image_in(Piece skeleton);
/// Returns false, having written nothing, if the skeleton is hollow alone or a field is left out.
bool write_exact_image(const OpenFile& target, const DumpContents& contents);

}  // namespace slowlight
