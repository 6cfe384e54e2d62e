find_package(GTest REQUIRED)

add_library(fault_injector MODULE support/fault_injector.cpp)
target_link_libraries(fault_injector PRIVATE ${CMAKE_DL_LIBS})

include(GoogleTest)

# The tests in some folders, as one program.
function(slowlight_add_tests name library)
  list(TRANSFORM ARGN APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${library} GTest::gmock_main Eigen3::Eigen)
  target_compile_options(${name} PRIVATE -O1 -Wno-error)
  target_precompile_headers(${name} PRIVATE ${SLOWLIGHT_COMMON_HEADERS} <gmock/gmock.h>)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

slowlight_add_tests(slowlight_kernel_tests slowlight_kernels base kernels)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # its bug 105593, through Eigen
  set_source_files_properties(kernels/transfer/magnus_step_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()

slowlight_add_tests(slowlight_tests slowlight_bench fluid codec grrt cli)
target_sources(slowlight_tests PRIVATE support/support.cpp)
target_compile_definitions(slowlight_tests PRIVATE
  SLOWLIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  SLOWLIGHT_FAULT_INJECTOR="$<TARGET_FILE:fault_injector>")
add_dependencies(slowlight_tests slowlight fault_injector)
