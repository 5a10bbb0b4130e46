"""Calls of the runtime, made directly or through a wrapper that the whole program shares."""

from .scope import Scope

COPY = "void *to, const void *from, size_t bytes, cudaMemcpyKind kind"

# For each function, the name and the parameters of its wrapper.
WRAPPERS = {
    "cudaMalloc": ("allocateOnDevice", "int **result, size_t bytes"),
    "cudaMallocHost": ("allocatePinned", "int **result, size_t bytes"),
    "cudaFree": ("releaseOnDevice", "void *memory"),
    "cudaFreeHost": ("releasePinned", "void *memory"),
    "cudaHostRegister": ("lockPages", "void *memory, size_t bytes, unsigned flags"),
    "cudaHostUnregister": ("unlockPages", "void *memory"),
    "cudaMemcpy": ("copyNow", COPY),
    "cudaMemcpyAsync": ("copyLater", COPY + ", cudaStream_t stream = 0"),
    "cudaMemsetAsync": ("clearLater", "void *to, int value, size_t bytes, cudaStream_t stream = 0"),
    "cudaStreamSynchronize": ("drain", "cudaStream_t stream"),
    "cudaSetDevice": ("useGpu", "int ordinal"),
}


def api(scope: Scope, function: str, *arguments: str) -> str:
    """The statement that calls the function."""
    unit = scope.unit
    if function not in WRAPPERS or not scope.chance("shared-wrapper", unit.wrapper_rate):
        return unit.check(f"{function}({', '.join(arguments)})")
    name, parameters = WRAPPERS[function]
    if unit.first_use(name):
        names = [each.split(" = ")[0].split()[-1].lstrip("*") for each in parameters.split(", ")]
        body = [unit.check(f"{function}({', '.join(names)})")]
        unit.function(scope.dice, f"void {name}({parameters})", body)
    return f"{name}({', '.join(arguments)});"
