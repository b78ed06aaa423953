// The ranks that mpirun or srun has started, if one did.
#pragma once

#include <brood/experiment/ranks.hpp>

namespace brood::cli {

/// Whether join_ranks() would start MPI. A process must not fork after that.
bool is_launched();
const experiment::Ranks& join_ranks();
/// Ends this process's part.
void leave_ranks();
/// Gives rank 0 the time to report a fault that all ranks have, and to end the job.
void yield_to_leader();
/// After a failure, ends all ranks, which would otherwise wait for this one.
void abort_ranks(int status);

}  // namespace brood::cli
