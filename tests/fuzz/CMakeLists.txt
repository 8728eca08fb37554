if(TARGET kernelc_batch)
  # A short seeded run. Further arguments go to the fuzzer.
  function(kernelc_add_fuzz name)
    kernelc_add_test(fuzz.${name} COMMAND
                     ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/run.js --batch $<TARGET_FILE:kernelc_batch> ${ARGN})
  endfunction()

  kernelc_add_fuzz(compute --backend compute --seed 1 --count 100)
  kernelc_add_fuzz(fragment --backend fragment --seed 101 --count 100)
  kernelc_add_fuzz(jumps --family jumps --count 100)
  kernelc_add_fuzz(modern --family modern --count 60)
  kernelc_add_fuzz(wholes --family wholes --count 60)
  kernelc_add_fuzz(wholes.two_words --family wholes --backend fragment "--flags=--gl es3.0" --seed 61 --count 40)
  kernelc_add_fuzz(loops --family loops --count 20 --require-schedules register-tiles)
  kernelc_add_fuzz(tiles --family tiles --machine gpu --seed 21 --count 20
                   --require-schedules register-tiles,shared-tiles,prefetch,reduction,privatised-atomics)
  kernelc_add_fuzz(writes --family writes --count 80 --require-schedules privatised-atomics)
  kernelc_add_fuzz(writes.untuned --family writes --tune off --seed 81 --count 80)
  if(KERNELC_HAS_WEBGPU)
    kernelc_add_fuzz(writes.webgpu --family writes --backend webgpu --seed 161 --count 60)
  endif()
  kernelc_add_fuzz(bits --family bits --seed 21 --count 10)
  kernelc_add_fuzz(field --family field --count 12)
  kernelc_add_fuzz(field.gpu_schedules --family field --machine gpu --seed 34 --count 30)
  kernelc_add_test(fuzz.pipelines COMMAND ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/pipelines/run.js
                   --batch $<TARGET_FILE:kernelc_batch> --count 10)
endif()

# Configure with Clang, and KERNELC_SANITIZE=address,undefined,fuzzer-no-link.
option(KERNELC_BUILD_LIBFUZZERS "Build libFuzzer's targets: fuzz_source, and one for each file format" OFF)
if(NOT KERNELC_BUILD_LIBFUZZERS)
  return()
endif()

function(kernelc_add_libfuzzer name source library)
  add_executable(fuzz_${name} ${source})
  kernelc_target_defaults(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

kernelc_add_libfuzzer(source source_fuzzer.cpp kernelc::transpiler)
if(TARGET kernelc::formats)
  foreach(format npy json csv png jpeg)
    kernelc_add_libfuzzer(${format} formats_fuzzer.cpp kernelc::formats)
    target_compile_definitions(fuzz_${format} PRIVATE KERNELC_FUZZED_FORMAT=${format})
  endforeach()
endif()
