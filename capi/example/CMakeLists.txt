cmake_minimum_required(VERSION 3.22)
project(spiral LANGUAGES C)

find_package(slowlight REQUIRED)
add_executable(spiral spiral.c)
target_link_libraries(spiral PRIVATE slowlight::slowlight m)
