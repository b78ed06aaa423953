# What find_package(brood) and CPack need.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/brood)
install(EXPORT brood NAMESPACE brood:: FILE brood-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/brood-config.cmake.in brood-config.cmake @ONLY)
write_basic_package_version_file(brood-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  cmake/architectures.cmake
  cmake/cuda.cmake
  cmake/plugin.cmake
  ${PROJECT_BINARY_DIR}/brood-config.cmake
  ${PROJECT_BINARY_DIR}/brood-config-version.cmake
  DESTINATION ${package_folder})
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
