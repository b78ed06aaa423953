// Everything that a plugin needs. It ends with:
//
//   BROOD_PLUGIN(registry) { registry.problem<Mine>("mine"); }
#pragma once

#include <brood/data.hpp>
#include <brood/detail/abi.hpp>
#include <brood/math.hpp>
#include <brood/registry.hpp>
#include <brood/vectors.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a parameter's name
#define BROOD_PLUGIN(registry)                                                       \
  extern "C" __attribute__((visibility("default"))) const char* brood_plugin_abi() { \
    return BROOD_ABI;                                                                \
  }                                                                                  \
  extern "C" __attribute__((visibility("default"))) void brood_plugin_register(      \
      brood::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
