#include <brood/error.hpp>
#include <brood/internal/register_bus.hpp>

#ifdef BROOD_HAS_VERILATOR
#include <Vbrood_simulated.h>

#include "axi_master.hpp"
#endif

namespace brood::detail {

std::unique_ptr<RegisterBus> simulate_trainer() {
#ifdef BROOD_HAS_VERILATOR
  return std::make_unique<AxiMaster<Vbrood_simulated>>();
#else
  throw InputError("this Brood was built without Verilator 5; install it, and build again");
#endif
}

}  // namespace brood::detail
