find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(brood_python NB_SUPPRESS_WARNINGS NOMINSIZE
  src/arrays.cpp
  src/champion.cpp
  src/circuit_evaluator.cpp
  src/evaluators.cpp
  src/function.cpp
  src/host.cpp
  src/module.cpp
  src/options.cpp
  src/runs.cpp
  src/search.cpp
  src/simulator.cpp)
brood_portable_sources(brood_python src/conversion.cpp)
target_link_libraries(brood_python PRIVATE
  brood::experiment brood::operators brood::problems fmt::fmt)
brood_cold(brood_python)
brood_warnings(brood_python)

# The package is the prefix of an installation: lib/, include/ and bin/ lie beside its modules.
set_target_properties(brood_python PROPERTIES
  OUTPUT_NAME _core
  UNITY_BUILD_BATCH_SIZE 16
  INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}"
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/brood)
if(SKBUILD)
  install(TARGETS brood_python DESTINATION .)
endif()

# With these links, PYTHONPATH=BUILD/python imports the package as it is in the checkout.
file(GLOB modules CONFIGURE_DEPENDS brood/*.py)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/brood)
foreach(path IN LISTS modules ITEMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${CMAKE_CURRENT_BINARY_DIR}/brood/${name} SYMBOLIC)
endforeach()
