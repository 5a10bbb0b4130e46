// RUN: %check xfer-async-pageable,xfer-alloc-in-loop,xfer-mismatched-free,xfer-use-in-flight
// std::variant, and the containers of std::pmr.
#include "Inputs/buffers.h"
#include <memory>
#include <memory_resource>
#include <variant>
#include <vector>

struct Plain {
  char *data = pageable();
};
struct Locked {
  char *data = pinned();
};
template <typename... T> struct Overloaded : T... {
  using T::operator()...;
};
template <typename... T> Overloaded(T...) -> Overloaded<T...>;

void theAlternativeIsKnown() {
  std::variant<std::monostate, Plain, Locked> v;
  if (v.index() != 0 || std::get_if<Plain>(&v))
    send(pageable());
  v = Plain();
  auto copy = v;
  v.emplace<2>();
  if (std::holds_alternative<Plain>(v))
    send(pageable());
  send(std::get<Locked>(v).data);
  if (auto *held = std::get_if<1>(&copy))
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
    send(held->data);
}

void visitors(bool pins) {
  std::variant<Plain, Locked> v;
  if (pins)
    v = Locked();
  std::visit(Overloaded{[](Plain &held) { free(held.data); },
                        [](const auto &held) { cudaFreeHost(held.data); }},
             v);
  std::variant<Plain, Locked> plain(std::in_place_type<Plain>);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(std::visit([](auto &held) { return held.data; }, plain));
}

int theAlternativeIsDestroyed(cudaStream_t s) {
  std::variant<int, std::unique_ptr<Waiter>> v = 1;
  char *p = inFlight(s);
  v = std::make_unique<Waiter>(s);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  int first = p[0];
  p = inFlight(s);
  auto moved = std::move(v);
  moved = 2;
  return first + p[0];
}

void aVectorThatIsAssignedKeepsItsBuffer(int n, const std::vector<char> &from) {
  std::variant<int, std::vector<char>> v;
  for (int i = 0; i < n; ++i)
    v = from;
}

struct Resource : std::pmr::memory_resource {
  bool pins;
  explicit Resource(bool pins) : pins(pins) {}
  void *do_allocate(size_t, size_t) override { return pins ? pinned() : pageable(); }
  void do_deallocate(void *p, size_t, size_t) override { pins ? (void)cudaFreeHost(p) : free(p); }
  bool do_is_equal(const memory_resource &other) const noexcept override { return this == &other; }
};

void resources(int n) {
  Resource locked(true), plain(false);
  std::pmr::vector<char> a(Size, &locked), b(Size, &plain), byDefault(Size), copy = b;
  send(a.data());
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(b.data());
  send(byDefault.data());
  send(copy.data());
  a = std::move(b);
  send(a.data());
  std::pmr::memory_resource &base = plain;
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(base.allocate(Size));
  Resource upstream(true);
  std::pmr::monotonic_buffer_resource arena(&upstream);
  for (int i = 0; i < n; ++i) {
    std::pmr::vector<char> pooled(Size, &arena);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates and frees pinned
    std::pmr::vector<char> fresh(Size, &locked);
  }
}
