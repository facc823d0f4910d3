# Builds the examples against an installed backcast: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(backcast_examples C CXX)
find_package(backcast REQUIRED)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_executable(rewind rewind.c)
target_link_libraries(rewind backcast::shared)

add_executable(match match.c)
target_link_libraries(match backcast::shared)

add_executable(hitboxes hitboxes.cpp)
target_compile_features(hitboxes PRIVATE cxx_std_17)
target_link_libraries(hitboxes backcast::static)
