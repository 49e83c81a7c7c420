#include "formats/mcx/flags.h"

#include "config/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const McxFlag FLAGS[] = {
    {'f', "--input", FLAG_INPUT, NULL, "a .json or .inp file, JSON itself, or - for JSON on standard input"},
    {'i', "--interactive", FLAG_ALONE, NULL, "read an .inp from standard input, as without -f"},
    {'Q', "--bench", FLAG_TEXT, NULL, "a built-in input: cube60, cube60b, cube60planar or cubesph60b"},
    {'j', "--json", FLAG_TEXT, NULL, "JSON whose keys replace those of the input"},
    {'P', "--shapes", FLAG_TEXT, NULL, "JSON with Shapes to paint over the volume"},
    {'n', "--photon", FLAG_NUMBER, NULL, "how many photons to launch"},
    {'r', "--repeat", FLAG_NUMBER, NULL, "launch this many times as many; a negative number changes nothing"},
    {'E', "--seed", FLAG_TEXT, "Session.RNGSeed", "the seed, or an .mch or .jdat file to replay"},
    {'Y', "--replaydet", FLAG_NUMBER, NULL, "the detector to replay: 0 for all together, -1 for each"},
    {'a', "--array", FLAG_SWITCH, NULL, "1 if the volume file has z fastest"},
    {'K', "--mediabyte", FLAG_TEXT, "Domain.MediaFormat", "the format of a voxel"},
    {'u', "--unitinmm", FLAG_NUMBER, "Domain.LengthUnit", "the edge of a voxel in mm"},
    {'z', "--srcfrom0", FLAG_SWITCH, NULL, "1 if the grid's lowest corner is [0, 0, 0]"},
    {'b', "--reflect", FLAG_SWITCH, "Session.DoMismatch", "0 for no reflection where the index steps"},
    {'B', "--bc", FLAG_TEXT, "Session.BCFlags", "six letters for the walls, and six digits for detection"},
    {'V', "--specular", FLAG_SWITCH, "Session.DoSpecular", "1 to reflect and refract light as it enters"},
    {'e', "--minenergy", FLAG_NUMBER, "Session.MinEnergy", "the weight at which roulette starts"},
    {0, "--srcid", FLAG_NUMBER, NULL, "the source to run: 0 for all together, -1 for each"},
    {'s', "--session", FLAG_TEXT, "Session.ID", "the stem of the output files' names"},
    {'o', "--root", FLAG_TEXT, "Session.RootPath", "the folder of the output files"},
    {'O', "--outputtype", FLAG_TEXT, "Session.OutputType", "X for fluence rate, F for fluence, E for energy"},
    {'F', "--outputformat", FLAG_TEXT, "Session.OutputFormat", "jnii (the default), bnii, nii or mc2"},
    {'Z', "--zip", FLAG_TEXT, NULL, "the compression of arrays in JSON: zlib, gzip or base64"},
    {'U', "--normalize", FLAG_SWITCH, "Session.DoNormalize", "0 to leave the volume unnormalised"},
    {'S', "--save2pt", FLAG_SWITCH, "Session.DoSaveVolume", "0 to write no volume"},
    {'X', "--saveref", FLAG_SWITCH, "Session.DoSaveRef", "1 to store escaping light in voxels of label 0"},
    {'d', "--savedet", FLAG_SWITCH, "Session.DoPartialPath", "0 to write no detected photons"},
    {'w', "--savedetflag", FLAG_TEXT, "Session.SaveDataMask", "what to save of each: letters of DSPMXVWI"},
    {'x', "--saveexit", FLAG_SWITCH, "Session.DoSaveExit", "1 to add their exit positions and directions"},
    {'m', "--momentum", FLAG_SWITCH, "Session.DoDCS", "1 to add their momentum transfer"},
    {'q', "--saveseed", FLAG_SWITCH, "Session.DoSaveSeed", "1 to add their seeds, for a replay"},
    {'H', "--maxdetphoton", FLAG_NUMBER, "Session.MaxDetPhoton", "the most detected photons to save"},
    {'D', "--debug", FLAG_TEXT, "Session.DebugFlag", "P to show the progress"},
    {'l', "--log", FLAG_SWITCH, NULL, "1 to print to SESSION.log, 0 to print nothing"},
    {'L', "--listgpu", FLAG_ALONE, NULL, "list the devices, and stop"},
    {'I', "--printgpu", FLAG_ALONE, NULL, "list the devices, and run"},
    {'v', "--version", FLAG_ALONE, NULL, "print the version"},
    {'h', "--help", FLAG_ALONE, NULL, "print this help"},

    {0, "--threads", FLAG_OWN, NULL, "threads per rank (default OMP_NUM_THREADS, else all cores)"},
    {0, "--backend", FLAG_OWN, NULL, "auto (the default), or one that -L names"},
    {0, "--scoring", FLAG_OWN, NULL, "events to spread the volume over the ranks"},
    {0, "--set", FLAG_OWN, NULL, "KEY=VALUE overrides one of turbid's own keys; repeatable"},
    {0, "--output", FLAG_OWN, NULL, "also save turbid's result, with standard errors, in this file"},
    {0, "--checkpoint", FLAG_OWN, NULL, "save progress in this folder, and resume from it"},
    {0, "--max-time", FLAG_OWN, NULL, "stop after this many seconds, with exit status 75"},

    {'A', "--autopilot", FLAG_SWITCH, NULL, NULL},
    {'t', "--thread", FLAG_NUMBER, NULL, NULL},
    {'T', "--blocksize", FLAG_NUMBER, NULL, NULL},
    {'G', "--gpu", FLAG_TEXT, NULL, NULL},
    {'W', "--workload", FLAG_TEXT, NULL, NULL},
    {'g', "--gategroup", FLAG_NUMBER, NULL, NULL},
    {'p', "--printlen", FLAG_NUMBER, NULL, NULL},
    {'R', "--skipradius", FLAG_NUMBER, NULL, NULL},
    {'y', "--lang", FLAG_TEXT, NULL, NULL},
    {0, "--atomic", FLAG_SWITCH, NULL, NULL},
    {0, "--faststep", FLAG_SWITCH, NULL, NULL},
    {0, "--reflectin", FLAG_SWITCH, NULL, NULL},
    {0, "--gscatter", FLAG_NUMBER, NULL, NULL},
    {0, "--internalsrc", FLAG_NUMBER, NULL, NULL},
    {0, "--maxvoidstep", FLAG_NUMBER, NULL, NULL},
    {0, "--maxjumpdebug", FLAG_NUMBER, NULL, NULL},

    {'k', "--voidtime", FLAG_LACKED, NULL, "a clock that starts where each photon enters"},
    {'M', "--dumpmask", FLAG_LACKED, NULL, "MCX's mask file; 'turbid plot INPUT' draws the volume"},
    {0, "--dumpjson", FLAG_LACKED, NULL, "the export of an input as JSON"},
    {0, "--trajstokes", FLAG_LACKED, NULL, "the output of trajectories"},
    {'N', "--net", FLAG_LACKED, NULL, "the download of inputs; give a file to -f"},
    {0},
};

