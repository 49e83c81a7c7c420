/* Sines of angles in degrees, by their Taylor series, since libm's last bits differ between machines. */
#ifndef TURBID_SCENE_ANGLE_H
#define TURBID_SCENE_ANGLE_H

#include <math.h>
#include <stdint.h>

/* From -90 to 90 degrees. */
static inline double sine_of_degrees(double degrees) {
    const double x = degrees * (M_PI / 180);
    double sum = 1;
    for (uint32_t power = 24; power; power -= 2) sum = 1 - sum * x * x / (power * (power + 1));
    return fmax(fmin(x * sum, 1), -1);
}

/* 1 - cos(angle), from 0 to 180 degrees. */
static inline double versine_of_degrees(double degrees) {
    const double half_sine = sine_of_degrees(degrees / 2);
    return 2 * half_sine * half_sine;
}

#endif
