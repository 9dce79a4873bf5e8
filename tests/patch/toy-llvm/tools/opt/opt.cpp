#include "llvm-c/Core.h"
#include "llvm-c/IRReader.h"
#include "llvm/Config/llvm-config.h"
#include <stdio.h>
#include <string.h>

struct ToyPass {
  static void run(LLVMValueRef Function);
};

int main(int Count, char **Args) {
  bool RunToy = false;
  for (int I = 1; I < Count; ++I) {
    if (!strcmp(Args[I], "--version"))
      return puts("LLVM version " LLVM_VERSION_STRING) < 0;
    RunToy |= strstr(Args[I], "toy") != nullptr;
  }
  LLVMMemoryBufferRef Text;
  LLVMModuleRef Module;
  char *Error;
  if (LLVMCreateMemoryBufferWithSTDIN(&Text, &Error) ||
      LLVMParseIRInContext(LLVMContextCreate(), Text, &Module, &Error)) {
    fputs(Error, stderr);
    return 1;
  }
  for (auto F = LLVMGetFirstFunction(Module); F && RunToy; F = LLVMGetNextFunction(F))
    ToyPass::run(F);
  return fputs(LLVMPrintModuleToString(Module), stdout) < 0;
}
