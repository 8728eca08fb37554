add_executable(kernelc_probe probe.cpp)
set_target_properties(kernelc_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
kernelc_target_defaults(kernelc_probe)
target_link_libraries(kernelc_probe PRIVATE kernelc::kernelc fmt::fmt)
