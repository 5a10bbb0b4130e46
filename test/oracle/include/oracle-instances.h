// Uses the library's templates as generated programs do. These instances are
// compiled once, with the precompiled header, and not again for each program.

#ifndef XFER_TEST_ORACLE_INCLUDE_ORACLE_INSTANCES_H
#define XFER_TEST_ORACLE_INCLUDE_ORACLE_INSTANCES_H

namespace oracle {

template <typename T> void instantiateHolders() {
  std::array<T, 2> Array{};
  std::vector<T> Vector(2);
  std::map<int, T> Map;
  std::unordered_map<int, T> Table;
  std::deque<T> Deque(1);
  std::list<T> List(1);
  std::optional<T> Optional{std::in_place};
  std::pair<int, T> Pair;
  std::tuple<int, T> Tuple;
  std::variant<T, char> Variant;
  Array[1] = Vector[1] = Map[7] = Table[7] = Deque.front() = List.back() =
      Optional.value() = std::get<1>(Tuple) = std::get<0>(Variant) =
          Pair.second;
}

inline void instantiateCommonTypes(int *Cells) {
  instantiateHolders<int *>();
  instantiateHolders<bool>();
  instantiateHolders<cudaStream_t>();
  instantiateHolders<cudaEvent_t>();

  std::vector<int> Numbers(8), Ones(8, 1);
  std::iota(Numbers.begin(), Numbers.end(), 0);
  for (int Each : Numbers)
    std::fill(Cells, Numbers.data(), Each + std::accumulate(Cells, Cells, 0u));
  std::unique_ptr<int[]> Owner(new int[8]);
  std::shared_ptr<int> Shared(Owner.get(), [](int *) {});
  std::shared_ptr<void> Guard(Shared.get(), [](void *) {});
  std::map<int, int> Flags;
  Flags[1] = Flags.count(1);
  std::string Word;
  Word = Word == "on" ? "on" : "off";
  std::visit([](int) {}, std::variant<int, char>(1));

  std::vector<std::function<void()>> Hooks;
  Hooks.push_back([] {});
  for (auto &Hook : Hooks)
    Hook();
  std::map<int, std::function<void()>> Named;
  Named[4] = [] {};
  Named.at(4)();

  std::mutex Lock;
  std::unique_lock<std::mutex> Waiting(Lock);
  std::lock_guard<std::mutex> Held(Lock);
  std::thread([] {}).join();
  std::async(std::launch::async, [] {}).get();
  std::packaged_task<void()>([] {})();
}

} // namespace oracle

#endif
