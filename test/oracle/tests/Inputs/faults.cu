// Each fault beside its sound neighbours. `fault:` marks the line of a cause, and `via:` another
// line of that fault's stacks. The model must log these and no others, under both schedules.
// inputs: 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <future>
#include <sys/mman.h>
#include <thread>
#include <vector>

const size_t N = 1024, Bytes = N * sizeof(int);
const cudaMemcpyKind Up = cudaMemcpyHostToDevice, Down = cudaMemcpyDeviceToHost,
                     Across = cudaMemcpyDeviceToDevice;
int *dev, *dev2, *pinned, *managed, *pageable, seen;
cudaStream_t a, b, loose, loose2;
cudaEvent_t event;

__global__ void store(int *to) { to[threadIdx.x] = 1; }
__global__ void load(const int *from, int *to) { *to = *from; }
__global__ void count(int *to) { atomicAdd(to, 1); }

void asyncPageable() {
  int onStack[4];
  cudaMemcpyAsync(dev, pageable, Bytes, Up, a); // fault: async-pageable
  pageable[0] = 1;
  cudaMemcpyAsync(onStack, dev, sizeof onStack, Down, a); // fault: async-pageable
  cudaHostRegister(pageable, Bytes, 0);
  cudaMemcpyAsync(dev, pageable, Bytes, Up, a);
  cudaMemcpyAsync(dev, managed, Bytes, cudaMemcpyDefault, a);
}

void registerUntouched() {
  cudaHostRegister(calloc(N, 4), Bytes, 0); // fault: register-untouched
  cudaHostRegister(memset(malloc(Bytes), 0, 4), Bytes, 0);
  cudaHostRegister((new std::vector<int>(N))->data(), Bytes, 0);
  cudaHostRegister(mmap(0, Bytes, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), Bytes, 0);
  void *filled = malloc(Bytes);
  cudaMemcpy(filled, dev, Bytes, Down);
  cudaHostRegister(filled, Bytes, 0);
}

void scratch() {
  int *p;
  cudaMalloc(&p, Bytes); // fault: alloc-in-loop
  cudaFree(p);
}

void once() {
  int *p;
  cudaMalloc(&p, Bytes);
  cudaFree(p);
}

void allocInLoop() {
  int *kept[3], *old = nullptr, *fresh;
  for (int i = 0; i < 3; ++i)
    scratch(); // via: alloc-in-loop
  once();
  once();
  for (int *&each : kept)
    cudaMalloc(&each, Bytes);
  for (int *each : kept)
    cudaFree(each);
  for (int i = 0; i < 4; ++i) {
    cudaMalloc(&fresh, Bytes); // fault: alloc-in-loop
    cudaFree(old);
    old = fresh;
  }
  for (int i = 0; i < 3; ++i) {
    cudaMallocAsync(&fresh, Bytes, a);
    cudaFreeAsync(fresh, a);
  }
}

void staged() {
  cudaMemcpy(pageable, dev, Bytes, Down); // via: host-staged-copy
  cudaMemcpy(dev2, pageable, Bytes, Up);  // fault: host-staged-copy
}

void lookedAt() {
  cudaMemcpy(pinned, dev, Bytes, Down);
  pinned[3] = 0;
  cudaMemcpy(dev2, pinned, Bytes, Up);
  cudaMemcpy(pinned, dev, Bytes, Down);
  cudaMemcpy(dev2, pinned, Bytes, Up);
  seen = pinned[0];
  cudaMemcpy(pinned, dev, Bytes, Down);
  store<<<1, 1>>>(pinned);
  cudaMemcpy(dev2, pinned, Bytes, Up);
  cudaMemcpy(pinned, dev, Bytes, Down);
  cudaMemcpy(dev, pinned, Bytes, Up);
}

void peers() {
  int *far, *pooled;
  cudaSetDevice(1);
  cudaMalloc(&far, Bytes);
  cudaMallocAsync(&pooled, Bytes, 0);
  cudaMemcpyPeer(far, 1, dev, 0, Bytes); // fault: missing-peer-access
  cudaSetDevice(0);
  cudaDeviceEnablePeerAccess(1, 0);
  int *near;
  cudaMallocAsync(&near, Bytes, 0);
  cudaMemcpy(near, far, Bytes, Across); // fault: missing-peer-access
  cudaMemcpy(dev, far, Bytes, Across);
  cudaMemcpyPeer(pooled, 1, dev, 0, Bytes); // fault: missing-peer-access
}

void smallCopies() {
  for (int i = 0; i < 4; ++i)
    cudaMemcpy(dev + 2 * i, pinned, 4, Up); // fault: small-copies-in-loop
  for (int i = 0; i < 4; ++i)
    cudaMemcpy(&seen, dev2, 4, Down);
  for (int i = 0; i < 4; ++i) {
    store<<<1, 1>>>(dev);
    cudaMemcpy(dev + i, pinned + i, 4, Up);
  }
}

