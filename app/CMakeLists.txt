file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(slowlight ${sources})
target_link_libraries(slowlight PRIVATE slowlight_grrt CLI11::CLI11)
# CLI11 is slow to compile, so that is done once, and lightly.
set_target_properties(slowlight PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(slowlight PRIVATE -O1)
install(TARGETS slowlight)
