# Writes OUTPUT, the definitions for BuildInfo.h. Run with `cmake -P`.

function(digest result)
  set(hashes ${VERSION})
  foreach(path IN LISTS ARGN)
    file(SHA256 ${path} hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA256 hash ${hashes})
  set(${result} ${hash} PARENT_SCOPE)
endfunction()

# Of the lowering, only the choice of bodies to skip affects a precompiled
# header. The registry makes it, from the namespaces that the models claim.
set(skipping ${LOWERING})
list(FILTER skipping INCLUDE REGEX "/(ModelRegistry\\.cpp|Models\\.def)$")
list(LENGTH skipping count)
if(NOT count EQUAL 2)
  message(FATAL_ERROR "cannot find the files that decide which bodies are skipped")
endif()
list(APPEND PARSER ${skipping})
digest(parser ${PARSER})
digest(lowering ${PARSER} ${LOWERING})
digest(analysis ${PARSER} ${ANALYSIS})
digest(fix ${PARSER} ${LOWERING} ${FIX})

file(WRITE ${OUTPUT} "#include \"driver/version/BuildInfo.h\"
namespace xfer::driver::build {
const llvm::StringLiteral Version = \"${VERSION}\";
const llvm::StringLiteral ClangProgram = \"${CLANG_PROGRAM}\";
const llvm::StringLiteral ClangResourceDir = \"${CLANG_RESOURCE_DIR}\";
const llvm::StringLiteral ParserDigest = \"${parser}\";
const llvm::StringLiteral LoweringDigest = \"${lowering}\";
const llvm::StringLiteral AnalysisDigest = \"${analysis}\";
const llvm::StringLiteral FixDigest = \"${fix}\";
}
")
