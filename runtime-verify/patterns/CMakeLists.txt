# nvcc compiles these at run time. The other folders share some of the headers.
add_library(xfer-verify-patterns INTERFACE)
