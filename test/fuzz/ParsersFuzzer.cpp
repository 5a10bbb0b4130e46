// Feeds each input to every reader of untrusted bytes that is written here.

#include "checks/analysis/ir/Printer.h"
#include "checks/analysis/ir/Serialization.h"
#include "driver/command/Database.h"
#include "driver/command/Flags.h"
#include "driver/config/ConfigFormat.h"
#include "driver/parse/Respelling.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace xfer;
using namespace xfer::driver;

static void require(bool Holds) {
  if (!Holds)
    abort();
}

static std::string serialise(const ir::Module &Unit) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  ir::write(Unit, Out);
  return Bytes;
}

static void readIR(StringRef Bytes) {
  std::optional<ir::Module> Unit = expectedToOptional(ir::read(Bytes));
  if (!Unit)
    return;
  ir::print(*Unit, nulls());
  std::string Written = serialise(*Unit);
  std::optional<ir::Module> Again = expectedToOptional(ir::read(Written));
  require(Again && serialise(*Again) == Written);
}

static void readCommands(StringRef Text) {
  // The input is also the options file that it may name.
  vfs::InMemoryFileSystem FS;
  FS.addFile("/f", 0, MemoryBuffer::getMemBufferCopy(Text));
  consumeError(Database::load(FS, "/f").takeError());
  for (FlagSyntax Syntax : {FlagSyntax::Nvcc, FlagSyntax::Host}) {
    Flags Result;
    consumeError(translateFlags(splitWords(Text), Syntax, "/", FS, Result));
    for (StringRef Flag : Result.Other)
      require(Flag.starts_with("-") && !Flag.starts_with("-X"));
  }
}

static void readSource(const std::string &Text) {
  for (auto Respell : {respellLaunches, respellSuffixes})
    if (std::optional<std::string> Respelled = Respell(Text))
      require(Respelled->size() == Text.size() &&
              count(*Respelled, '\n') == count(Text, '\n'));
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Input(Data, Data + Size);
  readIR(Input);
  readCommands(Input);
  readSource(Input);
  consumeError(parseConfig(Input, "config").takeError());
  return 0;
}
