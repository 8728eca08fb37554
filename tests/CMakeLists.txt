# Labels: `sanitize` marks the tests that CI repeats under AddressSanitizer and UBSan, and `threads` those under
# ThreadSanitizer.
option(KERNELC_REQUIRE_BROWSER "Fail, and do not leave out the browser tests, without Chromium" OFF)

find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)
find_program(KERNELC_NODE node REQUIRED)
find_program(KERNELC_CHROMIUM NAMES chromium google-chrome)

# kernelc_add_test(NAME [LABELS ...] COMMAND ...). No test touches the user's own cache.
function(kernelc_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LABELS;COMMAND")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set(environment KERNELC_CACHE=${PROJECT_BINARY_DIR}/cache KERNELC=${PROJECT_BINARY_DIR}/kernelc
                  KERNELC_PACKAGE=${PROJECT_BINARY_DIR}/package KERNELC_CHROMIUM=${KERNELC_CHROMIUM})
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT 1800 ENVIRONMENT "${environment}")
endfunction()

# One Catch2 executable, NAME_tests, from every .cpp file under tests/NAME. Further arguments are its libraries.
function(kernelc_add_suite name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  kernelc_target_defaults(${name}_tests)
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${name})
  target_compile_definitions(${name}_tests PRIVATE KERNELC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising the tests' own code takes longer than running it.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE Catch2::Catch2WithMain ${KERNELC_FMT} Threads::Threads ${ARGN})
  kernelc_add_test(${name} LABELS sanitize COMMAND ${name}_tests)
endfunction()

# The conformance cases, many to a process. Further arguments go to the runner.
function(kernelc_add_conformance name)
  kernelc_add_test(conformance.${name} COMMAND ${conformance} --batch $<TARGET_FILE:kernelc_batch> ${ARGN})
endfunction()
set(conformance ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/conformance/run.js --jobs 2)

if(TARGET kernelc_command_line)
  find_package(nlohmann_json REQUIRED)
  add_executable(kernelc_batch batch/main.cpp)
  set_target_properties(kernelc_batch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  kernelc_target_defaults(kernelc_batch)
  target_link_libraries(kernelc_batch PRIVATE kernelc_command_line nlohmann_json::nlohmann_json)
endif()

kernelc_add_suite(transpiler kernelc::transpiler)
add_subdirectory(fuzz)
if(NOT KERNELC_BUILD_RUNTIME)
  return()
endif()

find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
kernelc_add_suite(formats kernelc::formats PNG::PNG JPEG::JPEG)
kernelc_add_suite(runtime kernelc::kernelc)
target_compile_definitions(runtime_tests PRIVATE KERNELC_HAS_WEBGPU=$<BOOL:${KERNELC_HAS_WEBGPU}>)
target_include_directories(runtime_tests SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/runtime/glad/include)
if(TARGET runtime_tests AND KERNELC_SANITIZE MATCHES thread)
  kernelc_add_test(runtime.threads LABELS threads COMMAND runtime_tests [threads])
endif()
if(NOT KERNELC_BUILD_TOOLS)
  return()
endif()

kernelc_add_suite(command kernelc::formats nlohmann_json::nlohmann_json)
target_compile_definitions(command_tests PRIVATE KERNELC_COMMAND="$<TARGET_FILE:kernelc_command>"
                           KERNELC_SANITIZE="${KERNELC_SANITIZE}")
add_dependencies(command_tests kernelc_command blur_example heat_example volume_example)

# The system's Python comes first, since that is the one that python3-numpy serves.
find_program(KERNELC_PYTHON python3 HINTS /usr/bin DOC "A Python with NumPy" REQUIRED)
kernelc_add_test(numpy LABELS sanitize COMMAND ${KERNELC_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/numpy/interop_test.py)
kernelc_add_test(docs COMMAND ${KERNELC_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/docs/transcripts_test.py)
kernelc_add_test(docs.cylinder COMMAND ${KERNELC_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/docs/cylinder_test.py)
kernelc_add_test(docs.pathtrace COMMAND ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/docs/pathtrace.js $<TARGET_FILE:kernelc_command>)
set(scaling ${KERNELC_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/scaling)
kernelc_add_test(scaling.large COMMAND ${scaling}/large_test.py)
kernelc_add_test(scaling.checkpoint LABELS sanitize COMMAND ${scaling}/checkpoint_test.py)
set(scaling_bench ${KERNELC_PYTHON} -B ${PROJECT_SOURCE_DIR}/tools/bench/scaling.py --kernelc $<TARGET_FILE:kernelc_command>
                  --gibibytes 0.001 --columns 256 --widths 8 --steps 1 --seconds 0)
if(TARGET kernelc_mpi)
  find_program(KERNELC_MPIRUN mpirun REQUIRED)
  set(with_mpi ${CMAKE_COMMAND} -E env KERNELC_MPIRUN=${KERNELC_MPIRUN})
  kernelc_add_test(scaling.ranks COMMAND ${with_mpi} ${scaling}/ranks_test.py)
  kernelc_add_test(bench.scaling COMMAND ${scaling_bench} "--mpirun=${KERNELC_MPIRUN} --allow-run-as-root --oversubscribe")
endif()
# The benchmark fails on a wrong result, and on nothing else.
set(bench ${KERNELC_PYTHON} -B ${PROJECT_SOURCE_DIR}/tools/bench/run.py
          --kernelc $<TARGET_FILE:kernelc_command> --on compute --warmup 0 --duration 0 --timeout 600)
kernelc_add_test(bench COMMAND ${bench})
kernelc_add_test(bench.slowdowns COMMAND ${bench} --sections slowdowns --kernels chain --fuzzed 3)

kernelc_add_test(golden LABELS sanitize COMMAND ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/golden/run.js
                 --kernelc $<TARGET_FILE:kernelc_command>)
foreach(precision single double)
  kernelc_add_test(accuracy.${precision} COMMAND ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/accuracy/run.js
                   --batch $<TARGET_FILE:kernelc_batch> --precision ${precision})
endforeach()

# Compute shaders get a GPU's schedules for all the cases, and WebGPU a CPU's. Each gets the other kind for a few.
set(gpu_schedules --tune always --machine gpu --require-schedules all)
set(cpu_schedules --tune always --machine cpu --require-schedules register-tiles,reduction,privatised-atomics)
set(schedule_cases "^(schedules|segments|teams|tiles|transposes)/")
kernelc_add_conformance(fragment.tune_off --backend fragment --tune off)
kernelc_add_conformance(fragment.tune_always --backend fragment --tune always)
kernelc_add_conformance(compute.tune_off --backend compute --tune off)
if(KERNELC_SANITIZE)
  set(sample --sample 3)
endif()
kernelc_add_conformance(compute.tune_always --backend compute ${gpu_schedules} ${sample})
kernelc_add_conformance(compute.cpu_schedules --backend compute ${cpu_schedules} --only ^schedules/)
if(KERNELC_HAS_WEBGPU)
  kernelc_add_conformance(webgpu.tune_off --backend webgpu --tune off)
  kernelc_add_conformance(webgpu.tune_always --backend webgpu ${cpu_schedules})
  kernelc_add_conformance(webgpu.gpu_schedules --backend webgpu ${gpu_schedules} --only ${schedule_cases})
endif()
set_tests_properties(conformance.compute.tune_always PROPERTIES LABELS sanitize)
# With slabs of 16 bytes, nearly every array is split. Each piece has a tuned shader of its own, so those runs take a sample.
set(in_slabs ${CMAKE_COMMAND} -E env KERNELC_SLAB_BYTES=16 ${conformance} --batch $<TARGET_FILE:kernelc_batch>)
kernelc_add_test(conformance.compute.slabs COMMAND ${in_slabs} --backend compute --tune off)
kernelc_add_test(conformance.compute.slabs.tuned COMMAND ${in_slabs} --backend compute --tune always --machine gpu --sample 10)
if(KERNELC_HAS_WEBGPU)
  kernelc_add_test(conformance.webgpu.slabs COMMAND ${in_slabs} --backend webgpu --tune off)
endif()
kernelc_add_test(conformance.own_processes COMMAND ${conformance} --kernelc $<TARGET_FILE:kernelc_command> --sample 10)
set(old_gl_cases "^(grids|returns|programs)/|/a-compared-sum|/a-huge-bound")
foreach(version 3.3 es3.0)
  kernelc_add_conformance(gl_${version} --backend fragment "--flags=--gl ${version}" --only ${old_gl_cases})
endforeach()
kernelc_add_conformance(rgba8 --backend fragment "--flags=--packing rgba8" --only "^grids/(?!output-size)")  # One number.

if(KERNELC_CHROMIUM AND EXISTS ${PROJECT_SOURCE_DIR}/node_modules/playwright-core)
  set(browser ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/browser/run.js --kernelc $<TARGET_FILE:kernelc_command>)
  kernelc_add_test(browser.wgsl COMMAND ${browser} --target wgsl)
  # SwiftShader takes minutes to compile some long fragment shaders, so the groups that have them use the system's GL.
  set(long "(programs|projects|reports|returns|values|wide)/")
  kernelc_add_test(browser.webgl2 COMMAND ${browser} --target webgl2 --only "^(?!${long})")
  kernelc_add_test(browser.webgl2.long COMMAND ${browser} --target webgl2 --only "^${long}" --system-gl)
  # Mesa regroups arithmetic, cuts loops short and limits nesting, where SwiftShader does none of these.
  kernelc_add_test(browser.webgl2.mesa COMMAND ${browser} --target webgl2 --only "^integers/|/long-loop|^control/hundred"
                   --system-gl)
  # The longest tests start first, so that no core is idle at the end.
  set_tests_properties(browser.wgsl browser.webgl2 PROPERTIES COST 100)
elseif(KERNELC_REQUIRE_BROWSER)
  message(FATAL_ERROR "The browser tests need Chromium, and `npm ci` in ${PROJECT_SOURCE_DIR}")
endif()

set(npm_ways tarball git)
if(KERNELC_CHROMIUM AND TARGET kernelc_page)
  set(in_page ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/page/conformance.js)
  kernelc_add_test(page.conformance.webgpu COMMAND ${in_page} --graphics webgpu)
  kernelc_add_test(page.conformance.webgpu.tuned COMMAND ${in_page} --graphics webgpu --tune always --only ${schedule_cases})
  kernelc_add_test(page.conformance.webgl2 COMMAND ${in_page} --graphics webgl2 --only "^(?!${long})")
  kernelc_add_test(page.conformance.webgl2.long COMMAND ${in_page} --graphics system --only "^${long}")
  kernelc_add_test(page.conformance.webgl2.async COMMAND ${in_page} --graphics webgl2 --mode async --only "^(grids|outputs|fusion)/")
  set_tests_properties(page.conformance.webgpu page.conformance.webgl2 PROPERTIES COST 100)
  foreach(name page playground)
    kernelc_add_test(${name} COMMAND ${KERNELC_NODE} --test ${CMAKE_CURRENT_SOURCE_DIR}/page/${name}.test.js)
  endforeach()
  list(APPEND npm_ways vite)
elseif(KERNELC_REQUIRE_BROWSER AND NOT KERNELC_SANITIZE)
  message(FATAL_ERROR "The page build's tests need Emscripten; see KERNELC_EMSCRIPTEN_PREFIX")
endif()

if(TARGET kernelc_package)
  file(GLOB package_tests CONFIGURE_DEPENDS package/*.test.js)
  set(package_environment KERNELC_HAS_WEBGPU=$<BOOL:${KERNELC_HAS_WEBGPU}>)
  if(KERNELC_SANITIZE MATCHES address)
    # Node is not built with the sanitizer, so its runtime is loaded ahead. Node frees little when it exits.
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                    OUTPUT_VARIABLE asan_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND package_environment LD_PRELOAD=${asan_runtime} ASAN_OPTIONS=detect_leaks=0)
  endif()
  kernelc_add_test(package LABELS sanitize
                   COMMAND ${CMAKE_COMMAND} -E env ${package_environment} ${KERNELC_NODE} --test ${package_tests})
  kernelc_add_test(package.typings COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/typings.sh ${PROJECT_BINARY_DIR}/package)
  kernelc_add_test(bench.package COMMAND ${CMAKE_COMMAND} -E env CALLS=1000
                   ${KERNELC_NODE} ${PROJECT_SOURCE_DIR}/tools/bench/package.js ${PROJECT_BINARY_DIR}/package)
  if(KERNELC_INSTALL)
    foreach(way ${npm_ways})
      kernelc_add_test(install.npm_${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/install.sh ${way})
      # Packing builds in build/, and a git URL builds everything anew.
      set_tests_properties(install.npm_${way} PROPERTIES RUN_SERIAL ON)
    endforeach()
  endif()
endif()

if(KERNELC_INSTALL)
  set(ways find_package fetch)
  if(EXISTS /etc/debian_version)
    list(APPEND ways deb)
  endif()
  foreach(way ${ways})
    kernelc_add_test(install.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run.sh ${way}
                     ${PROJECT_BINARY_DIR} -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                     -DKERNELC_GRAMMAR_ARCHIVES=${KERNELC_GRAMMAR_ARCHIVES} --no-warn-unused-cli)
  endforeach()
endif()
