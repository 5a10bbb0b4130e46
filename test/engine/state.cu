// The state of the engine and of each property, as `--dump-state` prints it.
//
// DEFINE: %{at} = sh %S/Inputs/state-at.sh %s

__global__ void kernel(float *);

// RUN: %{at} JOIN
void join(int flag) {
  int chosen = 7;
  if (flag)
    chosen = flag + 1;
  kernel<<<1, 1>>>((float *)&chosen); // at JOIN
}
// JOIN:      state at line {{[0-9]+}} in join
// JOIN:      object: chosen#{{[0-9]+}}, size 4
// JOIN-NEXT:   [0] 4 bytes = (?[[FLAG:[0-9]+]] == 0) ? 7 : (?[[FLAG]] + 1)

// RUN: %{at} PATH
void path(int n) {
  if (n > 3)
    cudaSetDevice(n); // at PATH
}
// PATH: path: ?{{[0-9]+}} is 4..

// RUN: %{at} LOOP
void loop(int n) {
  for (int i = 5; i < n; i += 2)
    cudaSetDevice(i); // at LOOP
}
// LOOP:      state at line {{[0-9]+}} in loop{{$}}
// LOOP:      object: i#
// LOOP-NEXT:   [0] 4 bytes = 5
// LOOP:      state at line {{[0-9]+}} in loop, iteration [[K:k[0-9]+]] of line
// LOOP:      object: i#
// LOOP-NEXT:   [0] 4 bytes = 2*[[K]] + 5

// RUN: %{at} FAMILY
void family() {
  float *parts[8];
  for (int i = 0; i < 8; ++i)
    cudaMalloc(&parts[i], 64);
  kernel<<<1, 1>>>(parts[3]); // at FAMILY
}
// FAMILY:      object: parts#
// FAMILY-NEXT:   [8*[[K:k[0-9]+]]] each 8 bytes = &cudaMalloc#{{[0-9]+}}[[[K]]]

// RUN: %{at} LIFETIME
static void drop(void *p, bool now) {
  if (now)
    cudaFree(p);
}
void lifetime(int now) {
  void *p;
  cudaMalloc(&p, 64);
  drop(p, now);
  cudaDeviceSynchronize(); // at LIFETIME
}
// LIFETIME: allocated: cudaMalloc#{{[0-9]+}} = ?{{[0-9]+}} == 0

// RUN: %{at} REGISTER
void registration() {
  void *first = malloc(64), *second = malloc(64);
  cudaHostRegister(first, 64, 0);
  cudaHostRegister(second, 64, 0); // at REGISTER
}
// REGISTER:      registered: malloc#{{[0-9]+}} = &cudaHostRegister#
// REGISTER-NEXT: untouched: malloc#{{[0-9]+}} = 1

// RUN: %{at} STREAMS
void streams(const float *device) {
  float *host;
  cudaStream_t stream;
  cudaEvent_t done;
  cudaSetDevice(2);
  cudaMallocHost(&host, 64);
  cudaStreamCreate(&stream);
  cudaEventCreate(&done);
  cudaMemcpyAsync(host + 1, device, 8, cudaMemcpyDeviceToHost, stream);
  cudaEventRecord(done, stream);
  cudaEventSynchronize(done); // at STREAMS
}
// STREAMS: device: 2
// STREAMS: in flight: download writes &cudaMallocHost#{{[0-9]+}} + 4 reads ?{{[0-9]+}} if 1, before &cudaStreamCreate#{{[0-9]+}}, &cudaEventCreate#
// STREAMS: downloaded: cudaMallocHost#{{[0-9]+}} at 4 from ?

// RUN: %exits 2 xfer-tidy --dump-state=%s:1 %s -- 2>&1 | FileCheck %s --check-prefix=NOWHERE
// NOWHERE: no path of the analysis runs code at {{.*}}state.cu:1
// RUN: %exits 2 xfer-tidy --dump-state=%s %s -- 2>&1 | FileCheck %s --check-prefix=NO-LINE
// NO-LINE: --dump-state: '{{.*}}state.cu' is not FILE:LINE
