// RUN: xfer-tidy --dump-ir %s -- | FileCheck %s
#include <algorithm>
#include <cuda_runtime.h>
#include <pthread.h>
#include <set>
#include <vector>

void waitForGpu(), pin_buffer(void *), enableP2P(), spinAround();

// A guess goes by the start of a word, so `spin` is not `pin`.
// CHECK-LABEL: function guesses(
// CHECK: call @waitForGpu may(waits, changes-device) ;
// CHECK: call @pin_buffer, %[[#]] may(registers) ;
// CHECK: call @enableP2P may(enables-peer) ;
// CHECK: call @spinAround ;
void guesses(void *p) {
  waitForGpu();
  pin_buffer(p);
  enableP2P();
  spinAround();
}

// A function that a model knows wraps no CUDA call, whatever its name suggests.
// CHECK-LABEL: function known(
// CHECK: call @pthread_mutex_lock, %0 ;
// CHECK: call @pthread_cond_wait, %1, %0 may(signals-threads) ;
// CHECK: call @pthread_create, {{.*}} may(starts-thread) ;
// CHECK: call @cudaHostGetFlags, {{.*}} may(inspects-pointer,
void known(pthread_mutex_t &m, pthread_cond_t &c, void *(*run)(void *)) {
  pthread_mutex_lock(&m);
  pthread_cond_wait(&c, &m);
  pthread_create(nullptr, nullptr, run, nullptr);
  cudaHostGetFlags(nullptr, &m);
}

// CHECK-LABEL: function containers(
// CHECK: @std::multiset::insert, {{.*}} may(inserts) ;
// CHECK: @std::multiset::count, {{.*}} may(looks-up) ;
// CHECK: @std::rotate, {{.*}} may(reorders) ;
// CHECK: @<reorder>, {{.*}} may(reorders) ;
// CHECK: @<atomic> may(signals-threads) ;
int containers(std::multiset<int *> &s, std::vector<int *> &v, volatile int &flag) {
  s.insert(v[0]);
  s.count(v[0]);
  std::rotate(v.begin(), v.begin() + 1, v.end());
  v.erase(v.begin());
  return flag;
}

// CHECK-LABEL: function dispatch(
// CHECK: method %[[#]], @Queue "Queue::finish void (void)" may(waits)
struct Queue {
  virtual void finish() = 0;
};
void dispatch(Queue &q) { q.finish(); }
