file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(slowlight_fluid STATIC ${sources})
target_link_libraries(slowlight_fluid PUBLIC slowlight_kernels)
target_precompile_headers(slowlight_fluid PRIVATE ${SLOWLIGHT_COMMON_HEADERS})