/* With MCX's default as their value, these ask for nothing. */
static bool is_default(const McxFlag *flag, const char *value) {
    if (flag->letter == 'k') return strcmp(value, "1") == 0;
    return flag->letter != 'N' && strcmp(value, "0") == 0;
}

static const McxFlag *flag_of(const char *word) {
    for (const McxFlag *flag = FLAGS; flag->name; flag++)
        if (strcmp(word, flag->name) == 0 || (flag->letter && word[1] == flag->letter && !word[2]))
            return flag;
    return NULL;
}

/* The flag's value: `next` itself if it takes that word. NULL if it needs one and there is none. */
static const char *value_of(const McxFlag *flag, const char *next) {
    if (flag->kind == FLAG_ALONE) return "";
    if (flag->kind == FLAG_SWITCH) return next && isdigit((uint8_t)*next) ? next : "1";
    if (flag->kind == FLAG_INPUT) return next && (*next != '-' || !next[1]) ? next : "-";
    return next;
}

static bool check_value(const McxFlag *flag, const char *word, const char *value, TurbidError *error) {
    if (flag->kind == FLAG_LACKED && !(value && is_default(flag, value)))
        return refuse(error, "%s: turbid lacks %s", flag->name, flag->help);
    if (!value) return refuse(error, "%s needs a value", word);
    double number;
    return (flag->kind != FLAG_NUMBER && flag->kind != FLAG_SWITCH) ||
           (parse_real(value, &number) && isfinite(number)) ||
           refuse(error, "%s needs a number, not '%.40s'", word, value);
}

bool mcx_flags_parse(const char *const *words, McxFlags *flags, TurbidError *error) {
    size_t count = 0;
    while (words[count]) count++;
    *flags = (McxFlags){calloc(count + 1, sizeof *flags->items), 0};
    if (!flags->items) return fail(error, "out of memory");
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        if (!*word) continue; /* a script's unset variable */
        if (*word != '-')
            return refuse(error,
                          "'%.100s' belongs to no flag; the input goes after -f, and a switch takes 0 or 1",
                          word);
        const McxFlag *flag = flag_of(word);
        if (!flag) return refuse(error, "unknown flag %.40s; see 'turbid mcx --help'", word);
        const char *value = value_of(flag, words[i + 1]);
        TRY(check_value(flag, word, value, error));
        i += value == words[i + 1];
        flags->items[flags->count++] = (McxGiven){flag, value};
    }
    return true;
}

const char *mcx_flag(const McxFlags *flags, const char *name) {
    for (size_t i = flags->count; i-- > 0;)
        if (strcmp(flags->items[i].flag->name, name) == 0) return flags->items[i].value;
    return NULL;
}

double mcx_flag_number(const McxFlags *flags, const char *name, double absent) {
    const char *value = mcx_flag(flags, name);
    double number;
    return value && parse_real(value, &number) ? number : absent;
}

void mcx_flags_print_help(FILE *stream) {
    static const char *const VALUES[] = {"", "[0|1]", "N", "TEXT", "INPUT", "VALUE"};
    enum { NAME_COLUMNS = 21 };
    fputs("Usage: turbid mcx -f INPUT [FLAG]...\n  run an input of MCX with MCX's flags, and write MCX's "
          "files\n\n"
          "Options:\n",
          stream);
    for (const McxFlag *flag = FLAGS; flag->name; flag++) {
        if (!flag->help || flag->kind == FLAG_LACKED) continue;
        fprintf(stream, "  %c%c%c %s %-*s %s\n", flag->letter ? '-' : ' ', flag->letter ? flag->letter : ' ',
                flag->letter ? ',' : ' ', flag->name, NAME_COLUMNS - (int)strlen(flag->name),
                VALUES[flag->kind], flag->help);
    }
    fputs("\nMCX's flags that tune a GPU, such as -A, -G, -t and -T, are accepted and have no effect.\n",
          stream);
}
