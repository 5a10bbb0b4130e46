// A library that has no model.
#pragma GCC system_header
namespace vendor {
template <typename F> void later(F f) { f(0); }
template <typename T> struct Box {
  ~Box() {}
  void clear() {}
  int size() const { return 0; }
};
struct Listener {
  virtual void notify() = 0;
};
void subscribe(Listener *);
void *allocate(unsigned long);
} // namespace vendor
