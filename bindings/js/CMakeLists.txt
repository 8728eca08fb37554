# The npm package, in package/ of the build folder: its JavaScript, the addon and the command. Node's headers and the
# TypeScript compiler come from `npm ci`.
set(node_modules ${PROJECT_SOURCE_DIR}/node_modules)
if(NOT EXISTS ${node_modules}/node-addon-api)
  message(STATUS "There is no node_modules, so the npm package is not built; run `npm ci --ignore-scripts`")
  return()
endif()
foreach(name utf8proc png minizip z jpeg csv)
  find_library(KERNELC_STATIC_${name} lib${name}.a)
  if(NOT KERNELC_STATIC_${name})
    message(WARNING "There is no static lib${name}.a, so the npm package is not built")
    return()
  endif()
endforeach()
set(dist ${PROJECT_BINARY_DIR}/package/dist)
find_program(KERNELC_NODE node REQUIRED)
execute_process(COMMAND ${KERNELC_NODE} --print "`\${process.platform}-\${process.arch}`" OUTPUT_VARIABLE platform
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# Links a binary to our LIBRARIES, and to static builds of all that those use but the C library. It names their files,
# since their targets would bring the shared builds along.
function(kernelc_link_self_contained target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;THIRD_PARTY")
  add_dependencies(${target} ${arg_LIBRARIES})
  foreach(library ${arg_LIBRARIES})
    target_link_libraries(${target} PRIVATE $<TARGET_FILE:${library}>)
    target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()
  foreach(name ${arg_THIRD_PARTY})
    target_link_libraries(${target} PRIVATE ${KERNELC_STATIC_${name}})
  endforeach()
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  # A sanitizer's runtime must come between the program and the shared C++ library.
  if(NOT KERNELC_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

find_package(Threads REQUIRED)
set(libraries kernelc_runtime kernelc_formats kernelc_transpiler kernelc_grammar)

file(GLOB sources CONFIGURE_DEPENDS device/*.cpp node/addon/*.cpp)
add_library(kernelc_addon MODULE ${sources})
kernelc_target_defaults(kernelc_addon)
set_target_properties(kernelc_addon PROPERTIES OUTPUT_NAME kernelc PREFIX "" SUFFIX .node
                      LIBRARY_OUTPUT_DIRECTORY ${dist}/${platform})
target_include_directories(kernelc_addon SYSTEM
                           PRIVATE ${node_modules}/node-addon-api ${node_modules}/node-api-headers/include)
target_include_directories(kernelc_addon PRIVATE device ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(kernelc_addon PRIVATE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_ADDON_API_DISABLE_DEPRECATED
                           NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
if(KERNELC_SANITIZE)
  # node-addon-api's ObjectWrap casts `this` down while it is being constructed, which UBSan would report.
  target_compile_options(kernelc_addon PRIVATE -fno-sanitize=vptr)
endif()
target_link_libraries(kernelc_addon PRIVATE ${KERNELC_FMT})
kernelc_link_self_contained(kernelc_addon LIBRARIES ${libraries} THIRD_PARTY utf8proc)
# It shows Node only its entry points, so that its C++ library and Node's stay apart. It stays loaded after a worker
# that used it has ended, since EGL must never be unloaded.
target_link_options(kernelc_addon PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/node/addon/exports.map
                    LINKER:-z,nodelete)

add_executable(kernelc_packaged_command ${PROJECT_SOURCE_DIR}/tools/kernelc/main.cpp)
target_compile_features(kernelc_packaged_command PRIVATE cxx_std_20)
set_target_properties(kernelc_packaged_command PROPERTIES OUTPUT_NAME kernelc
                      RUNTIME_OUTPUT_DIRECTORY ${dist}/${platform})
kernelc_link_self_contained(kernelc_packaged_command LIBRARIES kernelc_command_line ${libraries}
                            THIRD_PARTY utf8proc png minizip z jpeg csv)

file(GLOB scripts CONFIGURE_DEPENDS src/*.ts node/*.ts)
add_custom_command(
  OUTPUT ${dist}/node/index.js
  COMMAND rm -rf ${dist}/src ${dist}/node
  COMMAND ${KERNELC_NODE} ${node_modules}/typescript/bin/tsc --project ${CMAKE_CURRENT_SOURCE_DIR} --outDir ${dist}
  DEPENDS ${scripts} tsconfig.json
  COMMENT "Compiling the package's TypeScript"
  VERBATIM)
configure_file(${PROJECT_SOURCE_DIR}/package.json ${dist}/../package.json COPYONLY)
add_custom_target(kernelc_package ALL DEPENDS kernelc_addon kernelc_packaged_command ${dist}/node/index.js)

add_subdirectory(web)
