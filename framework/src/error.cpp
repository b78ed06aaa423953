#include <brood/error.hpp>

#include <exception>

namespace brood::detail {

void rethrow_as_failure(const std::string& code, const std::string& when) {
  try {
    throw;
  } catch (const std::exception& error) {
    throw Error(code + " failed " + when + ": " + error.what());
  } catch (...) {
    throw Error(code + " threw something other than an exception " + when);
  }
}

}  // namespace brood::detail
