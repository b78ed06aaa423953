#pragma once

#include <stop_token>

namespace brood::cli {

/// From now on SIGINT, SIGTERM and SIGHUP only ask the run to stop. A second Ctrl-C ends it at
/// once.
void catch_stop_signals();

/// Is stopped once one of those is caught.
std::stop_token stop_token();

/// The signal that was caught, or 0.
int stop_signal();

/// As a shell gives it; 0 for no signal.
inline int exit_status_after(int signal) { return signal == 0 ? 0 : 128 + signal; }

/// Ends this process as if `signal` had not been caught, which is what stops a shell's loop too.
void die_of(int signal);

/// Turns a closed pipe or a file size limit from a silent death into a failed write.
void report_write_failures();

}  // namespace brood::cli
