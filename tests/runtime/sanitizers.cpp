// Mesa's software renderers count references to their fences with atomics that ThreadSanitizer cannot see, since they
// are not built with it. It calls this function by name.
extern "C" const char* __tsan_default_suppressions() {
  return "race:swrast_dri.so\n"
         "race:libgallium\n"
         "race:libvulkan_lvp.so\n";
}
