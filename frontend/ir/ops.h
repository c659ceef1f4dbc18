/* Every IR instruction, once. Include it with LW_OP(name, operands, takes, gives, flags) defined.
 *
 * `operands` is their number, or N for any. `takes` is the type that they all share: INT, FLOAT, BITS
 * (integer or bool), ANY, or OWN where the verifier has a rule for the instruction. `gives` is SAME, a
 * fixed type, CHOSEN by the builder's caller, or NONE.
 *
 * Every PURE instruction is defined for all inputs, so that it may run in inactive lanes and be moved
 * freely. Half floats are i16 bit patterns: they are converted, never computed with. */

// clang-format off
/* Values that stand in no region. */
LW_OP(const,       0, OWN,   CHOSEN, 0)                /* imm: the bits, zero-extended */
LW_OP(param,       0, OWN,   CHOSEN, 0)                /* number imm of the loop `owner` */
LW_OP(result,      0, OWN,   CHOSEN, 0)                /* number imm of `owner` */

/* Control flow. A region ends with an exit, with repeat if it is a loop's body, or with a construct that
 * nothing exits to; a construct's imm counts the exits to it. Lanes that exit to a construct wait there for
 * the others that entered it: that is where they reconverge. */
LW_OP(block,       0, OWN,   NONE,   CONSTRUCT)
LW_OP(if,          1, OWN,   NONE,   CONSTRUCT)
LW_OP(loop,        N, OWN,   NONE,   CONSTRUCT)        /* the params' first values */
LW_OP(exit,        N, OWN,   NONE,   TERMINATOR)       /* the results of the enclosing construct `owner` */
LW_OP(repeat,      N, OWN,   NONE,   TERMINATOR)       /* the params' next values */

/* Variables, which start as zero. The promote pass replaces them. imm: the variable. */
LW_OP(get,         0, OWN,   CHOSEN, READS)
LW_OP(set,         1, ANY,   NONE,   WRITES)

/* Inputs. The other built-ins are computed from these. */
LW_OP(launch,      0, OWN,   I64,    PURE)             /* the address of the lw_launch */
LW_OP(group_id,    0, OWN,   I32,    PURE)             /* imm: the axis */
LW_OP(local_id,    0, OWN,   I32,    PURE | PER_LANE)  /* imm: the axis */
LW_OP(global_id,   0, OWN,   I32,    PURE | PER_LANE)  /* imm: the axis */
LW_OP(local_index, 0, OWN,   I32,    PURE | PER_LANE)  /* subgroups are consecutive runs of it */

