#include "llvm-c/Core.h"

struct ToyPass {
  static void run(LLVMValueRef Function);
};

// The right operand for which the operation gives its left operand, or -1.
long long identityOf(LLVMOpcode Opcode);

inline bool isConstant(LLVMValueRef Value, long long Wanted) {
  if (!LLVMIsAConstantInt(Value) || Wanted < 0)
    return false;
  if (LLVMGetIntTypeWidth(LLVMTypeOf(Value)) > 64)
    return false;
  return (long long)LLVMConstIntGetZExtValue(Value) == Wanted;
}
