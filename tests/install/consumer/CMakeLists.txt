# A project outside kernelc's tree. With KERNELC_URL it fetches kernelc; without, it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(KERNELC_URL)
  include(FetchContent)
  FetchContent_Declare(kernelc GIT_REPOSITORY ${KERNELC_URL} GIT_TAG main)
  FetchContent_MakeAvailable(kernelc)
  if(TARGET kernelc_command OR TARGET runtime_tests)
    message(FATAL_ERROR "kernelc added tools or tests that nobody asked for")
  endif()
else()
  find_package(kernelc CONFIG REQUIRED)
endif()

# Our headers, and options that name only some fields, must not trouble a strict build.
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_executable(runs runs.cpp)
target_link_libraries(runs PRIVATE kernelc::kernelc)
add_executable(transpiles transpiles.cpp)
target_link_libraries(transpiles PRIVATE kernelc::transpiler)
