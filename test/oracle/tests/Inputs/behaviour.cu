// Prints what CUDA does in each case on which the model takes a stand: what a call returns,
// whether it waits, and what it is ordered after. behaviour.txt is its output on an H100.
// inputs: statuses,directions,waits,order,captures,callbacks
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <functional>
#include <string>
#include <thread>
#include <vector>

const size_t Bytes = 1 << 17;
int *dev, *dev2, *pinned, *pinned2, *managed, *pageable, *pageable2, *registered;
cudaStream_t blocking, blocking2, nonBlocking, nonBlocking2;
cudaEvent_t event, idleEvent;
__device__ int table[8];

__global__ void dawdle(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
}
__global__ void store(int *to, int value) { *to = value; }

static void occupy(cudaStream_t stream) { dawdle<<<1, 1, 0, stream>>>(100000000); }
static cudaError_t storeOn(cudaStream_t stream, int *to, int threads = 1) {
  cudaGetLastError();
  store<<<1, threads, 0, stream>>>(to, 1);
  return cudaGetLastError();
}
static int *written() { return (int *)memset(malloc(Bytes), 0, Bytes); }
static int *onDevice() { int *p; cudaMalloc(&p, Bytes); return p; }
static int *inPinned() { int *p; cudaMallocHost(&p, Bytes); return p; }
static int *inManaged() { int *p; cudaMallocManaged(&p, Bytes); return p; }
static int *inRegistered() { int *p = written(); cudaHostRegister(p, Bytes, 0); return p; }
static int *inPool() {
  int *p;
  cudaMallocAsync(&p, Bytes, nonBlocking2);
  cudaStreamSynchronize(nonBlocking2);
  return p;
}

