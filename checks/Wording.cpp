// Sizes, origins and devices in words.

#include "checks/Wording.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace xfer {

StringRef howToPin(const analysis::Buffer &Memory) {
  return llvm::StringSwitch<StringRef>(Memory.Name)
      .Case("at::Tensor", "with pin_memory() or the option pinned_memory(true)")
      .Case("cv::Mat", "as a cv::cuda::HostMem with a Mat for its header")
      .Case("Kokkos::View", "as a view in Kokkos::CudaHostPinnedSpace")
      .Default("with cudaMallocHost or cudaHostRegister");
}

std::string quoted(StringRef Name) { return "'" + Name.str() + "'"; }

std::string describeBytes(uint64_t Bytes) {
  for (auto [Shift, Unit] : {std::pair{30, "GiB"}, {20, "MiB"}, {10, "KiB"}}) {
    uint64_t One = uint64_t(1) << Shift;
    if (Bytes >= One)
      return Bytes % One
                 ? formatv("{0:f1} {1}", double(Bytes) / One, Unit).str()
                 : formatv("{0} {1}", Bytes / One, Unit).str();
  }
  return Bytes == 1 ? "1 byte" : std::to_string(Bytes) + " bytes";
}

std::string ofSize(const analysis::Amount &Bytes) {
  return Bytes.Exactly ? " of " + describeBytes(*Bytes.Exactly) : "";
}

std::string describeOrigin(const analysis::Buffer &Memory) {
  std::string Name = quoted(Memory.Name);
  if (!Memory.Origin)
    return "belongs to a " + Name + ", whose allocator decides where it lives";
  if (Memory.Name.empty())
    return "is a temporary made here";
  if (Memory.Memory == Allocator::Stack && Memory.Name != "alloca")
    return "is " + Name + ", which is declared here on the stack";
  if (Memory.Origin->function().empty())
    return "is the global " + Name + ", which is declared here";
  return "is allocated here by " + Name;
}

std::string describeRoute(std::optional<int> From, std::optional<int> To) {
  if (!From && !To)
    return "from one GPU to another";
  auto Name = [](std::optional<int> Device) {
    return Device ? "GPU " + std::to_string(*Device) : "another GPU";
  };
  return "from " + Name(From) + " to " + Name(To);
}

std::string describeWork(const analysis::Operation &Work, bool Definite) {
  using Kind = analysis::Operation::Kind;
  constexpr StringLiteral Nouns[] = {"kernel", "upload", "upload", "download",
                                     "copy",   "memset", "release"};
  if (Work.Is == Kind::Kernel && !Work.At.Name.empty())
    return quoted(Work.At.Name);
  StringRef Noun = Nouns[to_underlying(Work.Is)];
  return ((Definite ? "this " : Noun == "upload" ? "an " : "a ") + Noun).str();
}

StringRef memoryWord(const analysis::Buffer &Memory) {
  constexpr StringLiteral Words[] = {"", "pageable", "pinned", "managed",
                                     "device"};
  return Memory.Registered ? "registered"
                           : Words[static_cast<size_t>(Memory.Lives)];
}

} // namespace xfer
