/* Keeps a processor's lanes busy. Each instruction set's file includes this once. */
#ifndef TURBID_BACKEND_CPU_PROCESSOR_H
#define TURBID_BACKEND_CPU_PROCESSOR_H

#include "backend/cpu/kernels.h"
#include "backend/cpu/sink.h"
#include "backend/cpu/supply.h"
#include "backend/derive.h"
#include "backend/patience.h"
#include "base/pages.h"

#include "transport/fate.h"
#include "transport/launch.h"
#include "transport/step.h"

/* Independent packets hide the latency of rare events. */
enum { PACKETS = LANES > 1 ? 3 : 1 };

typedef struct {
    Start start;
    Packet packets[PACKETS];
    vfloat few_paths[PACKETS * FEW_PATHS];
    Compensated rois[PACKETS][MAX_ROIS];
    Sink sink;
    vfloat *many_paths; /* NULL if `few_paths` is enough */
    Supply supply;
    bool starts_alike; /* every photon takes `start` */
    uint32_t busy;     /* how many of the packets, from the first, may hold a photon */
} Processor;

INLINE void refill(const Model *model, Features features, Processor *processor, Packet *packet) {
    const vmask empty = except(all_lanes(), is_alive(packet));
    if (LANES == 1 && !any(empty)) return;
    const vmask filled = supply_fill(&processor->supply, empty, packet);
    if (is_replay(model, features)) supply_recall(&processor->supply, filled, packet);
    if (!processor->starts_alike)
        find_start(model, &processor->sink, filled, packet->number, packet->subtotals, &packet->stream,
                   &processor->start);
    launch(model, features, &processor->sink, packet, filled, &processor->start);
    if (is_replay(model, features)) supply_limit_steps(&processor->supply, filled, packet);
}

INLINE void drop_empty_packets(Processor *processor) {
    for (uint32_t i = processor->busy; i-- > 0;)
        if (!any(is_alive(&processor->packets[i])))
            processor->packets[i] = processor->packets[--processor->busy];
}

INLINE void run_round(const Model *model, Features features, Processor *processor) {
    Packet *const packets = processor->packets;
    Sink *const sink = &processor->sink;
    const uint32_t busy = processor->busy;
    vmask at_surface[PACKETS];
    for (uint32_t i = 0; has_regions(features) && i < busy; i++) look_around(model, features, &packets[i]);
    for (uint32_t i = 0; i < busy; i++) at_surface[i] = take_steps(model, features, sink, &packets[i]);
    for (uint32_t i = 0; i < busy; i++) settle(model, features, sink, &packets[i], at_surface[i]);
    if (range_size(processor->supply.waiting))
        for (uint32_t i = 0; i < busy; i++) refill(model, features, processor, &packets[i]);
    else
        drop_empty_packets(processor);
}

/* Zeros for the paths of all packets; NULL when memory runs out. */
RARE vfloat *open_paths(Processor *processor, const Model *model) {
    const size_t vectors = PACKETS * PATH_VECTORS(model->kept_paths);
    processor->many_paths = NULL;
    if (model->kept_paths <= FEW_PATHS) return memset(processor->few_paths, 0, vectors * sizeof(vfloat));
    return processor->many_paths = pages_reserve(vectors, sizeof(vfloat));
}

RARE void close_paths(const Processor *processor, const Model *model) {
    pages_release(processor->many_paths, PACKETS * PATH_VECTORS(model->kept_paths), sizeof(vfloat));
}

RARE bool processor_open(Processor *processor, const Model *model, Range photons, Batch *batch) {
    vfloat *paths = open_paths(processor, model);
    if (!paths) return fail(&batch->failure, "out of memory for the photons' paths");
    memset(processor->packets, 0, sizeof processor->packets);
    for (uint32_t i = 0; i < PACKETS; i++) {
        Packet *packet = &processor->packets[i];
        packet->paths = paths + i * PATH_VECTORS(model->kept_paths);
        packet->rois = memset(processor->rois[i], 0, model->path_rois * sizeof(Compensated));
        uint32_t firsts[LANES];
        for (uint32_t lane = 0; lane < LANES; lane++) firsts[lane] = (i * LANES + lane) * model->subtotals;
        memcpy(&packet->subtotals, firsts, sizeof firsts);
    }
    processor->busy = PACKETS;
    processor->supply =
        (Supply){.seed = model->seed, .replays = model->replays, .waiting = photons, .used = SUPPLY_LENGTH};
    memset(&processor->start, 0, sizeof processor->start);
    if (!sink_open(&processor->sink, model, batch, PACKETS * LANES)) {
        close_paths(processor, model);
        return false;
    }
    if (model->source_is_fixed)
        find_start(model, &processor->sink, all_lanes(), vu(0), vu(0), &processor->packets[0].stream,
                   &processor->start);
    processor->starts_alike = model->source_is_fixed && !any(processor->start.is_drawn);
    return true;
}

INLINE uint64_t run_photons(const Model *restrict model, Features features, Range photons, Batch *batch,
                            const atomic_bool *cut) {
    Processor processor;
    if (!processor_open(&processor, model, photons, batch)) return photons.first;
    for (uint32_t i = 0; i < PACKETS; i++) refill(model, features, &processor, &processor.packets[i]);
    Patience patience = {0};
    for (uint64_t deposits = 0; processor.busy;) {
        run_round(model, features, &processor);
        deposits += (uint64_t)model->round_steps * PACKETS * LANES;
        if (deposits >> 31) {
            batch_carry(batch);
            deposits = 0;
        }
        if (!atomic_load_explicit(cut, memory_order_relaxed)) {
            patience = (Patience){0};
            continue;
        }
        if (patience_has_ended(&patience)) break;
        /* The replays belong to photons that already count. */
        if (!model->replays) processor.supply.waiting.end = processor.supply.waiting.first;
    }
    sink_close(&processor.sink, model);
    close_paths(&processor, model);
    if (processor.busy) return photons.first;
    derive_tallies(model, batch);
    return processor.supply.waiting.end;
}

/* A function of its own for each set of features, which keeps the compiler's work and the stack small. */
#define KERNEL(name, geometry, level)                                                                        \
    RARE uint64_t run_##name(const Model *model, Range photons, Batch *batch, const atomic_bool *cut) {      \
        return run_photons(model, (Features){geometry, level}, photons, batch, cut);                         \
    }
EACH_KERNEL(KERNEL)

INLINE uint64_t run_model(const Model *model, Range photons, Batch *batch, const atomic_bool *cut) {
#define RUN(name, geometry, level)                                                                           \
    if (serves(geometry, level, model->features)) return run_##name(model, photons, batch, cut);
    EACH_KERNEL(RUN)
    return photons.first;
}

#endif
