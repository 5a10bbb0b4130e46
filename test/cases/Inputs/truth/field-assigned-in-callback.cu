// `chosen` gets the pinned view, whatever other views hold.
#include <functional>
struct View { int *data; };
void runOnce(const std::function<void()> &work);
int main() {
  View plain{new int[1024]}, pinned{}, chosen{};
  cudaMallocHost(&pinned.data, 4096);
  runOnce([&] { chosen = pinned; });
  cudaFreeHost(chosen.data);
  delete[] plain.data;
}
