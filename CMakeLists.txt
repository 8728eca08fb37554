cmake_minimum_required(VERSION 3.22)
project(kernelc VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Runs gpu.js-style JavaScript kernels on a GPU, with JavaScript's answers")

option(KERNELC_BUILD_RUNTIME "Build the runtime; without it, only the transpiler" ON)
option(KERNELC_BUILD_TOOLS "Build the kernelc command and the examples" ${PROJECT_IS_TOP_LEVEL})
option(KERNELC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KERNELC_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(KERNELC_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
set(KERNELC_SANITIZE "" CACHE STRING "Sanitizers for the whole build, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(KERNELC_SANITIZE)
  add_compile_options(-fsanitize=${KERNELC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KERNELC_SANITIZE})
endif()

# The language level and warnings of our own targets.
function(kernelc_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                         $<$<BOOL:${KERNELC_WARNINGS_AS_ERRORS}>:-Werror>)
  # When it optimises, GCC gives these two falsely, from inside std::string.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
endfunction()

include(cmake/Embed.cmake)

find_package(fmt REQUIRED)

add_subdirectory(grammar)
add_subdirectory(transpiler)
if(KERNELC_BUILD_RUNTIME)
  add_subdirectory(runtime/formats)
  add_subdirectory(runtime)
endif()
if(KERNELC_BUILD_RUNTIME AND KERNELC_BUILD_TOOLS)
  add_subdirectory(tools/kernelc)
  add_subdirectory(tools/bench)
  add_subdirectory(examples)
endif()
if(KERNELC_INSTALL)
  include(cmake/Install.cmake)
endif()
if(KERNELC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