void inFlight() {
  cudaMemcpyAsync(pinned, dev, Bytes / 2, Down, a); // fault: use-in-flight
  seen = pinned[N / 2];
  cudaStreamSynchronize(b);
  seen = pinned[0]; // via: use-in-flight
  cudaStreamSynchronize(a);
  cudaMemcpyAsync(dev, pinned, Bytes, Up, a);
  seen = pinned[0];
  cudaStreamSynchronize(a);
  store<<<1, 1, 0, a>>>(managed); // fault: use-in-flight
  seen = managed[0];
}

void waits() {
  auto fetch = [] { cudaMemcpyAsync(pinned, dev, Bytes, Down, a); };
  fetch();
  while (cudaStreamQuery(a) == cudaErrorNotReady) {}
  pinned[0] = 1;
  fetch();
  cudaEventRecord(event, a);
  cudaStreamWaitEvent(loose, event);
  cudaStreamSynchronize(loose);
  pinned[0] = 1;
  fetch();
  cudaMemcpy(&seen, dev2, 4, Down);
  pinned[0] = 1;
  fetch();
  cudaFree(dev2);
  pinned[0] = 1;
  fetch();
  std::atomic<bool> done{false};
  cudaLaunchHostFunc(a, [](void *flag) { *(std::atomic<bool> *)flag = true; }, &done);
  while (!done) {}
  pinned[0] = 1;
  fetch();
  std::thread([] { cudaStreamSynchronize(a); }).join();
  pinned[0] = 1;
  fetch();
  std::async(std::launch::async, cudaDeviceSynchronize).get();
  pinned[0] = 1;
}

void falseWaits() {
  cudaMemcpyAsync(pinned, dev, Bytes, Down, loose); // fault: use-in-flight
  cudaMemcpy(&seen, dev2, 4, Down);
  cudaEventSynchronize(event);
  cudaSetDevice(1);
  cudaDeviceSynchronize();
  seen = pinned[0];
}

void otherThreadsStream() {
  cudaMemcpyAsync(pinned, dev, Bytes, Down, cudaStreamPerThread); // fault: use-in-flight
  std::thread([] { cudaStreamSynchronize(cudaStreamPerThread); }).join();
  seen = pinned[0];
}

void directions() {
  cudaMemcpy(pageable, dev, Bytes, Up); // fault: wrong-direction
  cudaMemcpy(dev2, dev, Bytes, Up);     // fault: wrong-direction
  cudaMemcpy(pinned, dev, Bytes, Across);
  cudaMemcpy(managed, dev, Bytes, Down);
}

void releases() {
  cudaFree(pinned);  // fault: mismatched-free
  cudaFreeHost(dev); // fault: mismatched-free
  free(new int[4]);  // fault: mismatched-free
  delete[] managed;  // fault: mismatched-free
  cudaFreeAsync(dev2, a);
  cudaHostRegister(pageable, Bytes, 0);
  free(pageable); // fault: mismatched-free
}

void pipelines() {
  cudaStream_t lanes[] = {a, b}, free[] = {loose, loose2};
  for (int i = 0; i < 4; ++i) {
    store<<<1, 1, 0, lanes[i % 2]>>>(dev + i);
    cudaDeviceSynchronize(); // fault: sync-in-pipeline
  }
  for (int i = 0; i < 4; ++i) {
    cudaMemcpy(dev2, pinned, Bytes, Up); // fault: sync-in-pipeline
    store<<<1, 1, 0, lanes[i % 2]>>>(dev + i);
  }
  cudaDeviceSynchronize();
  for (int i = 0; i < 4; ++i) {
    cudaMemcpy(dev2, pinned, Bytes, Up);
    store<<<1, 1, 0, free[i % 2]>>>(dev + i);
  }
  for (int frame = 0; frame < 4; ++frame) {
    cudaDeviceSynchronize();
    for (int i = 0; i < 2; ++i)
      store<<<1, 1, 0, lanes[i]>>>(dev + i);
  }
}

void pinOnce() {
  int *p;
  cudaMallocHost(&p, Bytes); // fault: pin-for-one-copy
  cudaMemcpy(dev, p, Bytes, Up);
  cudaFreeHost(p);
  cudaMemcpy(dev, pinned, Bytes, Up);
  cudaMemcpy(dev2, pinned, Bytes, Up);
  cudaFreeHost(pinned);
}

void races() {
  store<<<1, 1, 0, a>>>(dev); // via: stream-race
  cudaStreamWaitEvent(b, event); // via: stream-race
  load<<<1, 1, 0, b>>>(dev, dev2); // fault: stream-race
}

void blockingCalls() {
  cudaMemcpy(dev, pageable, Bytes, Up); // via: stream-race
  load<<<1, 1, 0, loose>>>(dev, dev2); // fault: stream-race
}

