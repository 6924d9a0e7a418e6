#ifndef VECOPS_H
#define VECOPS_H

#ifdef __cplusplus
extern "C" {
#endif

void gpu_scale(double *v, int n, double factor);
void gpu_shift(double *v, int n, double amount);

#ifdef __cplusplus
}
#endif

#endif
