file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(slowlight_grrt STATIC ${sources})
target_link_libraries(slowlight_grrt PUBLIC slowlight_codec PRIVATE external::deflate external::yaml PNG::PNG
  Freetype::Freetype Threads::Threads Eigen3::Eigen external::cfitsio)
slowlight_embed(slowlight_grrt kM87Constraints ${PROJECT_SOURCE_DIR}/data/constraints/m87_2017.yaml)
slowlight_embed(slowlight_grrt kSgraConstraints ${PROJECT_SOURCE_DIR}/data/constraints/sgra_2017.yaml)
slowlight_embed(slowlight_grrt kFontFile ${SLOWLIGHT_FONT})
target_precompile_headers(slowlight_grrt PRIVATE ${SLOWLIGHT_COMMON_HEADERS})
