file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(slowlight_base STATIC ${sources})
target_link_libraries(slowlight_base
  PUBLIC slowlight_options ${SLOWLIGHT_FMT} OpenMP::OpenMP_CXX HDF5::HDF5 nlohmann_json::nlohmann_json
  PRIVATE external::deflate)
target_include_directories(slowlight_base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC's bug 105593: its own AVX-512 header, which xxHash uses, draws these warnings.
  set_source_files_properties(files.cpp PROPERTIES COMPILE_OPTIONS "-Wno-uninitialized;-Wno-maybe-uninitialized")
endif()
