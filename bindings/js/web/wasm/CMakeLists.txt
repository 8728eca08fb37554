# The compiler and the runtime as one WebAssembly module. Emscripten builds this project, for ../CMakeLists.txt.
cmake_minimum_required(VERSION 3.22)
project(kernelc_wasm LANGUAGES C CXX)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../../..)
set(PROJECT_SOURCE_DIR ${root})
set(KERNELC_UNITY_BUILD ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(${root}/cmake/Targets.cmake)
include(${root}/cmake/Embed.cmake)

add_compile_options(-Oz -flto -DNDEBUG -fwasm-exceptions)
add_subdirectory(${root}/grammar grammar)

file(GLOB_RECURSE compiler CONFIGURE_DEPENDS ${root}/transpiler/*.cpp)
list(FILTER compiler EXCLUDE REGEX "/(es_module|reflection_json|unicode)[^/]*\\.cpp$")
foreach(folder runtime/arrays runtime/collectives runtime/device runtime/run runtime/shaders runtime/tuning
        bindings/js/device bindings/js/web/wasm)
  file(GLOB found CONFIGURE_DEPENDS ${root}/${folder}/*.cpp)
  list(APPEND runtime ${found})
endforeach()
# These need threads or files, or serve only the command.
set(left_out device_thread disk_cache driver_threads fuser load pipeline pipeline_arrays stepping)
list(JOIN left_out "|" left_out)
list(FILTER runtime EXCLUDE REGEX "/(${left_out})\\.cpp$")

add_executable(kernelc ${compiler} ${runtime})
set_target_properties(kernelc PROPERTIES SUFFIX .wasm)
kernelc_target_defaults(kernelc)
kernelc_precompile_headers(kernelc)
foreach(script transpiler/lower/prelude/arrays transpiler/lower/prelude/bigints transpiler/lower/prelude/errors
        runtime/collectives/library)
  kernelc_embed_script(kernelc ${root}/${script}.js)
endforeach()

# fmt's headers are the host's. They get a folder of their own, so that the host's C library is not seen with them.
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/include)
file(CREATE_LINK ${KERNELC_FMT_HEADERS} ${CMAKE_BINARY_DIR}/include/fmt SYMBOLIC)
FetchContent_GetProperties(tree_sitter)
target_include_directories(kernelc SYSTEM PRIVATE ${CMAKE_BINARY_DIR}/include
                           ${tree_sitter_SOURCE_DIR}/vendor/tree-sitter/lib/src)
target_include_directories(kernelc PRIVATE ${root}/transpiler ${root}/transpiler/include ${root}/runtime
                           ${root}/runtime/include ${root}/bindings/js/device)
# With a fixed separator, fmt leaves out the C++ library's locales.
target_compile_definitions(kernelc PRIVATE FMT_HEADER_ONLY "FMT_STATIC_THOUSANDS_SEPARATOR=','" FMT_CONSTEVAL=
                           KERNELC_VERSION="${KERNELC_VERSION}")
# The names in run-time type information would take 150 KB.
target_compile_options(kernelc PRIVATE -fno-rtti -fexperimental-library -Wno-c++26-extensions)
target_link_libraries(kernelc PRIVATE kernelc_grammar)
# Above -O1, Emscripten gives its wasm-opt flags that are too new for it. ../CMakeLists.txt runs that afterwards.
target_link_options(kernelc PRIVATE -O1 -fwasm-exceptions --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH
                    -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=8MB -sINITIAL_HEAP=4MB -sASSERTIONS=0 -sFILESYSTEM=0)
