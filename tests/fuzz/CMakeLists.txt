add_executable(fuzz_archive fuzz_archive.cpp)
target_link_libraries(fuzz_archive PRIVATE slowlight_codec)
target_compile_definitions(fuzz_archive PRIVATE SLOWLIGHT_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
target_link_options(fuzz_archive PRIVATE -fsanitize=fuzzer)

add_executable(fuzz_athenak fuzz_athenak.cpp)
target_link_libraries(fuzz_athenak PRIVATE slowlight_fluid)
target_link_options(fuzz_athenak PRIVATE -fsanitize=fuzzer)
