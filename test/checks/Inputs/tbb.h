// A stand-in for TBB, with the functions that have a model.
namespace tbb {
struct auto_partitioner {};
template <typename T> struct blocked_range {
  blocked_range(T begin, T end, unsigned long grain = 1);
  T begin() const;
  T end() const;
  T last, first;
  unsigned long grain;
};
template <typename I, typename F> void parallel_for(I first, I, const F &f) { f(first); }
template <typename I, typename F> void parallel_for(I first, I, I, const F &f) { f(first); }
template <typename R, typename F> void parallel_for(const R &r, const F &f, auto_partitioner) { f(r); }
template <typename R, typename F> void parallel_for_each(R &r, const F &f) { f(*r.begin()); }
template <typename... F> void parallel_invoke(F &&...f) { (f(), ...); }
struct task_group {
  template <typename F> void run(F &&f) { f(); }
  void wait();
};
} // namespace tbb
