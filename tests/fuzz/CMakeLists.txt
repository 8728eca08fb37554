if(TARGET kernelc::kernelc)
  find_package(nlohmann_json REQUIRED)
  add_executable(fuzz_batch batch.cpp)
  kernelc_target_defaults(fuzz_batch)
  target_link_libraries(fuzz_batch PRIVATE kernelc::kernelc nlohmann_json::nlohmann_json)

  # A short seeded run. Further arguments go to the fuzzer.
  function(kernelc_add_fuzz name)
    kernelc_add_test(fuzz.${name} LABELS sanitize COMMAND
                     ${KERNELC_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/run.js --batch $<TARGET_FILE:fuzz_batch> ${ARGN})
  endfunction()

  kernelc_add_fuzz(compute --backend compute --seed 1 --count 100)
  kernelc_add_fuzz(fragment --backend fragment --seed 101 --count 100)
  kernelc_add_fuzz(loops --family loops --count 20)
  kernelc_add_fuzz(bits --family bits --seed 21 --count 10)
endif()

# Configure with Clang, and KERNELC_SANITIZE=address,undefined,fuzzer-no-link.
option(KERNELC_BUILD_SOURCE_FUZZER "Build fuzz_source, the transpiler's libFuzzer target" OFF)
if(KERNELC_BUILD_SOURCE_FUZZER)
  add_executable(fuzz_source source_fuzzer.cpp)
  kernelc_target_defaults(fuzz_source)
  target_link_libraries(fuzz_source PRIVATE kernelc::transpiler)
  target_link_options(fuzz_source PRIVATE -fsanitize=fuzzer)
endif()