/* Integers wrap. A shift's amount has the value's type, and is taken modulo its width. */
LW_OP(iadd,        2, INT,   SAME,   PURE | COMMUTES)
LW_OP(isub,        2, INT,   SAME,   PURE)
LW_OP(imul,        2, INT,   SAME,   PURE | COMMUTES)
LW_OP(umulhi,      2, INT,   SAME,   PURE | COMMUTES | COSTLY)
LW_OP(smulhi,      2, INT,   SAME,   PURE | COMMUTES | COSTLY)
LW_OP(udiv,        2, INT,   SAME,   PURE | COSTLY)    /* x / 0 has all bits set */
LW_OP(sdiv,        2, INT,   SAME,   PURE | COSTLY)    /* x / 0 is -1; MIN / -1 is MIN */
LW_OP(urem,        2, INT,   SAME,   PURE | COSTLY)    /* x - x / y * y */
LW_OP(srem,        2, INT,   SAME,   PURE | COSTLY)
LW_OP(umin,        2, INT,   SAME,   PURE | COMMUTES)
LW_OP(umax,        2, INT,   SAME,   PURE | COMMUTES)
LW_OP(smin,        2, INT,   SAME,   PURE | COMMUTES)
LW_OP(smax,        2, INT,   SAME,   PURE | COMMUTES)
LW_OP(iabs,        1, INT,   SAME,   PURE)
LW_OP(uadd_sat,    2, INT,   SAME,   PURE | COMMUTES)
LW_OP(sadd_sat,    2, INT,   SAME,   PURE | COMMUTES)
LW_OP(usub_sat,    2, INT,   SAME,   PURE)
LW_OP(ssub_sat,    2, INT,   SAME,   PURE)
LW_OP(and,         2, BITS,  SAME,   PURE | COMMUTES)
LW_OP(or,          2, BITS,  SAME,   PURE | COMMUTES)
LW_OP(xor,         2, BITS,  SAME,   PURE | COMMUTES)
LW_OP(shl,         2, INT,   SAME,   PURE)
LW_OP(ushr,        2, INT,   SAME,   PURE)
LW_OP(sshr,        2, INT,   SAME,   PURE)
LW_OP(popcount,    1, INT,   SAME,   PURE)
LW_OP(clz,         1, INT,   SAME,   PURE)             /* 0 gives the width */
LW_OP(ctz,         1, INT,   SAME,   PURE)             /* 0 gives the width */
LW_OP(bitreverse,  1, INT,   SAME,   PURE)
LW_OP(udot4,       3, INT,   SAME,   PURE)             /* i32: the dot product of four bytes, plus the third */
LW_OP(sdot4,       3, INT,   SAME,   PURE)
LW_OP(sudot4,      3, INT,   SAME,   PURE)             /* the first is signed, the second unsigned */
LW_OP(ieq,         2, BITS,  BOOL,   PURE | COMMUTES)
LW_OP(ine,         2, BITS,  BOOL,   PURE | COMMUTES)
LW_OP(ult,         2, INT,   BOOL,   PURE)
LW_OP(ule,         2, INT,   BOOL,   PURE)
LW_OP(slt,         2, INT,   BOOL,   PURE)
LW_OP(sle,         2, INT,   BOOL,   PURE)
LW_OP(select,      3, OWN,   CHOSEN, PURE)

/* Floats follow IEEE 754: to nearest even, with denormals. No pass changes a result's bits, but a NaN's. */
LW_OP(fadd,        2, FLOAT, SAME,   PURE | COMMUTES)
LW_OP(fsub,        2, FLOAT, SAME,   PURE)
LW_OP(fmul,        2, FLOAT, SAME,   PURE | COMMUTES)
LW_OP(fdiv,        2, FLOAT, SAME,   PURE | COSTLY)
LW_OP(fma,         3, FLOAT, SAME,   PURE)             /* built as fmul and fadd where the CPU has no FMA */
LW_OP(fneg,        1, FLOAT, SAME,   PURE)
LW_OP(fabs,        1, FLOAT, SAME,   PURE)
LW_OP(fmin,        2, FLOAT, SAME,   PURE)             /* a < b ? a : b */
LW_OP(fmax,        2, FLOAT, SAME,   PURE)             /* a > b ? a : b */
LW_OP(fsqrt,       1, FLOAT, SAME,   PURE | COSTLY)
LW_OP(frsqrt,      1, FLOAT, SAME,   PURE | COSTLY)    /* within 2 ULP; never folded, as CPUs differ */
LW_OP(ffloor,      1, FLOAT, SAME,   PURE)
LW_OP(fceil,       1, FLOAT, SAME,   PURE)
LW_OP(ftrunc,      1, FLOAT, SAME,   PURE)
LW_OP(fround,      1, FLOAT, SAME,   PURE)             /* ties to even */
LW_OP(feq,         2, FLOAT, BOOL,   PURE | COMMUTES)  /* a NaN makes these three false */
LW_OP(flt,         2, FLOAT, BOOL,   PURE)
LW_OP(fle,         2, FLOAT, BOOL,   PURE)

