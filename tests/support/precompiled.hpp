// What nearly every test file includes, and takes longest to parse.
#pragma once

#include <fmt/format.h>

#include <brood/evaluators/boolean.hpp>
#include <brood/search.hpp>

#include "support/catch.hpp"
