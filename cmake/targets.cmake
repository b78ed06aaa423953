# brood_warnings(TARGET) turns on the project's compiler warnings.
function(brood_warnings target)
  set(flags -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)
  if(BROOD_WERROR)
    list(APPEND flags -Werror)
  endif()
  list(JOIN flags "," host_flags)
  # Clang blames us for a deprecated call inside libstdc++ 12's stable_sort, for Catch2's
  # __COUNTER__, and for loops that a sanitizer keeps out of vectors.
  set(clang_flags -Wno-deprecated-declarations -Wno-c2y-extensions -Wno-pass-failed
                  -Wno-unknown-warning-option)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${flags};-Wpedantic>"
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:${clang_flags}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_flags}>")
endfunction()

# brood_precompile(TARGET [HEADER...]) has a build with sanitizers, and the linter that reads it,
# parse the common headers once.
function(brood_precompile target)
  if(BROOD_SANITIZE)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional>
      <span> <string> <variant> <vector> <fmt/format.h> ${ARGN})
  endif()
endfunction()

# brood_use_eigen(TARGET). Eigen would otherwise split its sums by the processor's caches, and give
# other bits on another machine.
function(brood_use_eigen target)
  target_include_directories(${target} SYSTEM PRIVATE
    $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE EIGEN_NO_CPUID)
endfunction()

# brood_cold(TARGET) optimises less, for code that takes long to compile and no time to run.
function(brood_cold target)
  target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)
endfunction()

# brood_portable_batch(TARGET NAME FILE...) is brood_portable_sources(), but a unity build gives nvcc the
# files as one. CMake does so itself only from version 3.31.
function(brood_portable_batch target name)
  set(sources ${ARGN})
  if(CMAKE_UNITY_BUILD AND BROOD_HAS_CUDA)
    list(TRANSFORM sources REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
    list(JOIN sources "" includes)
    set(sources ${CMAKE_CURRENT_BINARY_DIR}/${name}_batch.cpp)
    file(CONFIGURE OUTPUT ${sources} CONTENT "${includes}" @ONLY)
  endif()
  brood_portable_sources(${target} ${sources})
endfunction()

# brood_add_library(NAME STATIC|SHARED FILE...) defines brood::NAME from the current folder.
function(brood_add_library name type)
  add_library(brood_${name} ${type} ${ARGN})
  add_library(brood::${name} ALIAS brood_${name})
  set_target_properties(brood_${name} PROPERTIES EXPORT_NAME ${name} UNITY_BUILD_BATCH_SIZE 16)
  install(TARGETS brood_${name} EXPORT brood)
  install(DIRECTORY include/ TYPE INCLUDE PATTERN *.in EXCLUDE PATTERN internal EXCLUDE)
  target_include_directories(brood_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  target_link_libraries(brood_${name} PRIVATE fmt::fmt)
  brood_warnings(brood_${name})
  brood_precompile(brood_${name})
endfunction()
