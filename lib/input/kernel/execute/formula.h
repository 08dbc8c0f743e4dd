/*
 * An expression that the host would work out: an array's contents, or an argument of a compiled
 * kernel. Unlike a kernel's expressions, it has values for floating-point numbers and addresses.
 */
#ifndef ADM_KERNEL_FORMULA_H
#define ADM_KERNEL_FORMULA_H

#include "input/kernel/execute/number.h"
#include "input/kernel/execute/program.h"

enum adm_formula_kind {
    ADM_FORMULA_CONSTANT,
    ADM_FORMULA_INDEX, /* of the dimension `value.integer` */
    ADM_FORMULA_ACTION,
    ADM_FORMULA_CHOICE,
    ADM_FORMULA_CAST,
    ADM_FORMULA_FUNCTION
};

struct adm_formula {
    enum adm_formula_kind kind;
    enum adm_action action;
    struct adm_number value;
    double (*function)(double);
    const struct adm_formula *in[3];
    bool is_real;
    enum adm_number_type cast; /* the type that it was cast to, if it was */
    int64_t pointee_bytes;     /* if it is an address, by which a sum steps */
};

/* An operation without a result, such as a division by zero, gives 0. */
struct adm_number adm_formula_value(const struct adm_formula *formula, const int64_t *indices);
/* Why that is so for these indices, or NULL. */
const char *adm_formula_check(const struct adm_formula *formula, const int64_t *indices);

#endif