/* Conversions. */
LW_OP(zext,        1, BITS,  CHOSEN, PURE)
LW_OP(sext,        1, INT,   CHOSEN, PURE)
LW_OP(trunc,       1, INT,   CHOSEN, PURE)
LW_OP(bitcast,     1, ANY,   CHOSEN, PURE)
LW_OP(utof,        1, INT,   CHOSEN, PURE)
LW_OP(stof,        1, INT,   CHOSEN, PURE)
LW_OP(ftou,        1, FLOAT, CHOSEN, PURE)             /* towards zero, saturating; NaN gives 0 */
LW_OP(ftos,        1, FLOAT, CHOSEN, PURE)
LW_OP(ftos_fit,    1, FLOAT, CHOSEN, PURE)             /* faster; some integer, where the value does not fit */
LW_OP(fconvert,    1, FLOAT, CHOSEN, PURE)
LW_OP(from_half,   1, OWN,   F32,    PURE)             /* i16 to f32 */
LW_OP(to_half,     1, OWN,   I16,    PURE)             /* f32 to i16, to nearest even */

/* Memory. A pointer is three i64 operands: base, limit and byte offset. A component that does not lie
 * wholly below the limit loads as zero, and is not stored. Bools are not stored as such. */
LW_OP(peek,        1, OWN,   CHOSEN, PURE)             /* unchecked, at an address + imm that is always valid and
                                                          constant during the dispatch: lw_launch and descriptors */
LW_OP(object,      0, OWN,   I64,    PURE)             /* the base of lw_func.objects[imm] */
LW_OP(load,        3, OWN,   NONE,   READS)            /* results: consecutive components of one type. With an
                                                          imm, their offsets wrap there, as their indices did */
LW_OP(store,       N, OWN,   NONE,   WRITES)           /* pointer, consecutive components of one type */
LW_OP(atomic,      N, OWN,   CHOSEN, READS | WRITES | PER_LANE) /* pointer, value, comparator for cmpxchg;
                                                          imm: lw_combine. Gives the old value */
LW_OP(fence,       0, OWN,   NONE,   READS | WRITES)
LW_OP(barrier,     0, OWN,   NONE,   READS | WRITES | CONVERGENT) /* of the workgroup, or the subgroup */

/* Across the active lanes of a gang. The reader sets lw_func.uses_subgroups where the shader can tell. */
LW_OP(ballot,      1, OWN,   I64,    CONVERGENT | UNIFORM)
LW_OP(first,       1, ANY,   SAME,   CONVERGENT | UNIFORM) /* the value in the lowest active lane */
LW_OP(shuffle,     2, OWN,   CHOSEN, CONVERGENT)       /* value, i32 lane modulo the size; inactive gives zero */
LW_OP(reduce,      1, ANY,   SAME,   CONVERGENT)       /* imm: lw_combine | cluster size << 8; size 0 is all */
LW_OP(scan,        1, ANY,   SAME,   CONVERGENT | PER_LANE) /* imm: lw_combine | exclusive << 8 */
/* A * B + C over the whole subgroup, in f32 or wrapping i32. imm: M | N << 16 | K << 32. Element e of a
 * matrix, counted row by row, is value e / S of lane e % S, for the subgroup size S. The operands are the
 * values of A, B and C, and the results those of the sum. */
LW_OP(matmul,      N, ANY,   NONE,   CONVERGENT | PER_LANE)

/* Calls the runtime for site imm: see lw_worker.hook. It may have results. */
LW_OP(hook,        N, OWN,   NONE,   READS | WRITES | CONVERGENT | PER_LANE)

/* Made by codegen's schedules, in place of the inputs and barriers above. */
LW_OP(lane,        0, OWN,   I32,    PURE | PER_LANE)
LW_OP(pick,        1, ANY,   CHOSEN, PURE | UNIFORM)   /* lane imm of a value that has a shape */
LW_OP(argument,    0, OWN,   I32,    PURE)             /* imm: x, x_end, y or z of lw_entry_fn */
LW_OP(spill,       2, OWN,   NONE,   WRITES)           /* gang, value: to its frame's slot imm, in all lanes */
LW_OP(spill_masked, 2, OWN,  NONE,   WRITES)           /* in the active lanes */
LW_OP(fill,        1, OWN,   CHOSEN, READS)            /* gang */
LW_OP(yield,       0, OWN,   NONE,   READS | WRITES | CONVERGENT) /* imm: lw_wait */
// clang-format on
