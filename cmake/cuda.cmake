include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)

# brood_enable_cuda(AUTO|ON|OFF) enables the CUDA language if it can, and sets BROOD_HAS_CUDA.
# It is a macro because enable_language() must run at file scope.
macro(brood_enable_cuda wanted)
  set(BROOD_HAS_CUDA OFF)
  string(TOUPPER "${wanted}" _brood_wanted)
  if(_brood_wanted)
    find_package(CUDAToolkit 12 QUIET)
    if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
      set(BROOD_HAS_CUDA ON)
    elseif(NOT _brood_wanted STREQUAL "AUTO")
      message(FATAL_ERROR "BROOD_CUDA is on, but no CUDA Toolkit 12 or later was found")
    endif()
  endif()

  if(BROOD_HAS_CUDA AND NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "CUDA compiler")
  endif()
  set(_brood_asked "${CMAKE_CUDA_ARCHITECTURES}")
  if(NOT _brood_asked)
    set(_brood_asked "$ENV{CUDAARCHS}")
  endif()
  if(BROOD_HAS_CUDA AND (NOT _brood_asked OR _brood_asked STREQUAL "native"))
    brood_choose_architectures(${CUDAToolkit_NVCC_EXECUTABLE} ${CUDAToolkit_VERSION}
                               _brood_architectures _brood_obstacle)
    if(_brood_obstacle AND _brood_wanted STREQUAL "AUTO")
      message(WARNING "Brood builds for the CPU alone: ${_brood_obstacle}.")
      set(BROOD_HAS_CUDA OFF)
    else()
      if(_brood_obstacle)
        message(WARNING "Brood builds GPU code for other machines only: ${_brood_obstacle}.")
      endif()
      set(CMAKE_CUDA_ARCHITECTURES "${_brood_architectures}")
      set(CMAKE_CUDA_ARCHITECTURES "${_brood_architectures}" CACHE STRING "CUDA architectures" FORCE)
    endif()
  endif()

  if(BROOD_HAS_CUDA)
    enable_language(CUDA)
    # CMake 3.25.1 does not know how to ask nvcc for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    message(STATUS "Brood: CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
  else()
    message(STATUS "Brood: CPU only")
  endif()
endmacro()

# brood_portable_flags(HOST NVCC) gives each compiler's flags for a portable source.
function(brood_portable_flags host nvcc)
  # The two compilers fuse multiply-adds in different places, which would make devices disagree.
  # Without traps, the host's compiler may turn a loop with conditions into vectors, and without
  # interposition it may inline a library's own functions.
  set(flags -ffp-contract=off -fno-trapping-math -fno-semantic-interposition)
  set(${host} ${flags} PARENT_SCOPE)
  list(JOIN flags "," flags)
  # Without relaxed constexpr, a kernel that uses std::span only draws a warning and comes out
  # empty. Other warnings are as grave, so all are errors.
  set(${nvcc} --expt-relaxed-constexpr --extended-lambda -Werror=all-warnings
              --fmad=false -Xcompiler=${flags} -DFMT_USE_CONSTEXPR=1 PARENT_SCOPE)
endfunction()

# brood_portable_sources(TARGET FILE...) adds C++ sources that launch work on either device. nvcc
# compiles them when CUDA is enabled, which gives them their kernels.
function(brood_portable_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  brood_portable_flags(host_flags flags)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")
  # With no build type there would be no optimisation, and speed is the point.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
  if(NOT BROOD_HAS_CUDA)
    return()
  endif()
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CUDA)
  # A static runtime would give each library a CUDA state of its own.
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY None CUDA_STANDARD 20)
  target_link_libraries(${target} PRIVATE CUDA::cudart)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
endfunction()

# brood_relocatable_sources(TARGET FILE...) lets the kernels of some portable sources launch others.
function(brood_relocatable_sources target)
  if(NOT BROOD_HAS_CUDA)
    return()
  endif()
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS -rdc=true)
  set_target_properties(${target} PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  target_link_libraries(${target} PRIVATE cudadevrt)
endfunction()
