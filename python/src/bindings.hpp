// Each function adds one part of the module. brood/_core.pyi describes them all.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <brood/inputs.hpp>

#include "host.hpp"

namespace brood::python {

using namespace nb::literals;

void bind_arrays(nb::module_& module);
void bind_options(nb::module_& module);
void bind_function(nb::module_& module);
void bind_simulator(nb::module_& module);
void bind_search(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_champion(nb::module_& module);
void bind_evaluators(nb::module_& module);
void bind_circuit_evaluator(nb::module_& module);

using Given = std::map<std::string, std::variant<std::vector<std::string>, Table, TruthTable, Map>>;
Settings settings_of(Given given);

}  // namespace brood::python
