#include "formats/mcx/volume_file.h"

#include "formats/mcx/jdata.h"

#include <math.h>
#include <nifti1.h>
#include <stdlib.h>

const Format MCX_VOLUME_FORMATS[MCX_FORMATS] = {{".mc2", "", "an MCX volume"},
                                                {".nii", "n+1", "a NIfTI image"},
                                                {".jnii", "NIFTIHeader", "a JNIfTI image"},
                                                {".bnii", "NIFTIHeader", "a JNIfTI image"}};

typedef struct {
    const Mc2Tally *mc2;
    const McxOutput *output;
    uint64_t shape[MC2_AXES];
    double steps[MC2_AXES]; /* in mm and s */
} Content;

/* Every gate, pattern and source lies along the fourth axis. Like MCX's, it has no place in space. */
static void write_nifti_header(const Content *content, FILE *stream) {
    const uint64_t *shape = content->shape,
                   sizes[4] = {shape[0], shape[1], shape[2], shape[3] * shape[4] * shape[5]};
    nifti_1_header header = {.sizeof_hdr = sizeof header,
                             .dim = {4, 1, 1, 1, 1, 1, 1, 1},
                             .datatype = NIFTI_TYPE_FLOAT32,
                             .bitpix = 32,
                             .pixdim = {1},
                             .vox_offset = sizeof header + sizeof(nifti1_extender),
                             .xyzt_units = NIFTI_UNITS_MM | NIFTI_UNITS_USEC,
                             .magic = "n+1"};
    for (size_t i = 0; i < 4; i++) {
        header.dim[i + 1] = (int16_t)sizes[i];
        header.pixdim[i + 1] = (float)(content->steps[i] * (i < 3 ? 1 : 1e6));
    }
    fwrite(&header, sizeof header, 1, stream);
    fwrite(&(nifti1_extender){{0}}, sizeof(nifti1_extender), 1, stream);
}

static void put_zeros(Json parent, const char *const *keys) {
    for (; *keys; keys++) put_count(parent, *keys, 0);
}

static void put_placement(Json header) {
    const Json orientation = put_object(header, "Orientation");
    put_text(orientation, "x", "r");
    put_text(orientation, "y", "a");
    put_text(orientation, "z", "s");
    put_count(header, "QForm", 0);
    put_count(header, "SForm", 1);
    put_zeros(put_object(header, "Quatern"), (const char *const[]){"b", "c", "d", NULL});
    put_zeros(put_object(header, "QuaternOffset"), (const char *const[]){"x", "y", "z", NULL});
    const Json affine = put_list(header, "Affine");
    for (size_t row = 0; row < 3; row++)
        put_counts(affine, NULL, (const uint64_t[]){row == 0, row == 1, row == 2, 0}, 4);
}

static void put_header(Json header, const Content *content, size_t rank) {
    put_count(header, "NIIHeaderSize", sizeof(nifti_1_header));
    put_counts(header, "Dim", content->shape, rank);
    put_text(header, "DataType", "single");
    put_count(header, "BitDepth", 32);
    const Json steps = put_list(header, "VoxelSize"), units = put_object(header, "Unit");
    for (size_t i = 0; i < rank; i++) put_short_real(steps, NULL, content->steps[i]);
    put_text(units, "L", "mm");
    put_text(units, "T", "s");
    put_zeros(header, (const char *const[]){"Param1", "Param2", "Param3", "Intent", "FirstSliceID",
                                            "ScaleOffset", "MinIntensity", "SliceTime", "TimeOffset", NULL});
    put_count(header, "ScaleSlope", 1);
    put_count(header, "MaxIntensity", 1);
    put_count(header, "SliceType", 1);
    put_count(header, "LastSliceID", content->shape[3]);
    put_placement(header);
    const bool is_energy = content->mc2->tally->quantity == QUANTITY_ABSORPTION;
    put_text(header, "Description", MC2_NAMES[is_energy ? MC2_ENERGY : content->mc2->scene->mc2]);
    put_text(header, "AuxFile", "");
    put_text(header, "Name", content->output->session);
    put_text(header, "NIIFormat", "jnifti");
}

static bool put_values(Json root, const Mc2Tally *mc2, JdataArray array, JdataStyle style,
                       TurbidError *error) {
    char *bytes = NULL;
    size_t count = 0, wanted = array.width;
    for (size_t i = 0; i < array.rank; i++) wanted *= array.shape[i];
    FILE *memory = open_memstream(&bytes, &count);
    if (!memory) return fail(error, "out of memory");
    const bool is_made = mc2_tally_write(mc2, memory, error);
    fclose(memory);
    array.items = bytes;
    const bool ok = is_made && (count == wanted || fail(error, "out of memory")) &&
                    put_jdata_array(root, "NIFTIData", &array, style, error);
    free(bytes);
    return ok;
}

static bool write_jnifti(const Content *content, FILE *stream, TurbidError *error) {
    const JdataStyle style = {content->output->compression, content->output->format == MCX_BNII};
    const size_t rank = content->shape[MC2_AXES - 1] > 1 ? MC2_AXES : MC2_AXES - 1;
    bool failed;
    const Json root = json_line_begin(&failed), info = put_object(root, "_DataInfo_");
    put_text(info, "JNIFTIVersion", "0.5");
    put_text(info, "Comment", "Created by turbid");
    put_header(put_object(root, "NIFTIHeader"), content, rank);
    const JdataArray array = {"single", sizeof(float), rank, content->shape, .is_column_major = true};
    return jdata_finish(root, put_values(root, content->mc2, array, style, error), style, stream, error);
}

static bool write_volume(FILE *stream, void *context, TurbidError *error) {
    const Content *content = context;
    if (content->output->format >= MCX_JNII) return write_jnifti(content, stream, error);
    if (content->output->format == MCX_NII) write_nifti_header(content, stream);
    return mc2_tally_write(content->mc2, stream, error);
}

bool mcx_volume_check(const Mc2Tally *mc2, McxFormat format, TurbidError *error) {
    uint64_t shape[MC2_AXES];
    mc2_shape(mc2, shape);
    shape[3] *= shape[4] * shape[5];
    for (size_t i = 0; i < 4 && format == MCX_NII; i++)
        if (shape[i] > INT16_MAX)
            return refuse(error, "a .nii holds at most %d values along an axis; use another format",
                          INT16_MAX);
    const uint64_t bytes = shape[0] * shape[1] * shape[2] * shape[3] * sizeof(float);
    return (format < MCX_JNII || jdata_check_size("the volume", bytes, error)) &&
           (is_replayed(mc2->tally) || mc2_check_sources(mc2->scene, error));
}

bool mcx_volume_write(const Mc2Tally *mc2, const McxOutput *output, const char *path, TurbidError *error) {
    TRY(mcx_volume_check(mc2, output->format, error));
    const double gate = mc2_gate(mc2);
    Content content = {mc2, output, .steps = {[3] = isinf(gate) ? 0 : gate, 1, 1}};
    for (size_t i = 0; i < 3; i++)
        content.steps[i] = mc2->scene->geometry.spacing[i] * mm_per_unit(mc2->scene);
    mc2_shape(mc2, content.shape);
    return format_write(&MCX_VOLUME_FORMATS[output->format], path, write_volume, &content, error);
}
