// A library function is trusted only if its standard says what it does.

#include "driver/fix/proof/LibraryCalls.h"
#include "checks/analysis/ir/ApiTable.h"

using namespace llvm;

namespace xfer::proof {

static bool isStandardC(StringRef Name) {
  constexpr StringLiteral Families[] = {
      "__assert", "__builtin_",   "__ctype",       "__errno",
      "omp_",     "pthread_cond", "pthread_mutex", "strto"};
  constexpr StringLiteral Functions[] = {
      "atoll",   "clock_gettime", "fclose",       "feof",         "ferror",
      "fflush",  "fgetc",         "fopen",        "fputc",        "frexp",
      "fseek",   "fstat",         "ftell",        "getc",         "getenv",
      "getline", "getopt",        "getopt_long",  "gettimeofday", "memchr",
      "modf",    "perror",        "pthread_join", "putc",         "qsort",
      "rand_r",  "rewind",        "sincos",       "stat",         "strcasecmp",
      "strchr",  "strerror",      "strncasecmp",  "strrchr",      "strstr",
      "time"};
  return is_contained(Functions, Name) || Name.ends_with("printf") ||
         any_of(Families,
                [&](StringRef Start) { return Name.starts_with(Start); });
}

static bool isBlockingMpi(StringRef Name) {
  constexpr StringLiteral Calls[] = {
      "Allgather", "Allreduce", "Alltoall", "Barrier", "Bcast",
      "Comm_rank", "Comm_size", "Finalize", "Gather",  "Init",
      "Recv",      "Reduce",    "Scatter",  "Send",    "Sendrecv"};
  return Name.consume_front("MPI_") && is_contained(Calls, Name);
}

Callee classify(const analysis::Entity &Function, const ir::Instruction &Call) {
  if (Function.Body)
    return Callee::Seen;
  if (Function.is(ir::Symbol::Kind::Function))
    return Callee::Unseen;
  StringRef Name = Function.name();
  if (ir::isCudaApi(Name) || Function.is(ir::Symbol::Kind::GpuLibraryFunction))
    return Callee::Cuda;
  if (isStandardC(Name) || isBlockingMpi(Name))
    return Callee::Standard;
  // The lowering's placeholders stand for library code of any kind.
  ArrayRef<ir::Operand> Arguments = ArrayRef(Call.Operands).drop_front();
  bool IsCxx =
      Name.starts_with("std::") || Name.starts_with("__gnu_cxx::") ||
      (Name.starts_with("<") &&
       all_of(Arguments, [](const ir::Operand &O) { return O.Extent; }));
  return IsCxx && !Function.Symbol->may(ir::Behavior::Waits) ? Callee::Standard
                                                             : Callee::Foreign;
}

} // namespace xfer::proof
