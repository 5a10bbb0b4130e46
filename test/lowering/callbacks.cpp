// RUN: xfer-tidy --dump-ir %s -- -std=c++17 | FileCheck %s
// Library code with no model gets the address of what it may run.
#include "Inputs/library.h"
#include <cstdlib>
#include <map>

void work();
struct Guard {
  ~Guard();
};

// CHECK-LABEL: function callables(
// CHECK: call @vendor::later, {{.*}}, @<lambda> may(unmodelled)
// CHECK: call @atexit, @<thunk>, @<lambda> ;
void callables() {
  vendor::later([](int) { work(); });
  atexit([] { work(); });
}

// The library's body was skipped, so this lambda has no instance.
// CHECK-LABEL: function generic(
// CHECK: call @<library>, {{.*}} may(reorders, waits, registers)
// CHECK-NEXT: call @vendor::later
void generic() {
  vendor::later([](auto) { work(); });
}

// CHECK-LABEL: function destructors(
// CHECK: call @vendor::Box::clear, $0:box, @Guard::~Guard may
// CHECK-NEXT: call @vendor::Box::size, $0:box may
// CHECK: call @std::multimap::clear, %0, @Guard::~Guard ;
// CHECK-NEXT: call @vendor::Box::~Box{{.*}}, $0:box, @Guard::~Guard may
// CHECK-NOT: call
// CHECK: return
void destructors(std::multimap<int, Guard> &jobs) {
  vendor::Box<Guard> box;
  vendor::Box<int> numbers;
  box.clear();
  box.size();
  jobs.clear();
}

struct Logger : vendor::Listener {
  void notify() override;
};
// CHECK-LABEL: function overriders(
// CHECK: call @vendor::subscribe, %[[#]], @Logger::notify may
// CHECK: call.pointer @vendor::allocate, 8 may(unmodelled)
void *overriders(Logger *logger) {
  vendor::subscribe(logger);
  return vendor::allocate(8);
}
