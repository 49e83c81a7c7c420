/* What a host program sees of our use of HDF5. */
#include "base/error.h"
#include "h5/library.h"
#include "h5/pack.h"
#include "support/command.h"
#include "support/suite.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void write_ramp(Container *file, double start, uint64_t count) {
    double *values = calloc(count, sizeof *values);
    require(file, values != NULL);
    for (uint64_t i = 0; values && i < count; i++) values[i] = start + (double)i;
    const Array array = array_create(file, file->root, "ramp", TYPE_DOUBLE, list_shape(count), true);
    array_write(file, &array, (Range){0, count}, values);
    release(file, array.dataset);
    free(values);
}

static bool holds_ramp(const char *path, double start, uint64_t count) {
    Container file = container_open(path);
    uint64_t found = 0;
    double *values = read_list(&file, "ramp", TYPE_DOUBLE, &found);
    require(&file, found == count);
    for (uint64_t i = 0; !file.failed && i < count; i++) require(&file, values[i] == start + (double)i);
    free(values);
    verify_checksums(&file, "/", 0);
    return container_close(&file);
}

static bool ramp_reads_back(const char *path, double start, uint64_t count) {
    Container file = container_create(path);
    write_ramp(&file, start, count);
    return container_close(&file) && holds_ramp(path, start, count);
}

static herr_t count_error(hid_t stack, void *count) {
    (void)stack;
    ++*(uint32_t *)count;
    return 0;
}

START_TEST(the_host_keeps_its_handler_and_hears_none_of_our_errors) {
    uint32_t errors = 0;
    H5Eset_auto2(H5E_DEFAULT, count_error, &errors);
    ck_assert(ramp_reads_back(folder_path("a.h5"), 1, 10));
    Container file = container_open(folder_path("a.h5"));
    free(read_text(&file, "missing"));
    verify_checksums(&file, "missing", 0);
    ck_assert(!container_close(&file));
    ck_assert(container_open(folder_path("missing.h5")).failed);
    ck_assert(!is_hdf5_file(folder_path("missing.h5")));
    ck_assert_uint_eq(errors, 0);
    ck_assert_int_lt(H5Fopen(folder_path("missing.h5"), H5F_ACC_RDONLY, H5P_DEFAULT), 0);
    ck_assert_uint_eq(errors, 1);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

START_TEST(a_file_on_a_full_disk_is_still_closed) {
    Container file = container_create(folder_path("a.h5"));
    int *descriptor = NULL;
    ck_assert_int_ge(H5Fget_vfd_handle(file.root, H5P_DEFAULT, (void **)&descriptor), 0);
    const int full = open("/dev/full", O_RDWR | O_CLOEXEC);
    ck_assert_int_ge(dup2(full, *descriptor), 0);
    close(full);
    write_ramp(&file, 1, 1000);
    ck_assert(!container_close(&file));
    ck_assert_int_eq(file.cause, ENOSPC);
    ck_assert_int_eq(H5Iis_valid(file.root), 0);
}

typedef struct {
    const char *path;
    double start;
    bool ok;
} Writer;

/* The longest is compressed outside the lock. */
static void *write_often(void *context) {
    Writer *writer = context;
    writer->ok = ramp_reads_back(writer->path, writer->start, 2 * (uint64_t)CHUNK_ELEMENTS);
    for (uint64_t count = 1; count <= 40; count++)
        writer->ok &= ramp_reads_back(writer->path, writer->start, count);
    return NULL;
}

START_TEST(two_threads_write_and_read_two_files) {
    Writer writers[] = {{folder_path("a.h5"), .start = 1}, {folder_path("b.h5"), .start = 1e6}};
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, write_often, &writers[0]), 0);
    write_often(&writers[1]);
    pthread_join(other, NULL);
    ck_assert(writers[0].ok && writers[1].ok);
}

static void *open_missing(void *is_done) {
    container_open("/missing.h5");
    *(_Atomic bool *)is_done = true;
    return NULL;
}

/* An HDF5 that is thread-safe would pass the test above without our lock. */
START_TEST(a_second_thread_waits_for_the_first) {
    _Atomic bool is_done = false;
    pthread_t other;
    {
        ENTER_HDF5();
        ck_assert_int_eq(pthread_create(&other, NULL, open_missing, (void *)&is_done), 0);
        usleep(50000);
        ck_assert(!is_done);
    }
    pthread_join(other, NULL);
    ck_assert(is_done);
}

/* Packers within this process. The second one always fails. */
typedef struct {
    uint32_t count, sent, waiting;
    PackedChunk answers[MOST_PACKERS];
} Mock;

static uint32_t mock_ready(void *mock) { return ((Mock *)mock)->count; }

static void mock_send(void *context, uint32_t packer, RawChunk *chunk) {
    Mock *mock = context;
    mock->sent++;
    mock->waiting++;
    mock->answers[packer] = packer == 1 ? (PackedChunk){0} : pack_chunk(chunk);
}

static PackedChunk mock_receive(void *context, uint32_t packer) {
    Mock *mock = context;
    mock->waiting--;
    return mock->answers[packer];
}

/* The first 8 chunks stay here. With one thread and 16 packers, no other does. */
static const struct {
    uint32_t threads, packers, chunks, least_sent, most_sent;
} SHARINGS[] = {{1, 16, 8, 0, 0}, {1, 16, 27, 19, 19}, {1, 1, 13, 2, 2}, {2, 5, 16, 6, 8}};

START_TEST(packers_share_a_large_array_and_may_fail) {
    Mock mock = {.count = SHARINGS[_i].packers};
    const uint64_t count = (uint64_t)SHARINGS[_i].chunks * CHUNK_ELEMENTS - 5;
    Container file = container_create(folder_path("a.h5"));
    file.threads = SHARINGS[_i].threads;
    file.packers = &(Packers){&mock, mock_ready, mock_send, mock_receive};
    write_ramp(&file, 1, count);
    ck_assert_uint_eq(mock.waiting, 0);
    ck_assert(container_close(&file));
    ck_assert(holds_ramp(folder_path("a.h5"), 1, count));
    ck_assert_uint_ge(mock.sent, SHARINGS[_i].least_sent);
    ck_assert_uint_le(mock.sent, SHARINGS[_i].most_sent);
}

SUITE(h5) {
    tcase_add_loop_test(tests, packers_share_a_large_array_and_may_fail, 0,
                        sizeof SHARINGS / sizeof *SHARINGS);
    tcase_add_test(tests, the_host_keeps_its_handler_and_hears_none_of_our_errors);
    tcase_add_test(tests, a_file_on_a_full_disk_is_still_closed);
    tcase_add_test(tests, two_threads_write_and_read_two_files);
    tcase_add_test(tests, a_second_thread_waits_for_the_first);
}
