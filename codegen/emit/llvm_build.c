/* Shorthand for LLVM's builder. What differs between LLVM's versions is settled here. */
#include "codegen/emit/emit.h"

#include <string.h>

LLVMTypeRef lw_llvm_type(lw_emitter *e, lw_type type, unsigned lanes)
{
    LLVMTypeRef scalar = type == LW_F32   ? LLVMFloatTypeInContext(e->context)
                         : type == LW_F64 ? LLVMDoubleTypeInContext(e->context)
                                          : LLVMIntTypeInContext(e->context, lw_bits(type));
    return lanes ? LLVMVectorType(scalar, lanes) : scalar;
}

unsigned lw_lanes_of(lw_ref value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

LLVMTypeRef lw_element_type(lw_ref value)
{
    return lw_lanes_of(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

LLVMTypeRef lw_type_like(lw_ref like, LLVMTypeRef element)
{
    return lw_lanes_of(like) ? LLVMVectorType(element, lw_lanes_of(like)) : element;
}

static lw_ref constant_in_lanes(lw_ref scalar, unsigned lanes)
{
    lw_ref elements[LW_MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        elements[i] = scalar;
    return lanes ? LLVMConstVector(elements, lanes) : scalar;
}

lw_ref lw_int_like(lw_ref like, uint64_t value)
{
    LLVMTypeRef type = lw_element_type(like);
    unsigned bits = LLVMGetIntTypeWidth(type);
    return constant_in_lanes(
        LLVMConstInt(type, bits < 64 ? value & ((UINT64_C(1) << bits) - 1) : value, false),
        lw_lanes_of(like));
}

lw_ref lw_real_like(lw_ref like, double value)
{
    return constant_in_lanes(LLVMConstReal(lw_element_type(like), value), lw_lanes_of(like));
}

lw_ref lw_int32(lw_emitter *e, uint64_t value)
{
    return LLVMConstInt(e->i32, (uint32_t)value, false);
}

lw_ref lw_int64(lw_emitter *e, uint64_t value)
{
    return LLVMConstInt(e->i64, value, false);
}

lw_ref lw_splat(lw_emitter *e, lw_ref scalar, unsigned lanes)
{
    if (!lanes)
        return scalar;
    lw_ref poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    lw_ref first = LLVMBuildInsertElement(e->ir, poison, scalar, lw_int32(e, 0), "");
    return LLVMBuildShuffleVector(e->ir, first, poison, LLVMConstNull(LLVMVectorType(e->i32, lanes)), "");
}

static bool is_zero(lw_ref value)
{
    return LLVMIsConstant(value) && LLVMIsNull(value);
}

lw_ref lw_op2(lw_emitter *e, LLVMOpcode opcode, lw_ref x, lw_ref y)
{
    if (opcode == LLVMAdd && (is_zero(x) || is_zero(y)))
        return is_zero(x) ? y : x;
    return LLVMBuildBinOp(e->ir, opcode, x, y, "");
}

lw_ref lw_op2_imm(lw_emitter *e, LLVMOpcode opcode, lw_ref x, uint64_t y)
{
    if ((opcode == LLVMMul || opcode == LLVMUDiv) && __builtin_popcountll(y) == 1)
        return lw_op2_imm(e, opcode == LLVMMul ? LLVMShl : LLVMLShr, x, (uint64_t)__builtin_ctzll(y));
    if ((opcode == LLVMShl || opcode == LLVMLShr) && y == 0)
        return x;
    return lw_op2(e, opcode, x, lw_int_like(x, y));
}

lw_ref lw_icmp(lw_emitter *e, LLVMIntPredicate predicate, lw_ref x, lw_ref y)
{
    return LLVMBuildICmp(e->ir, predicate, x, y, "");
}

lw_ref lw_pick(lw_emitter *e, lw_ref condition, lw_ref yes, lw_ref no)
{
    return LLVMBuildSelect(e->ir, condition, yes, no, "");
}

lw_ref lw_both(lw_emitter *e, lw_ref x, lw_ref y)
{
    return !x || x == y ? y : !y ? x : lw_op2(e, LLVMAnd, x, y);
}

lw_ref lw_cast(lw_emitter *e, LLVMOpcode opcode, lw_ref value, LLVMTypeRef element)
{
    return LLVMBuildCast(e->ir, opcode, value, lw_type_like(value, element), "");
}

lw_ref lw_reinterpret(lw_emitter *e, lw_ref value, LLVMTypeRef type)
{
    return LLVMBuildBitCast(e->ir, value, type, "");
}

lw_ref lw_extract(lw_emitter *e, lw_ref vector, unsigned lane)
{
    return LLVMBuildExtractElement(e->ir, vector, lw_int32(e, lane), "");
}

lw_ref lw_byte_offset(lw_emitter *e, lw_ref pointer, lw_ref offset)
{
    return is_zero(offset) && !lw_lanes_of(offset) ? pointer
                                                   : LLVMBuildGEP2(e->ir, e->i8, pointer, &offset, 1, "");
}

lw_ref lw_byte_offset_imm(lw_emitter *e, lw_ref pointer, uint64_t offset)
{
    return lw_byte_offset(e, pointer, lw_int64(e, offset));
}

lw_ref lw_read_memory(lw_emitter *e, LLVMTypeRef type, lw_ref pointer)
{
    lw_ref load = LLVMBuildLoad2(e->ir, type, pointer, "");
    LLVMSetAlignment(load, 1);
    return load;
}

void lw_write_memory(lw_emitter *e, lw_ref value, lw_ref pointer)
{
    LLVMSetAlignment(LLVMBuildStore(e->ir, value, pointer), 1);
}

static lw_ref call_intrinsic(lw_emitter *e, const char *name, LLVMTypeRef *overloads, unsigned overload_count,
                             const lw_ref *given, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id)
        lw_fail(e->arena->trap, LW_INTERNAL, "LLVM has no %s", name);
    lw_ref function = LLVMGetIntrinsicDeclaration(e->module, id, overloads,
                                                  LLVMIntrinsicIsOverloaded(id) ? overload_count : 0);
    /* The x86 ones take packed bytes in vectors of their own element types. */
    lw_ref args[4];
    for (unsigned i = 0; i < count; i++)
        args[i] = lw_reinterpret(e, given[i], LLVMTypeOf(LLVMGetParam(function, i)));
    return LLVMBuildCall2(e->ir, LLVMGlobalGetValueType(function), function, args, count, "");
}

lw_ref lw_intrinsic(lw_emitter *e, const char *name, unsigned count, const lw_ref *args)
{
    return call_intrinsic(e, name, &(LLVMTypeRef){LLVMTypeOf(args[0])}, 1, args, count);
}

static lw_ref call_masked(lw_emitter *e, const char *name, LLVMTypeRef type, lw_ref pointer,
                          const lw_ref args[3])
{
    return call_intrinsic(e, name, (LLVMTypeRef[]){type, LLVMTypeOf(pointer)}, 2, args, 3);
}

lw_ref lw_masked_read(lw_emitter *e, LLVMTypeRef type, lw_ref pointer, lw_ref mask)
{
    return call_masked(e, lw_lanes_of(pointer) ? "llvm.masked.gather" : "llvm.masked.load", type, pointer,
                       (lw_ref[]){pointer, mask, LLVMConstNull(type)});
}

void lw_masked_write(lw_emitter *e, lw_ref value, lw_ref pointer, lw_ref mask)
{
    call_masked(e, lw_lanes_of(pointer) ? "llvm.masked.scatter" : "llvm.masked.store", LLVMTypeOf(value),
                pointer, (lw_ref[]){value, pointer, mask});
}

lw_ref lw_alloca(lw_emitter *e, LLVMTypeRef type)
{
    lw_block here = lw_current_block(e);
    LLVMPositionBuilderBefore(e->ir, LLVMGetFirstInstruction(e->entry));
    lw_ref slot = LLVMBuildAlloca(e->ir, type, "");
    lw_enter(e, here);
    return slot;
}

lw_ref lw_scratch(lw_emitter *e, uint64_t bytes)
{
    e->scratch_bytes = LW_MAX(e->scratch_bytes, bytes);
    return e->scratch;
}

void lw_add_attribute(lw_emitter *e, lw_ref function, const char *name, const char *value)
{
    LLVMAttributeRef attribute =
        value ? LLVMCreateStringAttribute(e->context, name, (unsigned)strlen(name), value,
                                          (unsigned)strlen(value))
              : LLVMCreateEnumAttribute(e->context, LLVMGetEnumAttributeKindForName(name, strlen(name)), 0);
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, attribute);
}

lw_block lw_new_block(lw_emitter *e)
{
    return LLVMAppendBasicBlockInContext(e->context, e->function, "");
}

lw_block lw_current_block(lw_emitter *e)
{
    return LLVMGetInsertBlock(e->ir);
}

void lw_enter(lw_emitter *e, lw_block block)
{
    lw_ref terminator = LLVMGetBasicBlockTerminator(block);
    if (terminator)
        LLVMPositionBuilderBefore(e->ir, terminator);
    else
        LLVMPositionBuilderAtEnd(e->ir, block);
}

void lw_expect(lw_emitter *e, lw_ref condition, lw_block otherwise)
{
    lw_block next = lw_new_block(e);
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(e->context, "branch_weights", 14),
                                 LLVMValueAsMetadata(lw_int32(e, 100000)),
                                 LLVMValueAsMetadata(lw_int32(e, 1))};
    LLVMSetMetadata(LLVMBuildCondBr(e->ir, condition, next, otherwise),
                    LLVMGetMDKindIDInContext(e->context, "prof", 4),
                    LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, weights, 3)));
    lw_enter(e, next);
}

lw_ref lw_phi(lw_emitter *e, lw_ref x, lw_block from_x, lw_ref y, lw_block from_y)
{
    lw_ref phi = LLVMBuildPhi(e->ir, LLVMTypeOf(x), "");
    LLVMAddIncoming(phi, (lw_ref[]){x, y}, (lw_block[]){from_x, from_y}, 2);
    return phi;
}
