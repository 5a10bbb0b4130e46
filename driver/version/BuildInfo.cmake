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

# Of the lowering, only the choice of bodies to skip reaches a header.
foreach(path IN LISTS LOWERING)
  file(STRINGS ${path} skips_bodies REGEX "^bool canSkipBody")
  if(skips_bodies)
    list(APPEND PARSER ${path})
  endif()
endforeach()
digest(parser ${PARSER})
digest(lowering ${PARSER} ${LOWERING})
digest(analysis ${PARSER} ${ANALYSIS})

file(WRITE ${OUTPUT} "#include \"driver/version/BuildInfo.h\"
namespace xfer::driver::build {
const llvm::StringLiteral Version = \"${VERSION}\";
const llvm::StringLiteral ClangProgram = \"${CLANG_PROGRAM}\";
const llvm::StringLiteral ClangResourceDir = \"${CLANG_RESOURCE_DIR}\";
const llvm::StringLiteral ParserDigest = \"${parser}\";
const llvm::StringLiteral LoweringDigest = \"${lowering}\";
const llvm::StringLiteral AnalysisDigest = \"${analysis}\";
}
")
