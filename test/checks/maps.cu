// RUN: %check xfer-async-pageable,xfer-alloc-in-loop,xfer-mismatched-free,xfer-use-in-flight
// The elements of maps and sets.
#include "Inputs/buffers.h"
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

void anEqualKeyGivesTheSameElement(int k) {
  std::map<int, char *> m;
  m[1] = pinned();
  m.emplace(2, pageable());
  m.insert({3, pinned()});
  m.insert(std::make_pair(3, pageable()));
  send(m[1]);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(m.at(2));
  send(m.find(3)->second);
  m.insert_or_assign(2, pinned());
  send(m[2]);
  m[k] = pageable();
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(m[k]);
  send(m[1]);
}

static char *lookUp(std::map<std::string, char *> &m, const std::string &name) { return m[name]; }
void textKeys() {
  std::map<std::string, char *> m{{"plain", pageable()}, {"locked", pinned()}};
  m.emplace("other", pinned());
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(lookUp(m, "plain"));
  send(lookUp(m, "other"));
  std::string name = "plain";
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(m[name]);
  name = "locked";
  send(m[name]);
  name = "plain";
  name[0] = 'x';
  send(m[name]);
}

void nothingIsSeenStale(int k, void change(std::map<int, char *> &)) {
  std::map<int, char *> a{{7, pageable()}}, b{{7, pageable()}}, c{{7, pageable()}},
      d{{7, pageable()}}, e{{7, pageable()}}, f{{7, pageable()}}, g{{7, pinned()}};
  for (auto &[key, p] : a)
    p = pinned();
  send(a[7]);
  b.find(7)->second = pinned();
  for (auto &entry : b)
    send(entry.second);
  c[k] = pinned();
  send(c[7]);
  d.lower_bound(3)->second = pinned();
  send(d[7]);
  e.erase(7);
  e.emplace(7, pinned());
  send(e[7]);
  f.swap(g);
  send(f[7]);
  change(g);
  send(g[7]);
}

void iterationMeetsTheElements(int n) {
  std::unordered_map<int, char *> m;
  for (int i = 0; i < n; ++i)
    m[i] = pinned();
  for (auto &entry : m)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFree' cannot release
    cudaFree(entry.second);
}

void presenceIsKnown() {
  std::map<int, char *> m{{1, nullptr}};
  if (m.find(1) == m.end() || m.count(2) || m.empty() || m.find(2) != m.end())
    send(pageable());
  m.erase(m.find(1));
  if (m.count(1) || m.size())
    send(pageable());
}

void functionsInAMap(int n) {
  std::map<std::string, std::function<void()>> steps;
  steps["idle"] = [] {};
  steps.emplace("work", [] { churn(); });
  for (int i = 0; i < n; ++i)
    steps["idle"]();
  for (int i = 0; i < n; ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
    steps.at("work")();
}

int elementsAreDestroyed(cudaStream_t s) {
  int sum = 0;
  std::map<int, Waiter> jobs;
  jobs.try_emplace(1, s);
  char *p = inFlight(s);
  jobs.erase(2);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  sum += p[0];
  p = inFlight(s);
  jobs.erase(1);
  sum += p[0];
  jobs.emplace(3, s);
  p = inFlight(s);
  jobs.clear();
  sum += p[0];
  {
    std::unordered_map<std::string, std::unique_ptr<Waiter>> named;
    named["a"] = std::make_unique<Waiter>(s);
    p = inFlight(s);
  }
  return sum + p[0];
}

struct Block {
  char *data;
  bool owns;
  ~Block() {
    if (owns)
      cudaFree(data);
  }
};
void anElementKnowsWhetherItOwns(int k) {
  std::map<int, Block> one, walked;
  one[k].data = pageable();
  walked[1].data = pageable();
  for (auto &[key, block] : walked)
    if (block.owns)
      cudaFree(block.data);
}

void aCacheIsNoChurn(int n, const int *keys) {
  std::map<int, char *> cache;
  for (int i = 0; i < n; ++i) {
    if (!cache.count(keys[i]))
      cache[keys[i]] = pinned();
    if (cache.find(i % 4) == cache.end())
      cache.emplace(i % 4, pinned());
    char *&slot = cache[-1];
    if (!slot)
      slot = pinned();
  }
  for (auto &entry : cache)
    cudaFreeHost(entry.second);
}

struct Owner {
  void *buffer;
  Owner() { cudaMalloc(&buffer, Size); }
  Owner(Owner &&other) : buffer(other.buffer) { other.buffer = nullptr; }
  void operator=(Owner &&other) { std::swap(buffer, other.buffer); }
  ~Owner() { cudaFree(buffer); }
};
void aCacheOfOwners(int n, const int *keys, std::map<int, Owner> &cache) {
  for (int i = 0; i < n; ++i)
    cache.emplace(keys[i], Owner());
  for (int i = 0; i < n; ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
    cache.insert_or_assign(0, Owner());
}

struct Lane {
  char *host;
  cudaStream_t stream;
};
void aKeyThatIsNotKnownAddsNoSecondElement(const char *name, cudaStream_t s) {
  std::map<std::string, Lane> lanes;
  lanes[name].host = pinned();
  lanes[name].stream = s;
  for (auto &[key, lane] : lanes) {
    lane.host[0] = 1;
    send(lane.host);
  }
}

struct Pool {
  std::map<size_t, std::vector<char *>> spare;
  std::unordered_map<char *, size_t> sizes;
  char *take(size_t size) {
    auto found = spare.find(size);
    if (found == spare.end() || found->second.empty()) {
      char *p = pinned();
      sizes[p] = size;
      return p;
    }
    char *p = found->second.back();
    found->second.pop_back();
    return p;
  }
  void give(char *p) {
    auto found = sizes.find(p);
    if (found == sizes.end() || spare.size() > 16)
      cudaFreeHost(p);
    else
      spare[found->second].push_back(p);
  }
};
void aPoolIsNoChurn(int n, const size_t *sizes) {
  Pool pool;
  for (int i = 0; i < n; ++i) {
    pool.give(pool.take(Size));
    pool.give(pool.take(sizes[i]));
  }
}
void anAddressThatWasNeverInserted(Pool &pool) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFreeHost' cannot release
  pool.give(pageable());
  pool.give(pinned());
}

void aSetOfRegisteredBuffers(int n) {
  std::set<char *> registered;
  char *p = pageable();
  for (int i = 0; i < n; ++i) {
    if (registered.insert(p).second)
      cudaHostRegister(p, Size, 0);
    send(p);
  }
  cudaDeviceSynchronize();
  for (char *each : registered)
    cudaHostUnregister(each);
  free(p);
}
