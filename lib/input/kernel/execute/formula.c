/* Works out a formula. Integers mean what they do in kernels, and other numbers are doubles. */
#include "input/kernel/execute/formula.h"

#include "input/kernel/execute/arithmetic.h"
#include "support/bits.h"

static struct adm_number apply_to_reals(enum adm_action action, double a, double b)
{
    switch (action) {
    case ADM_ACTION_ADD:
        return adm_real_number(a + b);
    case ADM_ACTION_SUBTRACT:
        return adm_real_number(a - b);
    case ADM_ACTION_MULTIPLY:
        return adm_real_number(a * b);
    case ADM_ACTION_DIVIDE:
        return adm_real_number(a / b);
    case ADM_ACTION_REMAINDER:
        return adm_real_number(fmod(a, b));
    case ADM_ACTION_MIN:
        return adm_real_number(fmin(a, b));
    case ADM_ACTION_MAX:
        return adm_real_number(fmax(a, b));
    case ADM_ACTION_LESS:
        return adm_whole_number(a < b);
    case ADM_ACTION_LESS_EQUAL:
        return adm_whole_number(a <= b);
    default:
        return adm_whole_number((a == b) == (action == ADM_ACTION_EQUAL));
    }
}

static struct adm_number evaluate(const struct adm_formula *formula, const int64_t *indices,
                                  const char **fault);

static struct adm_number apply(const struct adm_formula *formula, const int64_t *indices,
                               const char **fault)
{
    struct adm_number a = evaluate(formula->in[0], indices, fault);
    struct adm_number b = evaluate(formula->in[1], indices, fault);
    if (a.is_real || b.is_real) {
        return apply_to_reals(formula->action, adm_number_real(a), adm_number_real(b));
    }
    if (formula->action == ADM_ACTION_SUBTRACT) {
        return adm_whole_number(adm_wrapping_add(a.integer, adm_wrapping_multiply(b.integer, -1)));
    }
    if (fault && !*fault) {
        *fault = adm_action_fault(formula->action, a.integer, b.integer);
    }
    int64_t c = formula->in[2] ? evaluate(formula->in[2], indices, fault).integer : 0;
    return adm_whole_number(adm_action_apply(formula->action, a.integer, b.integer, c));
}

static struct adm_number evaluate(const struct adm_formula *formula, const int64_t *indices,
                                  const char **fault)
{
    if (formula->kind == ADM_FORMULA_CONSTANT) {
        return formula->value;
    }
    if (formula->kind == ADM_FORMULA_INDEX) {
        return adm_whole_number(indices[formula->value.integer]);
    }
    if (formula->kind == ADM_FORMULA_ACTION) {
        return apply(formula, indices, fault);
    }
    struct adm_number a = evaluate(formula->in[0], indices, fault);
    if (formula->kind == ADM_FORMULA_CAST) {
        return adm_number_of_bits(adm_number_bits(a, formula->cast), formula->cast);
    }
    if (formula->kind == ADM_FORMULA_FUNCTION) {
        return adm_real_number(formula->function(adm_number_real(a)));
    }
    a = evaluate(formula->in[adm_number_real(a) != 0 ? 1 : 2], indices, fault);
    return formula->is_real ? adm_real_number(adm_number_real(a)) : a;
}

struct adm_number adm_formula_value(const struct adm_formula *formula, const int64_t *indices)
{
    return evaluate(formula, indices, NULL);
}

const char *adm_formula_check(const struct adm_formula *formula, const int64_t *indices)
{
    const char *fault = NULL;
    evaluate(formula, indices, &fault);
    return fault;
}
