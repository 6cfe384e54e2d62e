file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(slowlight_bench STATIC ${sources})
target_link_libraries(slowlight_bench PUBLIC slowlight_grrt)
target_precompile_headers(slowlight_bench PRIVATE ${SLOWLIGHT_COMMON_HEADERS})
