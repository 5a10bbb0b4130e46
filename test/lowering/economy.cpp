// RUN: xfer-tidy --dump-ir %s -- -std=c++17 | FileCheck %s
// Code that can change nothing that is tracked has no loop, call or branch.
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

struct Options {
  std::string name;
  int level;
};

// CHECK-LABEL: function text(
// CHECK-NOT: {{loop|call|branch}}
// CHECK: return
void text(const std::vector<std::string> &from, std::string &name, int n) {
  std::vector<std::string> words = from;
  words.resize(n);
  std::transform(name.begin(), name.end(), name.begin(), [](char c) { return tolower(c); });
  std::cout << name << " has " << n << std::endl;
  fprintf(stderr, "%s %d\n", name.c_str(), n);
}

// CHECK-LABEL: function members(
// CHECK-NOT: {{loop|call|branch}}
// CHECK: return
void members(std::vector<Options> &all) { all.clear(); }

void work();
// CHECK-LABEL: function aHandlerThatOnlyReports(
// CHECK-NOT: branch
// CHECK: return
int aHandlerThatOnlyReports() try {
  work();
  return 0;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
