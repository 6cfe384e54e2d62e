#pragma once

namespace slowlight {

/// Makes Ctrl-C and SIGTERM remove unfinished files and say so before they end the process. It comes before any other
/// thread is started.
void handle_stop_signals();

}  // namespace slowlight
