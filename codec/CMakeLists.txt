file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(slowlight_codec STATIC ${sources})
target_link_libraries(slowlight_codec
  PUBLIC slowlight_kernels HDF5::HDF5 nlohmann_json::nlohmann_json
  PRIVATE external::deflate external::zstd)
target_include_directories(slowlight_codec SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_precompile_headers(slowlight_codec PRIVATE ${SLOWLIGHT_COMMON_HEADERS})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC's bug 105593: its own AVX-512 header, which xxHash uses, draws these warnings.
  set_source_files_properties(io/files.cpp PROPERTIES COMPILE_OPTIONS "-Wno-uninitialized;-Wno-maybe-uninitialized")
endif()
