// RUN: %check xfer-use-in-flight,xfer-host-staged-copy
// Printing and parsing are reads and writes.
#include "Inputs/buffers.h"
#include <cstdio>
#include <cstring>
#include <iostream>

void writes(std::istream &in, FILE *file, cudaStream_t s) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host writes this buffer
  in >> inFlight(s)[0];
  int count;
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host writes this buffer
  in >> count >> *(float *)inFlight(s);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host writes this buffer
  in.getline(inFlight(s), 80);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host writes this buffer
  fscanf(file, "%d %f", &count, (float *)inFlight(s));
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host writes this buffer
  fgets(inFlight(s), 80, file);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host writes this buffer
  snprintf(inFlight(s), 80, "%d", count);
}

void reads(cudaStream_t s) {
  printf("%p %*d %p\n", inFlight(s), 4, 1, inFlight(s));
  std::cout << (void *)inFlight(s) << std::endl;
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  fprintf(stderr, "%p %.*s\n", s, 4, inFlight(s));
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  std::cout << "got " << inFlight(s);
}

void betweenTwoCopies(char *a, char *b) {
  char *printed = pageable(), *named = pageable();
  cudaMemcpy(printed, a, Size, cudaMemcpyDeviceToHost);
  cudaMemcpy(named, a, Size, cudaMemcpyDeviceToHost);
  printf("%p: %s\n", named, printed);
  cudaMemcpy(b, printed, Size, cudaMemcpyHostToDevice);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}} [xfer-host-staged-copy]
  cudaMemcpy(b, named, Size, cudaMemcpyHostToDevice);
}
