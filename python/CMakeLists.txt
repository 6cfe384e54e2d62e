# The package holds one folder of native code for each level of processor, and picks one as it is imported.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS bindings.cpp)
target_link_libraries(_core PRIVATE slowlight_grrt)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

set(SLOWLIGHT_PYTHON_FOLDER baseline CACHE STRING "The package's folder for this build's native code")
install(TARGETS _core slowlight DESTINATION slowlight/${SLOWLIGHT_PYTHON_FOLDER} COMPONENT python EXCLUDE_FROM_ALL)
file(GLOB scripts CONFIGURE_DEPENDS slowlight/*.py slowlight/py.typed)
install(FILES ${scripts} DESTINATION slowlight COMPONENT python EXCLUDE_FROM_ALL)

if(SKBUILD AND SLOWLIGHT_CPU STREQUAL x86-64-v2)
  include(ExternalProject)
  set(wide ${CMAKE_CURRENT_BINARY_DIR}/avx2)
  list(JOIN CMAKE_PREFIX_PATH | prefixes)
  ExternalProject_Add(avx2 SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${wide} LIST_SEPARATOR | BUILD_ALWAYS ON
    CMAKE_ARGS -DSLOWLIGHT_CPU=x86-64-v3 -DSLOWLIGHT_PYTHON=ON -DSLOWLIGHT_PYTHON_FOLDER=avx2
      -DSLOWLIGHT_CUDA=${SLOWLIGHT_CUDA} -DSLOWLIGHT_MPI=${SLOWLIGHT_MPI} -DPython_EXECUTABLE=${Python_EXECUTABLE}
      -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_PREFIX_PATH=${prefixes}
    INSTALL_COMMAND ${CMAKE_COMMAND} --install . --component python --strip --prefix ${wide}/package
    DEPENDS _core slowlight)  # one build at a time, or together they could run out of memory
  install(DIRECTORY ${wide}/package/slowlight/avx2 DESTINATION slowlight USE_SOURCE_PERMISSIONS
    COMPONENT python EXCLUDE_FROM_ALL)
endif()
