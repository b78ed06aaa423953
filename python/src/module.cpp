#include <cstdint>

#include <brood/internal/plugin_compiler.hpp>
#include <brood/internal/plugins.hpp>
#include <brood/internal/register_bus.hpp>
#include <brood/version.hpp>

#include "bindings.hpp"

namespace brood::python {
namespace {

void raise_as(const char* kind, const std::string& message) {
  // A message may quote bytes of a file that are no UTF-8.
  const nb::object text =
      nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "backslashreplace"));
  const nb::object error = nb::module_::import_("brood._errors").attr(kind)(text);
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as("input_error", error.what());
  } catch (const Error& error) {
    raise_as("Error", error.what());
  }
}

/// Returns the kind and name of what it adds.
std::vector<std::pair<std::string, std::string>> load_plugin(Host& host,
                                                             const std::filesystem::path& file) {
  return host.work([&] {
    // Compiling apart from loading lets Ctrl-C through.
    detail::plugin_library(file, host.interrupted());
    const std::size_t before = host.registry().entries().size();
    experiment::load_named_plugin(host.registry(), file);
    std::vector<std::pair<std::string, std::string>> added;
    for (const Registry::Entry& entry : std::span(host.registry().entries()).subspan(before))
      added.emplace_back(entry.kind, entry.name);
    return added;
  });
}

void bind_host(nb::module_& module) {
  using WithoutGil = nb::call_guard<Inside, nb::gil_scoped_release>;
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(Inside::end_others));
  nb::class_<Host>(module, "Host")
      .def(nb::init<const std::string&, int>(), WithoutGil())
      .def_prop_ro("device", [](Host& host) { return host.context().device(); })
      .def_prop_ro("stream",
                   [](Host& host) {
                     return host.work([&] {
                       return reinterpret_cast<std::uintptr_t>(
                           detail::Engine::backend(host.context()).stream());
                     });
                   })
      .def("load_plugin", load_plugin);
  module.def("devices", Context::devices, WithoutGil());
  module.def("plugin_source", [](const std::string& text) { return detail::plugin_source(text); });
}

void bind_register_bus(nb::module_& module) {
  nb::class_<detail::RegisterBus>(module, "RegisterBus")
      .def("read", &detail::RegisterBus::read)
      .def("write", &detail::RegisterBus::write);
  module.def("simulate_trainer", detail::simulate_trainer);
}

}  // namespace
}  // namespace brood::python

NB_MODULE(_core, module) {
  using namespace brood::python;
  // Objects that a program still holds when it ends are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = std::string(brood::kVersion);
  bind_host(module);
  bind_register_bus(module);
  bind_arrays(module);
  bind_options(module);
  bind_function(module);
  bind_simulator(module);
  bind_search(module);
  bind_runs(module);
  bind_champion(module);
  bind_evaluators(module);
  bind_circuit_evaluator(module);
}
