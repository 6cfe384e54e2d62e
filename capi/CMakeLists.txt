add_library(slowlight_c SHARED slowlight.cpp)
target_link_libraries(slowlight_c PRIVATE slowlight_codec)
target_include_directories(slowlight_c INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(slowlight_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(slowlight_c PROPERTIES OUTPUT_NAME slowlight EXPORT_NAME slowlight SOVERSION 1)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/slowlight)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(slowlightConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS slowlight_c EXPORT slowlight)
install(FILES include/slowlight.h TYPE INCLUDE)
install(EXPORT slowlight NAMESPACE slowlight:: FILE slowlightConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/slowlightConfigVersion.cmake DESTINATION ${package_folder})
