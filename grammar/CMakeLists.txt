# tree-sitter's runtime and three of its grammars, from their makers' npm packages, pinned by hash. Each has a small
# patch beside this file, which says what it corrects.
#
# On a machine with no npm, set KERNELC_GRAMMAR_ARCHIVES to a folder that holds the four archives that `npm pack`
# writes, or FETCHCONTENT_SOURCE_DIR_TREE_SITTER[_JAVASCRIPT|_TYPESCRIPT|_HTML] to the unpacked packages.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

find_program(KERNELC_PATCH patch REQUIRED)
set(KERNELC_GRAMMAR_ARCHIVES "${CMAKE_CURRENT_BINARY_DIR}/archives" CACHE PATH
    "Holds tree-sitter's npm archives; those that are missing are fetched into it")

# Adds a package's SOURCES to the library, and sets `name` to its folder. They and the INCLUDED files are copied and
# then patched, since that folder may be the user's. All else that they include is found in its HEADERS.
function(kernelc_add_package name version sha256)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" HEADERS "SOURCES;INCLUDED")
  string(REPLACE "_" "-" package ${name})
  string(TOUPPER ${name} upper)
  get_filename_component(folder "${KERNELC_GRAMMAR_ARCHIVES}" ABSOLUTE)
  set(archive "${folder}/${package}-${version}.tgz")
  if(NOT FETCHCONTENT_SOURCE_DIR_${upper} AND NOT EXISTS "${archive}")
    file(MAKE_DIRECTORY "${folder}")
    execute_process(COMMAND npm pack --silent --prefer-offline ${package}@${version}
                    WORKING_DIRECTORY "${folder}" RESULT_VARIABLE status OUTPUT_QUIET)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "`npm pack ${package}@${version}` failed: ${status}. Install npm, or set "
                          "KERNELC_GRAMMAR_ARCHIVES to a folder that holds ${package}-${version}.tgz.")
    endif()
  endif()
  # SOURCE_SUBDIR names no folder, so that a package's own CMakeLists.txt is left alone.
  FetchContent_Declare(${name} URL "${archive}" URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  set(${name} "${${name}_SOURCE_DIR}" PARENT_SCOPE)

  set(patch "${CMAKE_CURRENT_SOURCE_DIR}/${package}.patch")
  set(copy "${CMAKE_CURRENT_BINARY_DIR}/${package}")
  set(files ${arg_SOURCES} ${arg_INCLUDED})
  list(TRANSFORM files PREPEND "${${name}_SOURCE_DIR}/" OUTPUT_VARIABLE originals)
  list(TRANSFORM files PREPEND "${copy}/" OUTPUT_VARIABLE copies)
  file(MAKE_DIRECTORY "${copy}")
  add_custom_command(
    OUTPUT ${copies}
    COMMAND cp --parents --no-preserve=mode ${files} "${copy}"
    COMMAND "${KERNELC_PATCH}" --quiet --force --fuzz=0 --strip=1 --directory "${copy}" --input "${patch}"
    WORKING_DIRECTORY "${${name}_SOURCE_DIR}"
    DEPENDS "${patch}" ${originals}
    COMMENT "Patching ${package}"
    VERBATIM)
  list(TRANSFORM arg_SOURCES PREPEND "${copy}/")
  target_sources(kernelc_grammar PRIVATE ${arg_SOURCES})
  set_source_files_properties(${arg_SOURCES} PROPERTIES INCLUDE_DIRECTORIES "${${name}_SOURCE_DIR}/${arg_HEADERS}")
endfunction()

add_library(kernelc_grammar STATIC)
set(library vendor/tree-sitter/lib)
kernelc_add_package(tree_sitter 0.25.1 07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3
  HEADERS ${library}/src SOURCES ${library}/src/lib.c INCLUDED ${library}/src/parser.c)
kernelc_add_package(tree_sitter_javascript 0.25.0 6214ce23d03aba525ba8edd6ca7caf365c969f2c2dbfc353e376ca54507ffb92
  HEADERS src SOURCES src/parser.c src/scanner.c)
if(NOT EMSCRIPTEN)
  kernelc_add_package(tree_sitter_typescript 0.23.2 0fdf63c35930a75885145d75ee63cb879da2d49db9bfe454bd8e60b08ba778a1
    HEADERS typescript/src SOURCES typescript/src/parser.c typescript/src/scanner.c INCLUDED common/scanner.h)
  kernelc_add_package(tree_sitter_html 0.23.2 6b024fc38fce2b4807d0ac35023487da682a15cd986ba2ee9d6c25feff9392ed
    HEADERS src SOURCES src/parser.c src/scanner.c)
endif()

set_target_properties(kernelc_grammar PROPERTIES C_STANDARD 11 EXPORT_NAME grammar)
target_include_directories(kernelc_grammar SYSTEM PUBLIC "$<BUILD_INTERFACE:${tree_sitter}/${library}/include>")
target_compile_definitions(kernelc_grammar PRIVATE _POSIX_C_SOURCE=200112L _DEFAULT_SOURCE)
# Nobody steps through generated tables, and unoptimised they slow every test.
target_compile_options(kernelc_grammar PRIVATE -w $<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:-O1>)
