// Stands in for the profile runtime: at exit, writes the raw coverage counters to the file in LOCKSTEP_COUNTERS.
#include <cstdio>
#include <cstdlib>

extern "C" {
extern char __start___llvm_prf_cnts[] __attribute__((weak));
extern char __stop___llvm_prf_cnts[] __attribute__((weak));
int __llvm_profile_runtime;
}

__attribute__((destructor)) static void writeCounters() {
  const char *Path = std::getenv("LOCKSTEP_COUNTERS");
  if (std::FILE *File = Path ? std::fopen(Path, "wb") : nullptr) {
    std::fwrite(__start___llvm_prf_cnts, 1, __stop___llvm_prf_cnts - __start___llvm_prf_cnts, File);
    std::fclose(File);
  }
}
