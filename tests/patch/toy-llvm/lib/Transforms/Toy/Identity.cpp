#include "Toy.h"

long long identityOf(LLVMOpcode Opcode) {
  if (Opcode == LLVMAdd)
    return 0;
  // The next one is a bug.
  if (Opcode == LLVMAnd)
    return 1;
  if (Opcode == LLVMSub)
    return 0;
  // No other operation is folded.
  return -1;
}
