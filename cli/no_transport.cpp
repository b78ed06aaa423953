// Stands in for MPI in a build without it.
#include <brood/error.hpp>

#include "transport.hpp"

namespace brood::cli::transport {
namespace {

[[noreturn]] void refuse() {
  throw InputError(
      "this brood was built without MPI, so its ranks cannot share islands or a study");
}

}  // namespace

Place start() { refuse(); }

void finish() {}
void abort(int /*status*/) {}

std::vector<std::string> exchange(const std::vector<std::string>& /*messages*/) { refuse(); }

std::vector<std::string> share(const std::string& /*message*/, std::size_t /*ranks*/) { refuse(); }

}  // namespace brood::cli::transport
