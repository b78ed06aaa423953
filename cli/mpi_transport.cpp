#include <mpi.h>

#include <algorithm>
#include <cstdint>

#include "transport.hpp"

namespace brood::cli::transport {

Place start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  int size = 0;
  int local_rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  return {static_cast<std::size_t>(rank), static_cast<std::size_t>(size),
          static_cast<std::size_t>(local_rank)};
}

void finish() { MPI_Finalize(); }

void abort(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

std::vector<std::string> exchange(const std::vector<std::string>& messages) {
  // MPI counts in ints, so a long message goes in pieces.
  static constexpr std::size_t kPiece = std::size_t{1} << 30U;
  const auto piece = [](const std::string& message, std::size_t first) {
    return static_cast<int>(std::min(kPiece, message.size() - first));
  };
  std::vector<std::uint64_t> sizes(messages.size());
  std::ranges::transform(messages, sizes.begin(), &std::string::size);
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);

  std::vector<std::string> received(messages.size());
  std::vector<MPI_Request> requests;
  for (std::size_t peer = 0; peer < messages.size(); ++peer) {
    std::string& in = received[peer];
    const std::string& out = messages[peer];
    in.resize(sizes[peer]);
    for (std::size_t first = 0; first < in.size(); first += kPiece) {
      MPI_Irecv(&in[first], piece(in, first), MPI_BYTE, static_cast<int>(peer), 0, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
    for (std::size_t first = 0; first < out.size(); first += kPiece) {
      MPI_Isend(&out[first], piece(out, first), MPI_BYTE, static_cast<int>(peer), 0, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return received;
}

std::vector<std::string> share(const std::string& message, std::size_t ranks) {
  std::string all(message.size() * ranks, '\0');
  const auto bytes = static_cast<int>(message.size());
  MPI_Allgather(message.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, MPI_COMM_WORLD);
  std::vector<std::string> each(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank)
    each[rank] = all.substr(rank * message.size(), message.size());
  return each;
}

}  // namespace brood::cli::transport
