# The trainer's simulation, which becomes part of brood::problems.
find_program(BROOD_VERILATOR verilator)
if(BROOD_VERILATOR)
  execute_process(COMMAND ${BROOD_VERILATOR} --getenv VERILATOR_ROOT
    OUTPUT_VARIABLE verilator_root OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${BROOD_VERILATOR} --version OUTPUT_VARIABLE verilator_version)
endif()
if(verilator_version MATCHES "^Verilator [5-9]")
  set(BROOD_VERILATOR_INCLUDE ${verilator_root}/include CACHE INTERNAL "")
else()
  unset(BROOD_VERILATOR_INCLUDE CACHE)
  message(STATUS "Brood: no Verilator 5, so there is no --arithmetic rtl")
endif()

file(GLOB modules CONFIGURE_DEPENDS rtl/brood_*.sv)
set(BROOD_RTL ${CMAKE_CURRENT_SOURCE_DIR}/rtl/brood.sv ${modules} CACHE INTERNAL "")

# brood_verilate(TARGET NAME PARAMETERS SOURCE...) adds the design to a target, as the class VNAME,
# with the brood_parameters.svh of that folder.
function(brood_verilate target name parameters)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${folder}/V${name}.h ${folder}/all.cpp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
    COMMAND ${BROOD_VERILATOR} --cc -O3 --no-timing -Wno-fatal -Wno-lint -Wno-style -Wno-UNOPTFLAT
            --prefix V${name} --Mdir ${folder} --top-module brood_dqn -I${parameters} ${ARGN}
    COMMAND sh -c "cat ${name}/V*.cpp >${name}/all.cpp"
    DEPENDS ${ARGN} ${parameters}/brood_parameters.svh
    VERBATIM)
  target_sources(${target} PRIVATE ${folder}/all.cpp ${folder}/V${name}.h)
  target_include_directories(${target} SYSTEM PUBLIC
    ${folder} ${BROOD_VERILATOR_INCLUDE} ${BROOD_VERILATOR_INCLUDE}/vltstd)
  target_compile_definitions(${target} PUBLIC BROOD_HAS_VERILATOR)
  # It is Verilator's code, and with sanitizers it would take minutes to compile.
  set_source_files_properties(${folder}/all.cpp PROPERTIES
    COMPILE_OPTIONS "-w;-O2;-fno-sanitize=all" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

add_library(brood_hardware OBJECT sim/simulation.cpp)
target_include_directories(brood_hardware PRIVATE ${PROJECT_SOURCE_DIR}/problems/include)
target_link_libraries(brood_hardware PRIVATE brood::framework)
brood_warnings(brood_hardware)
if(BROOD_VERILATOR_INCLUDE)
  brood_verilate(brood_hardware brood_simulated ${CMAKE_CURRENT_SOURCE_DIR}/sim ${BROOD_RTL})
  set(runtime ${BROOD_VERILATOR_INCLUDE}/verilated.cpp ${BROOD_VERILATOR_INCLUDE}/verilated_threads.cpp)
  target_sources(brood_hardware PRIVATE ${runtime})
  set_source_files_properties(${runtime} PROPERTIES
    COMPILE_OPTIONS "-w;-O1;-fno-sanitize=all" SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_sources(brood_problems PRIVATE $<TARGET_OBJECTS:brood_hardware>)
