# The package's page build: dist/kernelc.js and dist/kernelc.mjs, each with the WebAssembly module inside.
set(KERNELC_EMSCRIPTEN_PREFIX "$ENV{KERNELC_EMSCRIPTEN_PREFIX}" CACHE PATH "Where conda-forge's emscripten is installed")
set(prefix ${KERNELC_EMSCRIPTEN_PREFIX})
if(NOT prefix)
  set(prefix ${PROJECT_BINARY_DIR}/emscripten)
endif()
if(KERNELC_SANITIZE OR NOT EXISTS ${prefix}/bin/emcc)
  message(STATUS "The package has no page build, which needs Emscripten and no sanitizer; see KERNELC_EMSCRIPTEN_PREFIX")
  return()
endif()

include(ExternalProject)
find_program(KERNELC_ESBUILD esbuild REQUIRED)
find_path(KERNELC_FMT_HEADERS format.h PATH_SUFFIXES fmt REQUIRED)
set(emscripten_env ${CMAKE_COMMAND} -E env "PATH=${prefix}/bin:$ENV{PATH}" CFLAGS= CXXFLAGS= LDFLAGS=)
set(linked ${CMAKE_CURRENT_BINARY_DIR}/wasm/kernelc.wasm)
ExternalProject_Add(
  kernelc_wasm
  SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/wasm
  BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/wasm
  CONFIGURE_COMMAND ${emscripten_env} emcmake ${CMAKE_COMMAND} -G Ninja <SOURCE_DIR> --log-level=WARNING
                    -DKERNELC_VERSION=${PROJECT_VERSION} -DKERNELC_FMT_HEADERS=${KERNELC_FMT_HEADERS}
                    -DKERNELC_GRAMMAR_ARCHIVES=${KERNELC_GRAMMAR_ARCHIVES}
  BUILD_COMMAND ${emscripten_env} ${CMAKE_COMMAND} --build .
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${linked}
  INSTALL_COMMAND "")

set(features exception-handling bulk-memory sign-ext nontrapping-float-to-int multivalue reference-types)
list(TRANSFORM features PREPEND --enable-)
add_custom_command(
  OUTPUT kernelc.wasm.zst
  COMMAND ${prefix}/bin/wasm-opt -Oz --strip-debug --strip-producers --strip-target-features ${features} ${linked}
          -o kernelc.wasm
  COMMAND ${prefix}/bin/zstd -19 --quiet --force kernelc.wasm
  DEPENDS kernelc_wasm ${linked}
  COMMENT "Shrinking the WebAssembly module"
  VERBATIM)

file(GLOB scripts CONFIGURE_DEPENDS *.ts ../src/*.ts)
file(GLOB_RECURSE drivers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/transpiler/emit/hosts/*.ts)
add_custom_command(
  OUTPUT ${dist}/kernelc.js ${dist}/kernelc.mjs
  COMMAND ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js ${KERNELC_ESBUILD}
          ${CMAKE_CURRENT_BINARY_DIR}/kernelc.wasm.zst ${dist}
  DEPENDS bundle.js kernelc.wasm.zst ${scripts} ${drivers}
  COMMENT "Bundling the page build"
  VERBATIM)
add_custom_target(kernelc_page DEPENDS ${dist}/kernelc.js)
add_dependencies(kernelc_package kernelc_page)
