// pascal's triangle mod 1000003, every row is its own allocation (100 of them)
#include <stdio.h>
#define ROWS 100
#define MOD 1000003

__global__ void nextRow(int* above,int* row,int len){
    int k=threadIdx.x;
    if(k==0||k==len-1) row[k]=1;
    else row[k]=(above[k-1]+above[k])%MOD;
}
__global__ void rowSums(int** rows,int* sums){
    int r=blockIdx.x*blockDim.x+threadIdx.x;
    if(r<ROWS){
        sums[r]=0;
        for(int k=0;k<=r;k++) sums[r]=(sums[r]+rows[r][k])%MOD;
    }
}
int main(){
    int* rows[ROWS];
    int** d_rows;
    int* d_sums;
    int sums[ROWS];
    for(int r=0;r<ROWS;r++){
        cudaMalloc(&rows[r],(r+1)*sizeof(int));
        nextRow<<<1,r+1>>>(r?rows[r-1]:NULL,rows[r],r+1);
    }
    cudaMalloc(&d_rows,sizeof(rows));
    cudaMalloc(&d_sums,sizeof(sums));
    cudaMemcpy(d_rows,rows,sizeof(rows),cudaMemcpyHostToDevice);
    rowSums<<<4,32>>>(d_rows,d_sums);
    cudaMemcpy(sums,d_sums,sizeof(sums),cudaMemcpyDeviceToHost);
    for(int r=0;r<ROWS;r+=11) printf("row %d adds to %d\n",r,sums[r]);
    for(int r=0;r<ROWS;r++) cudaFree(rows[r]);
    cudaFree(d_rows);
    cudaFree(d_sums);
}
