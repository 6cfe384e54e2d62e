#pragma once

// The one scalar that a render may load beside the primitives, for the temperature of the electrons.

#include "fluid/readers/dump_header.hpp"

namespace slowlight {

/// Its name in the layout, such as `prims.Kel_Howes` or `prims[9]`, or nothing if none is needed. That is `entropy`,
/// which may also be named as in `Kel_Howes` or by the dump's `prim_names`; or else the fluid's temperature, in a run
/// with molecular weights. Throws an InputError that lists the names.
std::string electron_field(const Simulation& simulation, const DumpLayout& layout, const std::string& entropy);

/// Takes a name from `electron_field`.
ChannelPlace find_scalar(const DumpLayout& layout, const std::string& field);

}  // namespace slowlight
