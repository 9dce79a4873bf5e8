#include "Toy.h"

static void fold(LLVMValueRef I) {
  if (!LLVMIsABinaryOperator(I))
    return;
  if (isConstant(LLVMGetOperand(I, 1), identityOf(LLVMGetInstructionOpcode(I))))
    LLVMReplaceAllUsesWith(I, LLVMGetOperand(I, 0));
}

void ToyPass::run(LLVMValueRef Function) {
  for (auto B = LLVMGetFirstBasicBlock(Function); B; B = LLVMGetNextBasicBlock(B))
    for (auto I = LLVMGetFirstInstruction(B); I; I = LLVMGetNextInstruction(I))
      fold(I);
}
