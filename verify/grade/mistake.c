#include "grade/mistake.h"

#define BIT(item) (1U << ITEM_##item)
#define PRINTER (BIT(FORM) | BIT(PER_CORE) | BIT(TOTALS))
#define CHOICE (BIT(OPERANDS) | BIT(WARP) | BIT(NO_REGISTER) | BIT(SLICES))
#define RULE (BIT(ONCE) | BIT(PRODUCER) | CHOICE)
#define BEHAVIOUR (PRINTER | RULE | BIT(TIMING))

const char *const part_names[PART_COUNT] = {"a", "b"};
const char *const part_drivers[PART_COUNT] = {"simx", "rtlsim"};

const char *const item_names[ITEM_COUNT] = {
    "addresses", "form", "per_core",    "totals", "once",   "producer",
    "operands",  "warp", "no_register", "slices", "timing",
};

static const struct mistake mistakes[] = {
    {"absent", "nothing was handed in for this part", .lost = BEHAVIOUR},
    {"logs-missing", "a run is missing or broken; the part is scaled by the share of usable runs",
     .lost = 0},
    {"does-not-build", "the change does not compile", .lost = BEHAVIOUR},
    {"hangs", "the model does not come to an end", .lost = BEHAVIOUR},
    {"floods", "the model prints without end; remove debugging output", .lost = BEHAVIOUR},
    {"crashes", "the model crashes, or the app fails", .lost = BEHAVIOUR},
    {"empty-uses",
     "takes an entry of get_uses() when the list is empty; with only an fcsr field busy, the rule "
     "charges the ALU",
     .lost = BIT(NO_REGISTER)},
    {"no-address", "VX_types.toml does not give the CORE class the three addresses",
     .lost = BIT(ADDRESSES)},
    {"wrong-address", "a counter is not at the address that the handout gives it",
     .lost = BIT(ADDRESSES)},
    {"no-line", "prints no attribution line", .lost = PRINTER},
    {"wrong-form", "the line is not in the handout's form", .lost = BIT(FORM), .unproven = PRINTER},
    {"misplaced", "the line does not directly follow the stalls: line", .halved = BIT(FORM)},
    {"shares-of-cycles", "prints shares of the cycles; they are of the stall total",
     .lost = BIT(FORM)},
    {"wrong-shares", "the printed figures are not those of the counters", .lost = BIT(FORM)},
    {"no-per-core", "per-core lines must be printed when, and only when, there are several cores",
     .lost = BIT(PER_CORE)},
    {"totals-not-summed", "the total line is missing, or is not the sum of the cores' counts",
     .lost = BIT(TOTALS)},
    {"timing-changed", "changes cycle or instruction counts; the feature only observes",
     .lost = BIT(TIMING), .unproven = RULE},
    {"total-changed", "changes the stall total, which counts once a cycle and slice",
     .lost = BIT(TIMING)},
    {"never-counted", "the three counters stay at zero: they are never incremented, or never read",
     .lost = RULE | BIT(TIMING)},
    {"uninitialised", "the counters do not start from zero", .lost = BIT(ONCE)},
    {"one-unit", "charges one unit, whatever is waited for", .lost = RULE & ~BIT(ONCE)},
    {"consumer-unit",
     "charges the waiting instruction's unit; the rule takes the unit that will write the register",
     .lost = BIT(PRODUCER), .unproven = CHOICE},
    {"wrong-unit", "a wait for one register is not charged to the unit that will write it",
     .lost = BIT(PRODUCER), .unproven = CHOICE | BIT(ONCE)},
    {"units-swapped", "the counts of two units are swapped", .lost = BIT(PRODUCER)},
    {"unit-dropped", "one unit is never charged, so its waits end up with the ALU",
     .halved = BIT(PRODUCER)},
    {"late-cycle",
     "the last cycle of every wait goes to the ALU; operands_ready lags a cycle, so the busy bits "
     "must be those before writeback",
     .halved = BIT(PRODUCER)},
    {"shared-files", "an integer and an FP register with the same number share their producer",
     .halved = BIT(PRODUCER)},
    {"rd-ignored", "does not look at rd; the rule looks at it first", .halved = BIT(OPERANDS)},
    {"rs3-ignored", "does not look at rs3, which fused multiply-adds read",
     .halved = BIT(OPERANDS)},
    {"source-ignored", "does not look at every source register", .lost = BIT(OPERANDS)},
    {"rd-last", "looks at rd after the sources; the order is rd, rs1, rs2, rs3",
     .halved = BIT(OPERANDS)},
    {"last-operand", "charges a later busy operand; the rule takes the first of rd, rs1, rs2, rs3",
     .lost = BIT(OPERANDS)},
    {"unit-priority",
     "one unit always wins among busy operands; the rule goes by the operands' order",
     .lost = BIT(OPERANDS)},
    {"per-operand", "counts every busy operand; the rule counts once a cycle", .lost = BIT(ONCE),
     .unproven = BIT(OPERANDS)},
    {"per-warp", "counts every blocked warp; the rule counts once a cycle and slice",
     .lost = BIT(ONCE), .unproven = BIT(WARP)},
    {"highest-warp", "charges the highest-index blocked warp; the rule takes the lowest",
     .lost = BIT(WARP)},
    {"first-warp-only",
     "looks only at the first warp; the rule takes the lowest one that is blocked",
     .lost = BIT(WARP)},
    {"shared-warps", "the warps share one record of producers; each needs its own",
     .lost = BIT(WARP)},
    {"no-register", "a wait with no busy register (fcsr, a full queue) is not left to the ALU",
     .lost = BIT(NO_REGISTER)},
    {"one-slice", "does not count every issue slice, each for itself", .lost = BIT(SLICES)},
    {"one-core", "does not count every core, each for itself", .lost = BIT(SLICES)},
    {"differs", "the shares are not those that the rule gives", .unproven = RULE},
};

static void finding_clear(void *finding)
{
    g_free(((struct finding *)finding)->evidence);
}

GArray *findings_new(void)
{
    GArray *findings = g_array_new(false, false, sizeof(struct finding));
    g_array_set_clear_func(findings, finding_clear);
    return findings;
}

void findings_add(GArray *findings, enum part part, const char *id, const char *format, ...)
{
    struct finding finding = {part, mistakes, NULL};
    for (; !g_str_equal(finding.mistake->id, id); finding.mistake++)
        g_assert(finding.mistake + 1 < mistakes + G_N_ELEMENTS(mistakes));
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *other = &g_array_index(findings, struct finding, i);
        if (other->part == part && other->mistake == finding.mistake)
            return;
    }
    va_list args;
    va_start(args, format);
    finding.evidence = g_strdup_vprintf(format, args);
    va_end(args);
    g_array_append_val(findings, finding);
}

double findings_credit(const GArray *findings, enum part part, enum item item, double unproven)
{
    double credit = 1;
    double cap = 1;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        if (finding->part != part)
            continue;
        credit -=
            (finding->mistake->lost >> item & 1) + 0.5 * (finding->mistake->halved >> item & 1);
        cap = finding->mistake->unproven >> item & 1 ? unproven : cap;
    }
    return CLAMP(credit, 0, cap);
}
