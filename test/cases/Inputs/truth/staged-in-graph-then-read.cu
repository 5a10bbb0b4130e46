// The copies run only when the graph does, and the host reads the bytes after that.
int run(int *from, int *to, cudaStream_t stream) {
  int *host;
  cudaMallocHost(&host, 1 << 20);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(host, from, 1 << 20, cudaMemcpyDeviceToHost, stream);
  cudaMemcpyAsync(to, host, 1 << 20, cudaMemcpyHostToDevice, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  return host[0];
}
