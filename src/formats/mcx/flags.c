#include "formats/mcx/flags.h"

#include "config/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const McxFlag FLAGS[] = {
    {"--input", 'f', FLAG_INPUT, NULL, "a .json or .inp file, JSON itself, or - for JSON on standard input"},
    {"--interactive", 'i', FLAG_ALONE, NULL, "read an .inp from standard input, as without -f"},
    {"--bench", 'Q', FLAG_TEXT, NULL, "a built-in input: cube60, cube60b, cube60planar or cubesph60b"},
    {"--json", 'j', FLAG_TEXT, NULL, "JSON whose keys replace those of the input"},
    {"--shapes", 'P', FLAG_TEXT, NULL, "JSON with Shapes to paint over the volume"},
    {"--photon", 'n', FLAG_NUMBER, NULL, "how many photons to launch"},
    {"--repeat", 'r', FLAG_NUMBER, NULL, "launch this many times as many; a negative number changes nothing"},
    {"--seed", 'E', FLAG_TEXT, "Session.RNGSeed", "the seed, or an .mch or .jdat file to replay"},
    {"--replaydet", 'Y', FLAG_NUMBER, "Session.ReplayDet",
     "the detector to replay: 0 for all together, -1 for each"},
    {"--array", 'a', FLAG_SWITCH, NULL, "1 if the volume file has z fastest"},
    {"--mediabyte", 'K', FLAG_TEXT, "Domain.MediaFormat", "the format of a voxel"},
    {"--unitinmm", 'u', FLAG_NUMBER, "Domain.LengthUnit", "the edge of a voxel in mm"},
    {"--srcfrom0", 'z', FLAG_SWITCH, NULL, "1 if the grid's lowest corner is [0, 0, 0]"},
    {"--reflect", 'b', FLAG_SWITCH, "Session.DoMismatch", "0 for no reflection where the index steps"},
    {"--bc", 'B', FLAG_TEXT, "Session.BCFlags", "six letters for the walls, and six digits for detection"},
    {"--specular", 'V', FLAG_SWITCH, "Session.DoSpecular", "1 to reflect and refract light as it enters"},
    {"--minenergy", 'e', FLAG_NUMBER, "Session.MinEnergy", "the weight at which roulette starts"},
    {"--srcid", 0, FLAG_NUMBER, NULL, "the source to run: 0 for all together, -1 for each"},
    {"--session", 's', FLAG_TEXT, "Session.ID", "the stem of the output files' names"},
    {"--root", 'o', FLAG_TEXT, "Session.RootPath", "the folder of the output files"},
    {"--outputtype", 'O', FLAG_TEXT, "Session.OutputType",
     "X fluence rate, F fluence, E energy, L path, R modulated, J Jacobian"},
    {"--outputformat", 'F', FLAG_TEXT, "Session.OutputFormat", "jnii (the default), bnii, nii or mc2"},
    {"--zip", 'Z', FLAG_TEXT, NULL, "the compression of arrays in JSON: zlib, gzip or base64"},
    {"--normalize", 'U', FLAG_SWITCH, "Session.DoNormalize", "0 to leave the volume unnormalised"},
    {"--save2pt", 'S', FLAG_SWITCH, "Session.DoSaveVolume", "0 to write no volume"},
    {"--saveref", 'X', FLAG_SWITCH, "Session.DoSaveRef", "1 to store escaping light in voxels of label 0"},
    {"--savedet", 'd', FLAG_SWITCH, "Session.DoPartialPath", "0 to write no detected photons"},
    {"--savedetflag", 'w', FLAG_TEXT, "Session.SaveDataMask", "what to save of each: letters of DSPMXVWI"},
    {"--saveexit", 'x', FLAG_SWITCH, "Session.DoSaveExit", "1 to add their exit positions and directions"},
    {"--momentum", 'm', FLAG_SWITCH, "Session.DoDCS", "1 to add their momentum transfer"},
    {"--saveseed", 'q', FLAG_SWITCH, "Session.DoSaveSeed", "1 to add their seeds, for a replay"},
    {"--maxdetphoton", 'H', FLAG_NUMBER, "Session.MaxDetPhoton", "the most detected photons to save"},
    {"--debug", 'D', FLAG_TEXT, "Session.DebugFlag", "P to show the progress"},
    {"--log", 'l', FLAG_SWITCH, NULL, "1 to print to SESSION.log, 0 to print nothing"},
    {"--listgpu", 'L', FLAG_ALONE, NULL, "list the devices, and stop"},
    {"--printgpu", 'I', FLAG_ALONE, NULL, "list the devices, and run"},
    {"--version", 'v', FLAG_ALONE, NULL, "print the version"},
    {"--help", 'h', FLAG_ALONE, NULL, "print this help"},

    {"--threads", 0, FLAG_OWN, NULL, "threads per rank (default OMP_NUM_THREADS, else all cores)"},
    {"--backend", 0, FLAG_OWN, NULL, "auto (the default), or one that -L names"},
    {"--scoring", 0, FLAG_OWN, NULL, "events to spread the volume over the ranks"},
    {"--set", 0, FLAG_OWN, NULL, "KEY=VALUE overrides one of turbid's own keys; repeatable"},
    {"--output", 0, FLAG_OWN, NULL, "also save turbid's result, with standard errors, in this file"},
    {"--checkpoint", 0, FLAG_OWN, NULL, "save progress in this folder, and resume from it"},
    {"--force", 0, FLAG_ALONE, NULL, "replace the checkpoint and the result of another run"},
    {"--max-time", 0, FLAG_OWN, NULL, "stop after this many seconds, with exit status 75"},

    {"--autopilot", 'A', FLAG_SWITCH, NULL, NULL},
    {"--thread", 't', FLAG_NUMBER, NULL, NULL},
    {"--blocksize", 'T', FLAG_NUMBER, NULL, NULL},
    {"--gpu", 'G', FLAG_TEXT, NULL, NULL},
    {"--workload", 'W', FLAG_TEXT, NULL, NULL},
    {"--gategroup", 'g', FLAG_NUMBER, NULL, NULL},
    {"--printlen", 'p', FLAG_NUMBER, NULL, NULL},
    {"--skipradius", 'R', FLAG_NUMBER, NULL, NULL},
    {"--lang", 'y', FLAG_TEXT, NULL, NULL},
    {"--atomic", 0, FLAG_SWITCH, NULL, NULL},
    {"--faststep", 0, FLAG_SWITCH, NULL, NULL},
    {"--reflectin", 0, FLAG_SWITCH, NULL, NULL},
    {"--gscatter", 0, FLAG_NUMBER, NULL, NULL},
    {"--internalsrc", 0, FLAG_NUMBER, NULL, NULL},
    {"--maxvoidstep", 0, FLAG_NUMBER, NULL, NULL},
    {"--maxjumpdebug", 0, FLAG_NUMBER, NULL, NULL},

    {"--voidtime", 'k', FLAG_LACKED, NULL, "a clock that starts where each photon enters"},
    {"--dumpmask", 'M', FLAG_LACKED, NULL, "MCX's mask file; 'turbid plot INPUT' draws the volume"},
    {"--dumpjson", 0, FLAG_LACKED, NULL, "the export of an input as JSON"},
    {"--trajstokes", 0, FLAG_LACKED, NULL, "the output of trajectories"},
    {"--net", 'N', FLAG_LACKED, NULL, "the download of inputs; give a file to -f"},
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
