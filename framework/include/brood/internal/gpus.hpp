#pragma once

namespace brood::detail {

/// Starts none of them. Throws InputError, with the reason, if there is none.
int count_gpus();

/// Whether only one process at a time may use that GPU.
bool is_exclusive(int ordinal);

}  // namespace brood::detail
