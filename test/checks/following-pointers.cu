// RUN: %check xfer-async-pageable
// The ways in which a pointer gets from its allocation to its use. Each is shown with a pageable
// buffer, and with a pinned one that takes the same way.
#include <array>
#include <cstdint>
#include <cuda_runtime.h>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

constexpr size_t Size = 1 << 20;
static void send(const void *p) { cudaMemcpyAsync(nullptr, p, Size, cudaMemcpyHostToDevice); }
static char *pageable() { return new char[Size]; }
static char *pinned() {
  char *p;
  cudaMallocHost(&p, Size);
  return p;
}

static void give(char **out, char *p) { *out = p; }
void outParameters() {
  char *a, *b;
  give(&a, pageable());
  give(&b, pinned());
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(a);
  send(b);
}

void arithmeticAndIntegers(int i) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send((char *)(uintptr_t(pageable()) + 64) - i);
  send((char *)(uintptr_t(pinned()) + 64) - i);
}

struct Pair {
  char *first, *second;
};
static Pair flip(Pair p) { return {p.second, p.first}; }
void fields() {
  auto [a, b] = flip({pinned(), pageable()});
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(a);
  send(b);
}

void arrays(int n, int i) {
  char *few[2] = {pageable(), pinned()};
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(few[0]);
  send(few[1]);
  Pair *many = new Pair[n];
  for (int j = 0; j < n; ++j)
    many[j] = {pageable(), pinned()};
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(many[i].first);
  send(many[i].second);
}

void aSpecialFirstElement(int n) {
  char *table[64];
  for (int j = 0; j < n; ++j)
    table[j] = j == 0 ? pinned() : pageable();
  send(table[0]);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(table[1]);
}

void vectors(int n) {
  std::vector<char *> a, b;
  for (int j = 0; j < n; ++j) {
    a.push_back(pageable());
    b.emplace_back(pinned());
  }
  std::vector<char *> copy = a;
  for (char *p : copy)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    send(p);
  a.swap(b);
  send(a.back());
}

void libraryTypes() {
  std::array<char *, 2> array{pageable(), pinned()};
  std::swap(array[0], array[1]);
  auto tuple = std::make_tuple(array[0], array[1]);
  std::optional<char *> maybe = std::get<1>(tuple);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(*maybe);
  send(std::get<0>(tuple));
}

void lambdas() {
  char *a = pageable(), *b = pinned();
  auto byValue = [a] { return a; };
  auto byReference = [&a] { return a; };
  std::function<char *(int)> erased = [a, b](int which) { return which ? a : b; };
  char *(*plain)() = [] { return pageable(); };
  a = b;
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(byValue());
  send(byReference());
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(erased(1));
  send(erased(0));
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(plain());
}

struct Source {
  virtual ~Source() = default;
  virtual char *get() { return pinned(); }
};
struct Plain : Source {
  char *get() override { return pageable(); }
};
void virtualCalls(Source &unknown) {
  std::unique_ptr<Source> a = std::make_unique<Plain>();
  std::shared_ptr<Source> b = std::make_shared<Source>();
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(a->get());
  send(b->get());
  send(unknown.get());
}

template <char *(*Make)()> struct Holder {
  char *p = Make();
};
void templates() {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(Holder<pageable>().p);
  send(Holder<pinned>().p);
}

// With the object unknown, all the stores to a field must agree.
struct Members {
  char *plain = nullptr, *locked, *mixed, *given, *alias;
  std::vector<char *> table;
  void create(char *unknown) {
    plain = mixed = given = pageable();
    locked = pinned();
    table.push_back(pageable());
    given = unknown;
  }
  void change() {
    mixed = pinned();
    alias = plain;
  }
  void use(int i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    send(plain);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    send(alias);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    send(table[i]);
    send(locked);
    send(mixed);
    send(given);
  }
};

static char *global, *lockedGlobal;
void createGlobals() {
  global = pageable();
  lockedGlobal = pinned();
}
void useGlobals() {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(global);
  send(lockedGlobal);
}

void pingPong(int n) {
  char *a = pageable(), *b = pageable(), *c = pinned(), *d = pinned();
  for (int i = 0; i < n; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    send(a);
    send(c);
    std::swap(a, b);
    std::swap(c, d);
  }
}

struct Operations {
  char *(*make)();
  void *(*allocate)(size_t);
};
void inspect(const Operations *);
extern const Operations constant[] = {{pageable, malloc}, {pinned, nullptr}};
Operations variable = {pageable, malloc};
void tablesOfFunctions() {
  inspect(constant);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(constant[0].make());
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(constant[0].allocate(Size));
  send(constant[1].make());
  send(variable.make());
}

struct Given {
  char *p;
  explicit Given(char *p) : p(p) {}
};
struct Inherits : Given {
  using Given::Given;
};
void inheritedConstructors() {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning:
  send(std::make_unique<Inherits>(pageable())->p);
  send(std::make_unique<Inherits>(pinned())->p);
}

// What is done through one field is done to the others that point into its buffer.
struct Aligned {
  char *whole, *start;
  void create() {
    whole = pageable();
    start = whole + 64;
  }
  void lock() { cudaHostRegister(start, Size - 64, 0); }
  void use() { send(whole + 64); }
};

// A loop over a member array leaves the member beside it alone.
struct Node {
  int keys[64];
  int isLeaf;
};
void neighbours(Node *node, int first, int leaf) {
  node->isLeaf = leaf;
  for (int i = first; i < 64; ++i)
    node->keys[i] = 1;
  if (!node->isLeaf)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning:
    send(pageable());
}
