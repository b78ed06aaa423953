#pragma once

#include <stdexcept>

namespace brood {

/// A failure while running: a device fault, a full disk. The command exits with status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Something that the user can put right: an option, a file. The command exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace brood
