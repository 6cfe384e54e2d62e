find_package(OpenMP REQUIRED COMPONENTS CXX)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libgomp.a
  OUTPUT_VARIABLE static_gomp OUTPUT_STRIP_TRAILING_WHITESPACE)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND EXISTS ${static_gomp})  # kernels/platform/device.cpp says why
  set_target_properties(OpenMP::OpenMP_CXX PROPERTIES INTERFACE_LINK_LIBRARIES
    "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${static_gomp},-lgomp>;${CMAKE_DL_LIBS}")
endif()
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
set(SLOWLIGHT_FMT fmt::fmt)
if(SLOWLIGHT_STATIC)
  # The C library stays shared, since CUDA loads its driver through it.
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  set(HDF5_USE_STATIC_LIBRARIES ON)
  set(ZLIB_USE_STATIC_LIBS ON)
  set(SLOWLIGHT_FMT fmt::fmt-header-only)
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--as-needed)
endif()
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(SLOWLIGHT_STATIC)
  # HDF5 also names curl and OpenSSL, for a driver that we never link. Its szip filter needs libaec.
  list(FILTER HDF5_LIBRARIES EXCLUDE REGEX "lib(curl|crypto|m|dl|pthread)\\.")
  find_library(aec_LIBRARY aec REQUIRED)
  set_target_properties(HDF5::HDF5 PROPERTIES INTERFACE_LINK_LIBRARIES "${HDF5_LIBRARIES};${aec_LIBRARY};${CMAKE_DL_LIBS}")
endif()
find_package(PNG REQUIRED)
find_package(Freetype REQUIRED)
if(SLOWLIGHT_STATIC)
  # FreeType unpacks fonts with these, depending on how it was built.
  target_link_libraries(Freetype::Freetype INTERFACE PNG::PNG)
  foreach(name brotlidec brotlicommon bz2)
    find_library(${name}_LIBRARY ${name})
    if(${name}_LIBRARY)
      target_link_libraries(Freetype::Freetype INTERFACE ${${name}_LIBRARY})
    endif()
  endforeach()
endif()
find_file(SLOWLIGHT_FONT DejaVuSans.ttf REQUIRED PATHS $ENV{CONDA_PREFIX} /usr/share/fonts
  PATH_SUFFIXES fonts truetype/dejavu dejavu dejavu-sans-fonts TTF DOC "DejaVuSans.ttf, for the labels of pictures")
find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp REQUIRED)  # its CMake package asks for xtl, which we do not need
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

# For libraries whose CMake packages differ between distributions, or are missing.
function(slowlight_find_library name header library)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  add_library(external::${name} UNKNOWN IMPORTED)
  set_target_properties(external::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

slowlight_find_library(deflate libdeflate.h deflate)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
slowlight_find_library(zstd zstd.h zstd)
slowlight_find_library(yaml yaml-cpp/yaml.h yaml-cpp)
slowlight_find_library(cfitsio fitsio.h cfitsio)
if(SLOWLIGHT_STATIC)
  # CFITSIO calls curl to open addresses. slowlight gives it only files, so those names need only resolve.
  foreach(name easy_cleanup easy_init easy_perform easy_setopt global_cleanup global_init)
    target_link_options(external::cfitsio INTERFACE LINKER:--defsym=curl_${name}=ffvers)
  endforeach()
  target_link_libraries(external::cfitsio INTERFACE ZLIB::ZLIB ${bz2_LIBRARY})
endif()
