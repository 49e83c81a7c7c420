#include "base/pages.h"
#include "parallel/engine/engine.h"

#include <math.h>

double plan_next_save(const EnginePlan *plan) {
    return plan->checkpointer ? plan->checkpointer->due(plan->checkpointer->context) : INFINITY;
}

bool plan_hears_alarm(const EnginePlan *plan, uint32_t *heard) {
    const uint32_t before = *heard;
    if (plan->checkpointer && plan->alarms) *heard = *plan->alarms;
    return *heard != before;
}

bool plan_must_stop(const EnginePlan *plan, double now) {
    return (plan->stop && *plan->stop) || (plan->deadline > 0 && now >= plan->deadline);
}

bool plan_has_memory(const EnginePlan *plan, TurbidError *error) {
    if (!plan->shortage || peak_resident_bytes() <= plan->most_resident_bytes) return true;
    *error = *plan->shortage;
    return false;
}
