// Mesa's software renderers count references to their fences with atomics that ThreadSanitizer cannot see, since they
// are not built with it. It calls this function by name.
extern "C" const char* __tsan_default_suppressions() {
  return "race:swrast_dri.so\n"
         "race:libgallium\n"
         "race:libvulkan_lvp.so\n";
}

// Mesa 22's software Vulkan driver loses a few small blocks of its own, and its JIT's tables with them.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libvulkan_lvp.so\n"
         "leak:llvm::RTDyldMemoryManager\n";
}
