find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_library(fault_injector MODULE support/fault_injector.cpp)
target_link_libraries(fault_injector PRIVATE ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(slowlight_tests ${sources} support/support.cpp)
target_link_libraries(slowlight_tests PRIVATE slowlight_bench GTest::gmock_main Eigen3::Eigen)
target_compile_options(slowlight_tests PRIVATE -O1 -Wno-error)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # its bug 105593, through Eigen
  set_source_files_properties(kernels/magnus_step_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()
target_compile_definitions(slowlight_tests PRIVATE
  SLOWLIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  SLOWLIGHT_FAULT_INJECTOR="$<TARGET_FILE:fault_injector>")
target_precompile_headers(slowlight_tests PRIVATE ${SLOWLIGHT_COMMON_HEADERS} <gmock/gmock.h>)
add_dependencies(slowlight_tests slowlight fault_injector)

include(GoogleTest)
gtest_discover_tests(slowlight_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
