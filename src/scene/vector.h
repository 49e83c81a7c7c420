/* Vectors of three doubles. */
#ifndef TURBID_SCENE_VECTOR_H
#define TURBID_SCENE_VECTOR_H

static inline double dot_product(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void difference(const double a[3], const double b[3], double a_less_b[3]) {
    for (int i = 0; i < 3; i++) a_less_b[i] = a[i] - b[i];
}

static inline double squared_distance(const double a[3], const double b[3]) {
    double offset[3];
    difference(a, b, offset);
    return dot_product(offset, offset);
}

static inline void cross_product(const double a[3], const double b[3], double product[3]) {
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

#endif
