/* Opens the files that a scene names: volumes, tables and earlier results. An array may stand for a file. */
#ifndef TURBID_LOAD_FILES_H
#define TURBID_LOAD_FILES_H

#include "config/grid.h"
#include "config/input_file.h"
#include "formats/volume/volume.h"
#include "scene/from_document.h"

/* A source for scene_read_document that opens each file once, and adds its path to `opened`. That is only
 * borrowed until scene_read_document returns. */
bool source_with_files(InputFiles *opened, SceneSource *source, TurbidError *error);

/* For the functions below, which implement the Loader of scene/reader.h. */
InputFiles *opened_files(const Reader *reader);
/* Reports why the file that `name` names cannot be read, and returns false. */
bool refuse_file(const Reader *reader, const Node *name, const char *path, const TurbidError *cause);
/* In image.c. */
bool image_read(const Reader *reader, const Node *node, Image *image, Geometry *geometry);
/* In mesh_file.c. */
bool mesh_file_read(const Reader *reader, const Node *node, Image *image);
/* In surface_file.c. */
bool surface_file_read(const Reader *reader, const Node *name, Triangles *triangles);
/* In table_file.c. */
SharedTable *table_file_read(const Key *key, const Node *name, Tree *tree, Node *rows, TurbidError *error);
/* In order_file.c. */
bool order_file_read(const Reader *reader, const Node *source, Tree *tree, Node *rows, double *n);
/* The point of a sweep's result that a source's `at` names. */
bool choose_point(const SweepGrid *grid, const Node *source, uint64_t *point, TurbidError *error);
/* In source_volume.c. `file` has only a size and an order. The caller releases the values, also after a
 * failure. */
bool source_volume_read(const Reader *reader, const Node *source, VolumeFile file, SourceVolume *volume);

#endif
