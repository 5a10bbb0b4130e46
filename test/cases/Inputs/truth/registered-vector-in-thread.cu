// A thread that waits for work is analysed on its own, where it sees only a vector.
#include <condition_variable>
#include <thread>
#include <vector>
int main() {
  std::vector<int> host(1 << 20);
  cudaHostRegister(host.data(), host.size() * sizeof(int), 0);
  int *device;
  cudaMalloc(&device, host.size() * sizeof(int));
  std::mutex lock;
  std::condition_variable signal;
  bool go = false;
  std::thread worker([&] {
    std::unique_lock<std::mutex> held(lock);
    while (!go)
      signal.wait(held);
    cudaMemcpyAsync(host.data(), device, 4 << 20, cudaMemcpyDeviceToHost);
  });
  { std::lock_guard<std::mutex> held(lock); go = true; }
  signal.notify_one();
  worker.join();
}
