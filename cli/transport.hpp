// What Ranks needs of MPI. Any failure there ends the job.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace brood::cli::transport {

struct Place {
  std::size_t rank;
  std::size_t size;
  /// Among the ranks on this machine.
  std::size_t local_rank;
};

Place start();
void finish();
/// Ends every rank.
void abort(int status);

std::vector<std::string> exchange(const std::vector<std::string>& messages);
std::vector<std::string> share(const std::string& message, std::size_t ranks);

}  // namespace brood::cli::transport
