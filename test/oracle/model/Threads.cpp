// Passes the turn from thread to thread.

#include "test/oracle/model/Threads.h"
#include "test/oracle/model/Settings.h"

#include <cerrno>
#include <dlfcn.h>
#include <list>
#include <map>

namespace oracle {

static std::list<Thread> Threads;
static std::map<const volatile void *, Clock> Released;

static std::list<Thread>::iterator addThread(const Agent &Identity) {
  Thread &Added = Threads.emplace_back();
  static_cast<Agent &>(Added) = Identity;
  sem_init(&Added.Turn, 0, 0);
  return std::prev(Threads.end());
}

static Agent newAgent(Clock Known, Site Origin) {
  Actor Who = newActor();
  Known.advance(Who);
  return {Who, std::move(Known), Origin};
}

static auto Running = addThread(newAgent({}, nullptr));

Site Thread::siteOf(const void *Address) const {
  Site Where = Origin;
  for (const void *Caller : ReturnAddresses)
    Where = extend(Where, Caller);
  return extend(Where, Address);
}

Clock Thread::publish() {
  Clock Past = Known;
  // A host function is one step of its stream, which owns the ticks.
  if (!IsHostFunction)
    Known.advance(Who);
  return Past;
}

Thread &thisThread() { return *Running; }

static void awaitTurn(Thread &Self) {
  while (sem_wait(&Self.Turn) != 0 && errno == EINTR)
    continue;
}

static void passTurn() {
  do {
    if (++Running == Threads.end())
      Running = Threads.begin();
  } while (Running->Finished);
  sem_post(&Running->Turn);
}

void yieldToOthers() {
  Thread &Self = thisThread();
  passTurn();
  awaitTurn(Self);
}

static void *runThread(void *Argument) {
  Thread &Self = *static_cast<Thread *>(Argument);
  awaitTurn(Self);
  // A key's destructor runs after those of the program's thread_local objects.
  pthread_key_t AtEnd;
  pthread_key_create(&AtEnd, [](void *Ended) {
    static_cast<Thread *>(Ended)->Finished = true;
    passTurn();
  });
  pthread_setspecific(AtEnd, &Self);
  Self.Body();
  return nullptr;
}

static Thread &start(const Agent &Identity, std::function<void()> Body) {
  static auto *Create = reinterpret_cast<decltype(&pthread_create)>(
      dlsym(RTLD_NEXT, "pthread_create"));
  Thread &Started = *addThread(Identity);
  Started.Body = std::move(Body);
  Create(&Started.Handle, nullptr, runThread, &Started);
  return Started;
}

Thread &startThread(Site Origin, std::function<void()> Body) {
  Thread &Started =
      start(newAgent(thisThread().publish(), Origin), std::move(Body));
  if (!ThisRun.Latest)
    yieldToOthers();
  return Started;
}

Thread &startHostFunction(const Agent &Operation, std::function<void()> Body) {
  Thread &Started = start(Operation, std::move(Body));
  Started.IsHostFunction = true;
  return Started;
}

Thread *findThread(pthread_t Handle) {
  for (Thread &Each : Threads)
    if (pthread_equal(Each.Handle, Handle))
      return &Each;
  return nullptr;
}

void joinThread(const Thread &Other) {
  while (!Other.Finished)
    yieldToOthers();
  thisThread().Known.join(Other.Known);
}

void acquireFrom(const volatile void *Address) {
  if (auto It = Released.find(Address); It != Released.end())
    thisThread().Known.join(It->second);
}

void releaseTo(const volatile void *Address) {
  Thread &Self = thisThread();
  Released[Address].join(Self.Kernel ? Self.Kernel->Known : Self.publish());
}

} // namespace oracle
