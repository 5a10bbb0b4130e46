// Parses the headers in nvcc's dialect, as xfer-tidy does.

#include "test/analysis/unit/Headers.h"
#include "checks/analysis/ir/ApiTable.h"
#include "checks/analysis/lower/Names.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace clang;

namespace xfer::test {

constexpr llvm::StringLiteral Source = R"(
#include <cuda.h>
#include <cuda_runtime.h>
#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#endif
#if __has_include(<cudnn.h>)
#include <cudnn.h>
#endif
#if __has_include(<cufft.h>)
#include <cufft.h>
#endif
#if __has_include(<curand.h>)
#include <curand.h>
#endif
#if __has_include(<cusparse.h>)
#include <cusparse.h>
#endif
#if __has_include(<cusolverDn.h>)
#include <cusolverDn.h>
#include <cusolverSp.h>
#endif
#if __has_include(<mpi.h>)
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#endif
#if __has_include(<numaif.h>)
#include <numaif.h>
#endif
#include <istream>
#include <malloc.h>
#include <memory>
#include <mm_malloc.h>
#include <omp.h>
#include <stdio.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ToolkitVersion = CUDA_VERSION };

// A builtin is declared by its first use.
int *p;
auto a = __builtin_expect(0, 0) + __builtin_expect_with_probability(0, 0, 0.5);
auto b = __builtin_assume_aligned(__builtin_launder(p), 4);
)";

Headers::Headers(StringRef Directory)
    : AST(tooling::buildASTFromCodeWithArgs(
          Source,
          {"-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib",
           "-U__CUDA__", "-D__CUDACC__", "-std=c++20", "-w", "-Xclang",
           "-skip-function-bodies", "-isystem", Directory.str(), "-idirafter",
           "/usr/include/x86_64-linux-gnu/mpich", "-resource-dir",
           XFER_CLANG_RESOURCE_DIR, "-include", XFER_DIALECT},
          "headers.cu")) {
  index(*AST->getASTContext().getTranslationUnitDecl());
}

void Headers::index(const Decl &D) {
  if (const auto *Function = dyn_cast<FunctionDecl>(&D)) {
    Functions[ir::plainName(lower::qualifiedName(*Function))].push_back(
        Function);
  } else if (isa<FunctionTemplateDecl, ClassTemplateDecl>(D)) {
    index(*cast<TemplateDecl>(D).getTemplatedDecl());
  } else if (const auto *Scope = dyn_cast<DeclContext>(&D)) {
    for (const Decl *Member : Scope->decls())
      index(*Member);
  } else if (const auto *Constant = dyn_cast<EnumConstantDecl>(&D);
             lower::nameOf(Constant) == "ToolkitVersion") {
    Version = Constant->getInitVal().getExtValue();
  }
}

ArrayRef<const FunctionDecl *> Headers::find(StringRef Name) const {
  auto Found = Functions.find(Name);
  if (Found == Functions.end())
    return {};
  return Found->second;
}

const std::vector<Headers> &Headers::all() {
  static const std::vector<Headers> Found = [] {
    std::vector<Headers> Toolkits;
    for (StringRef Directory : llvm::split(XFER_TOOLKITS, ':'))
      if (llvm::sys::fs::exists(Directory + "/cuda.h"))
        Toolkits.emplace_back(Directory);
    return Toolkits;
  }();
  return Found;
}

} // namespace xfer::test