void noRaces() {
  cudaMemcpy(dev, pinned, Bytes, Up);
  load<<<1, 1, 0, loose>>>(dev, dev2);
  load<<<1, 1, 0, loose2>>>(dev, dev2 + 1);
  count<<<1, 4, 0, loose>>>(dev2 + 2);
  count<<<1, 4, 0, loose2>>>(dev2 + 2);
  cudaDeviceSynchronize();
  store<<<1, 1, 0, a>>>(dev);
  store<<<1, 1>>>(dev2);
  store<<<1, 1, 0, b>>>(dev);
  cudaEventRecord(event, b);
  cudaStreamWaitEvent(loose, event);
  store<<<1, 1, 0, loose>>>(dev);
}

void earlyFree() {
  int *p;
  cudaMallocAsync(&p, Bytes, a);
  cudaStreamSynchronize(a);
  load<<<1, 1, 0, b>>>(p, dev); // fault: stream-race
  cudaFreeAsync(p, a);          // via: stream-race
}

cudaGraphExec_t capture(cudaStreamCaptureMode mode, void (*body)()) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(a, mode);
  body();
  cudaStreamEndCapture(a, &graph);
  cudaGraphInstantiate(&executable, graph);
  return executable;
}

void forbidden() {
  capture(cudaStreamCaptureModeGlobal, [] {
    cudaMalloc(&dev2, Bytes);  // fault: forbidden-call
    cudaStreamSynchronize(a);  // fault: forbidden-call
    cudaMemset(dev, 0, Bytes); // fault: forbidden-call
  });
  capture(cudaStreamCaptureModeRelaxed, [] { cudaMalloc(&dev2, Bytes); });
  cudaLaunchHostFunc(a, [](void *) {
    cudaFree(dev); // fault: forbidden-call
  }, nullptr);
  cudaStreamSynchronize(a);
}

void graphs() {
  cudaGraphExec_t fetch = capture(cudaStreamCaptureModeGlobal, [] {
    cudaMemcpyAsync(pinned, dev, Bytes, Down, a); // fault: use-in-flight
  });
  pinned[0] = 1;
  cudaGraphLaunch(fetch, b); // via: use-in-flight
  seen = pinned[0];
}

void deadSource() {
  cudaGraphLaunch(capture(cudaStreamCaptureModeRelaxed, [] {
    std::vector<int> table(4);
    cudaMemcpyAsync(dev, table.data(), 16, Up, a); // fault: use-in-flight fault: async-pageable
  }), a);
}

void sizes() {
  cudaMemcpy(dev, pinned, Bytes + 1, Up);       // fault: wrong-size
  cudaMemset(dev + 1, 0, Bytes);                // fault: wrong-size
  cudaMemset(dev, 0, N);                        // fault: wrong-size
  cudaMemcpy2D(dev, 8, pageable, 16, 16, 2, Up); // fault: wrong-size
  cudaMemset(dev, 0, Bytes / 2);
}

void spaces() {
  seen = dev[0];         // fault: wrong-space
  memset(dev, 0, Bytes); // fault: wrong-space
  seen = managed[0];
  store<<<1, 1>>>(pinned);
}

__global__ void reach(int *to) { *to = 1; } // fault: wrong-space
void pageableInKernel() { reach<<<1, 1>>>(pageable); } // via: wrong-space

void dropping(cudaStream_t given) {
  store<<<1, 1, 0, given>>>(dev);
  cudaMemset(dev, 0, Bytes); // fault: stream-dropped
}

void fencing(cudaStream_t given) {
  cudaStreamSynchronize(given);
  cudaMemset(dev, 0, Bytes);
  cudaDeviceSynchronize();
}

void givenNone(cudaStream_t given) { cudaMemset(dev, 0, Bytes); }

void givenStreams() {
  dropping(a); // via: stream-dropped
  fencing(a);
  givenNone(0);
}

void team() {
  cudaStream_t lanes[] = {a, b};
#pragma omp parallel for num_threads(2)
  for (int k = 0; k < 2; ++k) {
    store<<<1, 1, 0, lanes[k]>>>(dev + k);
    cudaStreamSynchronize(lanes[k]);
    store<<<1, 1, 0, lanes[k]>>>(dev2); // fault: stream-race
  }
}

int main(int, char **argv) {
  cudaMalloc(&dev, Bytes);
  cudaMalloc(&dev2, Bytes);
  cudaMallocHost(&pinned, Bytes);
  cudaMallocManaged(&managed, Bytes);
  pageable = (int *)memset(malloc(Bytes), 0, Bytes);
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaStreamCreateWithFlags(&loose, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&loose2, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  void (*cases[])() = {
      asyncPageable, registerUntouched, allocInLoop, staged, lookedAt, peers, smallCopies,
      inFlight, waits, falseWaits, otherThreadsStream, directions, releases, pipelines, pinOnce,
      races, blockingCalls, noRaces, earlyFree, forbidden, graphs, deadSource, sizes, spaces,
      pageableInKernel, givenStreams, team};
  cases[atoi(argv[1])]();
}