static void setUp() {
  dev = onDevice(), dev2 = onDevice(), pinned = inPinned(), pinned2 = inPinned();
  managed = inManaged(), pageable = written(), pageable2 = written(), registered = inRegistered();
  cudaStreamCreate(&blocking);
  cudaStreamCreate(&blocking2);
  cudaStreamCreateWithFlags(&nonBlocking, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&nonBlocking2, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaEventCreate(&idleEvent);
  // The first use of a kernel loads it, which waits for the device.
  dawdle<<<1, 1, 0, cudaStreamPerThread>>>(1);
  store<<<1, 1>>>(dev, 0);
  cudaMemset(dev, 0, Bytes);
  cudaMemcpy(dev2, dev, Bytes, cudaMemcpyDefault);
  cudaMemcpyToSymbol(table, pageable, 4);
  cudaEventRecord(idleEvent, nonBlocking2);
  cudaDeviceSynchronize();
}

struct Action {
  const char *name;
  std::function<cudaError_t()> run;
};
#define ACTION(CALL) Action{#CALL, [&] { return CALL; }}
const cudaMemcpyKind Up = cudaMemcpyHostToDevice, Down = cudaMemcpyDeviceToHost,
                     Across = cudaMemcpyDeviceToDevice, Any = cudaMemcpyDefault;

static void statuses() {
  void *p;
  int answer;
  for (const Action &each : {
           ACTION(cudaFree(nullptr)), ACTION(cudaFree(inPinned())), ACTION(cudaFree(written())),
           ACTION(cudaFree(inManaged())), ACTION(cudaFree(inPool())),
           ACTION(cudaFree(inRegistered())), ACTION(cudaFree(&answer)),
           ACTION(cudaFreeHost(nullptr)), ACTION(cudaFreeHost(onDevice())),
           ACTION(cudaFreeHost(written())), ACTION(cudaFreeHost(inManaged())),
           ACTION(cudaFreeHost(inPool())), ACTION(cudaFreeHost(inRegistered())),
           ACTION(cudaFreeAsync(onDevice(), blocking)), ACTION(cudaFreeAsync(inPinned(), blocking)),
           ACTION(cudaFreeAsync(inManaged(), blocking)), ACTION(cudaFreeAsync(written(), blocking)),
           ACTION(cudaMalloc(&p, 0)), ACTION(cudaMalloc(&p, size_t(1) << 60)),
           ACTION(cudaMalloc(&p, -4)), ACTION(cudaMallocHost(&p, 0)),
           ACTION(cudaMallocHost(&p, size_t(1) << 60)),
           ACTION(cudaHostRegister(registered, Bytes, 0)),
           ACTION(cudaHostRegister(registered + 8, 64, 0)),
           ACTION(cudaHostRegister(pinned, Bytes, 0)), ACTION(cudaHostRegister(dev, Bytes, 0)),
           ACTION(cudaHostRegister(pageable, 0, 0)), ACTION(cudaHostUnregister(pageable)),
           ACTION(cudaHostUnregister(pinned)), ACTION(cudaHostUnregister(registered + 8)),
           ACTION(cudaHostGetDevicePointer(&p, pinned, 0)),
           ACTION(cudaHostGetDevicePointer(&p, registered, 0)),
           ACTION(cudaHostGetDevicePointer(&p, pageable, 0)),
           ACTION(cudaMemcpy(dev, pageable, 0, Down)), ACTION(cudaMemcpy(nullptr, pageable, 4, Up)),
           ACTION(cudaMemcpy(dev + 1, pageable, Bytes, Up)),
           ACTION(cudaMemcpy(pageable, dev + 1, Bytes, Down)),
           ACTION(cudaMemcpy(pinned + 1, dev, Bytes, Down)),
           ACTION(cudaMemcpy(dev, pinned + 1, Bytes, Up)),
           ACTION(cudaMemcpy(dev, registered + 1, Bytes, Up)),
           ACTION(cudaMemcpy(managed + 1, pinned, Bytes, Any)),
           ACTION(cudaMemcpy(inPool() + 1, pinned, Bytes, Up)),
           ACTION(cudaMemset(dev + 1, 0, Bytes)), ACTION(cudaMemset(pinned + 1, 0, Bytes)),
           ACTION(cudaMemset(inPool() + 1, 0, Bytes)),
           ACTION(cudaMemset(pageable, 0, Bytes)), ACTION(cudaMemset(registered, 0, Bytes)),
           ACTION(cudaMemcpy2D(dev, 32, pageable, 64, 64, 4, Up)),
           ACTION(cudaMemcpy2D(dev, 64, pageable, 32, 64, 4, Up)),
           ACTION(cudaMemcpy2D(dev, Bytes, pageable, 64, 64, 4, Up)),
           ACTION(cudaMemcpyToSymbol(table, pageable, 36)),
           ACTION(cudaMemcpyToSymbol(table, dev, 32, 0, Any)),
           ACTION(cudaMemcpyToSymbol(table, dev, 32)),
           ACTION(cudaMemcpyToSymbol(table, pageable, 32, 0, Down)),
           ACTION(cudaMemcpyFromSymbol(pageable, table, 32, 0, Up)),
           ACTION(cudaMemcpyPeer(dev, 0, dev2, 0, Bytes)), ACTION(cudaSetDevice(9)),
           ACTION(cudaDeviceEnablePeerAccess(0, 0)), ACTION(cudaEventQuery(event)),
           ACTION(cudaEventSynchronize(event)), ACTION(cudaStreamWaitEvent(blocking, event)),
           ACTION(storeOn(0, dev, 0)),
           ACTION((cudaSetDevice(9), cudaFree(nullptr), cudaGetLastError())),
       }) {
    printf("%s: %d\n", each.name, each.run());
    cudaDeviceSynchronize();
    cudaGetLastError();
  }
}

static void directions() {
  const char *names[] = {"pageable", "pinned", "managed", "device"};
  int *targets[] = {pageable, pinned, managed, dev};
  int *sources[] = {pageable2, pinned2, inManaged(), dev2};
  for (int to = 0; to < 4; ++to)
    for (int from = 0; from < 4; ++from) {
      printf("%s from %s, as up, down, across and default:", names[to], names[from]);
      for (cudaMemcpyKind kind : {Up, Down, Across, Any})
        printf(" %d", cudaMemcpy(targets[to], sources[from], Bytes, kind));
      puts("");
    }
}

static void report(const char *name, const char *behind, cudaStream_t busy) {
  printf("%s behind %s: %s\n", name, behind, cudaStreamQuery(busy) ? "returns" : "waits");
  cudaDeviceSynchronize();
}

static void waits() {
  int *fresh, *oldDevice, *oldPinned, *oldManaged, *oldPool, *oldRegistered, *unregistered;
  cudaStream_t made;
  for (const Action &each : {
           ACTION(cudaMemcpy(dev, pageable, 4, Up)), ACTION(cudaMemcpy(dev, pageable, Bytes, Up)),
           ACTION(cudaMemcpy(dev, pinned, 4, Up)), ACTION(cudaMemcpy(dev, pinned, Bytes, Up)),
           ACTION(cudaMemcpy(pageable, dev, 4, Down)), ACTION(cudaMemcpy(pinned, dev, 4, Down)),
           ACTION(cudaMemcpy(dev, dev2, Bytes, Across)),
           ACTION(cudaMemcpy(pinned, pinned2, Bytes, Any)),
           ACTION(cudaMemcpy(pageable, pageable2, Bytes, Any)),
           ACTION(cudaMemcpy(managed, dev, Bytes, Any)), ACTION(cudaMemcpy(dev, managed, Bytes, Any)),
           ACTION(cudaMemcpy(managed, pageable, Bytes, Any)),
           ACTION(cudaMemcpy(managed, pinned, Bytes, Any)),
           ACTION(cudaMemcpy(pinned, managed, Bytes, Any)),
           ACTION(cudaMemcpyPeer(dev, 0, dev2, 0, Bytes)),
           ACTION(cudaMemcpyToSymbol(table, pageable, 32)),
           ACTION(cudaMemset(dev, 0, Bytes)), ACTION(cudaMemset(pinned, 0, Bytes)),
           ACTION(cudaMemset(managed, 0, Bytes)), ACTION(cudaMemsetAsync(pinned, 0, Bytes, blocking)),
           ACTION(cudaMemcpyAsync(dev, pageable, Bytes, Up, blocking)),
           ACTION(cudaMemcpyAsync(pageable, dev, 4, Down, blocking)),
           ACTION(cudaMemcpyAsync(pinned, dev, Bytes, Down, blocking)),
           ACTION(cudaMemcpyAsync(registered, dev, Bytes, Down, blocking)),
           ACTION(cudaMemcpyAsync(pinned, pinned2, Bytes, Any, blocking)),
           ACTION(cudaMemcpyAsync(managed, pageable, Bytes, Any, blocking)),
           ACTION(cudaMemcpyAsync(pageable, managed, Bytes, Any, blocking)),
           ACTION(cudaMemcpyAsync(managed, pinned, Bytes, Any, blocking)),
           ACTION(cudaMemcpyAsync(pinned, managed, Bytes, Any, blocking)),
           ACTION(cudaMemcpyAsync(dev, managed, Bytes, Any, blocking)),
           ACTION(cudaStreamSynchronize(0)), ACTION(cudaStreamSynchronize(cudaStreamPerThread)),
           ACTION(cudaMalloc(&fresh, Bytes)), ACTION(cudaMallocHost(&fresh, Bytes)),
           ACTION(cudaMallocManaged(&fresh, Bytes)), ACTION(cudaHostRegister(unregistered, Bytes, 0)),
           ACTION(cudaFree(oldDevice)), ACTION(cudaFree(oldManaged)), ACTION(cudaFree(oldPool)),
           ACTION(cudaFree(nullptr)), ACTION(cudaFreeAsync(oldDevice, nonBlocking2)),
           ACTION(cudaFreeHost(oldPinned)), ACTION(cudaHostUnregister(oldRegistered)),
           ACTION(cudaStreamDestroy(made)),
       })
    for (cudaStream_t busy : {blocking, nonBlocking}) {
      oldDevice = onDevice(), oldPinned = inPinned(), oldManaged = inManaged();
      oldPool = inPool(), oldRegistered = inRegistered(), unregistered = written();
      cudaStreamCreate(&made);
      occupy(busy);
      each.run();
      report(each.name, busy == blocking ? "blocking" : "non-blocking", busy);
    }
}

static void order() {
  const char *names[] = {"legacy", "per-thread", "blocking", "non-blocking"};
  cudaStream_t first[] = {0, cudaStreamPerThread, blocking, nonBlocking};
  cudaStream_t second[] = {0, cudaStreamPerThread, blocking2, nonBlocking2};
  for (int busy = 0; busy < 4; ++busy)
    for (int next = 0; next < 4; ++next)
      for (const Action &each : {
               ACTION((storeOn(second[next], dev), cudaStreamSynchronize(second[next]))),
               ACTION((cudaEventRecord(idleEvent, second[next]), cudaEventSynchronize(idleEvent))),
               ACTION(cudaStreamSynchronize(second[next])),
           }) {
        occupy(first[busy]);
        cudaEventRecord(event, first[busy]);
        each.run();
        printf("%s on %s behind %s: %s\n", each.name, names[next], names[busy],
               cudaEventQuery(event) ? "returns" : "waits");
        cudaDeviceSynchronize();
      }
  occupy(blocking);
  printf("a query of the legacy stream behind blocking: %d\n", cudaStreamQuery(0));
  cudaEventRecord(event, blocking);
  cudaStreamWaitEvent(0, event);
  cudaDeviceSynchronize();
  occupy(nonBlocking);
  cudaEventRecord(event, nonBlocking);
  cudaStreamWaitEvent(blocking, event);
  cudaEventRecord(event, nonBlocking2);
  cudaStreamSynchronize(blocking);
  report("a wait for an event that is then recorded again", "non-blocking", nonBlocking);
  occupy(nonBlocking);
  cudaMemcpyPeer(dev, 0, dev2, 0, Bytes);
  cudaStreamSynchronize(0);
  report("a peer copy and a wait for it", "non-blocking", nonBlocking);
}

static cudaError_t onOtherThread(const std::function<cudaError_t()> &run) {
  cudaError_t status;
  std::thread([&] { status = run(); }).join();
  return status;
}

static void captures() {
  int *fresh, *oldDevice, *oldPinned, *oldRegistered, *unregistered;
  cudaStream_t open, made;
  cudaEvent_t madeEvent;
  for (const Action &each : {
           ACTION(cudaMalloc(&fresh, Bytes)), ACTION(cudaMallocHost(&fresh, Bytes)),
           ACTION(cudaMallocManaged(&fresh, Bytes)), ACTION(cudaFree(oldDevice)),
           ACTION(cudaFree(nullptr)), ACTION(cudaFreeHost(oldPinned)),
           ACTION(cudaHostRegister(unregistered, Bytes, 0)), ACTION(cudaHostUnregister(oldRegistered)),
           ACTION(cudaStreamSynchronize(open)), ACTION(cudaStreamQuery(open)),
           ACTION(cudaStreamSynchronize(nonBlocking2)), ACTION(cudaStreamQuery(nonBlocking2)),
           ACTION(cudaStreamSynchronize(0)), ACTION(cudaDeviceSynchronize()),
           ACTION(cudaEventSynchronize(idleEvent)), ACTION(cudaEventQuery(idleEvent)),
           ACTION((cudaEventRecord(event, open), cudaEventSynchronize(event))),
           ACTION(cudaStreamWaitEvent(open, idleEvent)),
           ACTION((cudaEventRecord(event, open), cudaStreamWaitEvent(nonBlocking2, event),
                   cudaMemsetAsync(dev2, 0, 4, nonBlocking2))),
           ACTION(cudaMemcpy(dev2, pageable, 4, Up)), ACTION(cudaMemcpy(pageable, dev2, 4, Down)),
           ACTION(cudaMemset(dev2, 0, 4)), ACTION(cudaMemcpyAsync(pageable, dev2, 4, Down, open)),
           ACTION(cudaMemcpyAsync(pageable, dev2, 4, Down, nonBlocking2)),
           ACTION(storeOn(0, dev2)),
           ACTION(cudaStreamCreate(&made)), ACTION(cudaEventCreate(&madeEvent)),
           ACTION((cudaStreamSynchronize(open), cudaMemsetAsync(dev, 0, 4, open))),
           ACTION((cudaStreamSynchronize(open), cudaStreamSynchronize(open))),
           ACTION((cudaStreamSynchronize(open), cudaMalloc(&fresh, Bytes))),
           ACTION(cudaMemsetAsync(dev + 1, 0, Bytes, open)),
           ACTION(cudaMemcpyAsync(dev + 1, pinned, Bytes, Up, open)),
           ACTION(cudaMemcpyAsync(pageable, dev, 4, Up, open)),
           ACTION(onOtherThread([&] { return cudaMalloc(&fresh, Bytes); })),
       })
    for (cudaStream_t stream : {blocking, nonBlocking}) {
      open = stream;
      printf("%s while %s captures, global, thread-local and relaxed:", each.name,
             open == blocking ? "blocking" : "non-blocking");
      for (cudaStreamCaptureMode mode : {cudaStreamCaptureModeGlobal,
                                         cudaStreamCaptureModeThreadLocal,
                                         cudaStreamCaptureModeRelaxed}) {
        oldDevice = onDevice(), oldPinned = inPinned();
        oldRegistered = inRegistered(), unregistered = written();
        cudaGraph_t graph;
        cudaStreamBeginCapture(open, mode);
        store<<<1, 1, 0, open>>>(dev, 1);
        cudaError_t status = each.run();
        printf(" %d/%d", status, cudaStreamEndCapture(open, &graph));
        cudaDeviceSynchronize();
        cudaGetLastError();
      }
      puts("");
    }
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  printf("a capture of the legacy stream: %d\n",
         cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  printf("the end of no capture: %d\n", cudaStreamEndCapture(blocking, &graph));
  printf("an instance of no graph: %d\n", cudaGraphInstantiate(&executable, nullptr));
  printf("a launch of no graph: %d\n", cudaGraphLaunch(nullptr, blocking));
  printf("the end of no graph: %d %d\n", cudaGraphExecDestroy(nullptr), cudaGraphDestroy(nullptr));
}

static void callbacks() {
  void *fresh;
  int device;
  for (const Action &each : {
           ACTION(cudaFree(nullptr)), ACTION(cudaMalloc(&fresh, 4)),
           ACTION(cudaMemsetAsync(dev, 0, 4, nonBlocking2)), ACTION(cudaStreamQuery(nonBlocking2)),
           ACTION(cudaEventRecord(event, nonBlocking2)), ACTION(cudaGetDevice(&device)),
           ACTION(cudaFree(dev2)), ACTION(cudaFreeHost(pinned2)),
       }) {
    cudaLaunchHostFunc(
        blocking,
        [](void *kept) {
          const Action &action = *static_cast<Action *>(kept);
          printf("%s in a host function: %d\n", action.name, action.run());
        },
        const_cast<Action *>(&each));
    cudaStreamSynchronize(blocking);
  }
}

int main(int, char **argv) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  setUp();
  std::string part = argv[1];
  (part == "statuses"     ? statuses
   : part == "directions" ? directions
   : part == "waits"      ? waits
   : part == "order"      ? order
   : part == "captures"   ? captures
                          : callbacks)();
}
